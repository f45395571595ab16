"""Looks titles up among the items. It gives every item that fits best, and never picks among them."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from .lines import readings, without_byline
from .spelling import article_first, name_and_year, names_of, without_article, words_of
from .typos import SHORTEST_FOR_EDITS, TypoIndex, could_be_another_work

_FEWEST_BYLINES = 3


class Item(NamedTuple):
    item_id: str
    title: str
    year: int | None


class Catalog:
    def __init__(self, titles: Iterable[tuple[str, str]]) -> None:
        self._as_written: dict[str, list[Item]] = defaultdict(list)
        self._by_name: dict[str, list[Item]] = defaultdict(list)
        self._by_other_name: dict[str, list[Item]] = defaultdict(list)
        self._by_start: dict[str, list[Item]] = defaultdict(list)
        self._typos = TypoIndex()
        for item_id, title in titles:
            self._add(item_id, title)

    def _add(self, item_id: str, title: str) -> None:
        name, year = name_and_year(title)
        item = Item(item_id, title, year)
        self._as_written[title.casefold()].append(item)
        main, aliases = names_of(name)
        # Only beside a year is a bracket a second title. Elsewhere it is an author, an edition or a size.
        for own in dict.fromkeys([name, main, *(aliases if year else [])]):
            words = words_of(article_first(own))
            # A typo can hit the article or a number, which is then not known for one.
            is_plain = "," not in own and "".join(words).isalpha()
            others = () if is_plain else (words_of(own), words_of(article_first(own), True))
            forms = {"".join(form): form for form in (words, without_article(words), *others)}
            if own in (name, main):
                self._by_name["".join(words)].append(item)
            for key, form in forms.items():
                if key not in self._by_other_name:
                    self._typos.add(form)
                self._by_other_name[key].append(item)
        if start := main.replace(" or:", ":").partition(":")[0] if ":" in main else None:
            self._by_start["".join(without_article(words_of(article_first(start))))].append(item)

    def find_all(self, lines: list[str]) -> list[tuple[list[Item], str]]:
        """What follows a dash may be a subtitle, and so another work. Where many titles have one, it is the author."""
        results = list(map(self.find, lines))
        shortened = {
            place: result
            for place, line in enumerate(lines)
            if not results[place][0]
            and (title := without_byline(line))
            and (result := self.find(title))[0]
        }
        if len(shortened) < max(_FEWEST_BYLINES, len(lines) / 10):
            return results
        return [shortened.get(place, result) for place, result in enumerate(results)]

    def find(self, line: str) -> tuple[list[Item], str]:
        """The items, and the outcome: exact, typo, ambiguous or invented."""
        found, outcome = self._as_written.get(line.casefold()), "exact"
        if not found:
            found, outcome = self._search(line)
        found = list({item.item_id: item for item in found}.values()) if found[1:] else found
        return found, "ambiguous" if found[1:] else outcome

    def _search(self, line: str) -> tuple[list[Item], str]:
        forms = []
        for name, year in readings(line):
            # A bracket that the item lacks may name a remake or a part, unless the year is known.
            for own in dict.fromkeys([name, names_of(name)[0] if year else name]):
                words = words_of(article_first(own))
                forms += [(words, year)] if words else []
        is_known = False
        for words, year in forms:
            key, bare_key = "".join(words), "".join(without_article(words))
            named = self._by_name.get(key, [])
            # The Batman is not Batman, and Mad Max is not Mad Max: Fury Road, unless the year says so.
            others = self._by_other_name.get(key, []) + [
                item for item in self._by_other_name.get(bare_key, []) if year or not item.year
            ]
            started = [
                item
                for item in self._by_start.get(bare_key, [])
                if (item.year == year if year else words[-1].isdigit())
            ]
            # A film's year differs by one between its festival and its release.
            for items, slack in ((named, 0), (others, 0), (started, 0), (named or others, 1)):
                if found := _of_year(items, year, slack):
                    return found, "exact"
            is_known = is_known or bool(named)
        for words, year in [] if is_known else forms:
            if found := self._nearest(words, year):
                return found, "typo"
        return [], "invented"

    def _nearest(self, words: list[str], year: int | None) -> list[Item]:
        for edits in SHORTEST_FOR_EDITS:
            if found := [
                item
                for near in self._typos.near(words, edits)
                for item in _of_year(self._by_other_name["".join(near)], year, 0)
                if (year and item.year) or not could_be_another_work(words, near)
            ]:
                return found
        return []


def _of_year(items: list[Item], year: int | None, slack: int) -> list[Item]:
    if year is None:
        return items
    dated = [item for item in items if item.year and abs(item.year - year) <= slack]
    return dated or [item for item in items if not item.year]
