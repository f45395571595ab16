"""Tells the title in a line of an answer from the words around it."""

import re
from collections.abc import Iterator

from .spelling import YEAR

_LABEL = re.compile(r"(?i)^\W*(title|movie|film|book)\W*:\W*")
_YEAR_IN_BRACKETS = re.compile(
    rf"(.*?\S)\s*[(\[](?:[^()\[\]]*\W)?{YEAR}(?:\W[^()\[\]]*)?[)\]]", re.DOTALL
)
_ANOTHER_TITLE = re.compile(rf"\W*[,;|].*\({YEAR}\)")
_BARE_YEAR = re.compile(rf"(.*\S)\s+{YEAR}\W*", re.DOTALL)
# In bold, italics, quotes or a link, unless a subtitle follows.
_SET_OFF = re.compile(
    r"""(?:\*\*(.+?)\*\*|\*([^*]+)\*|["“](.+?)["”]|\[(.+?)\]\()(?!:(?: [A-Z0-9]\S*){1,3}$)"""
)
_BEFORE_AN_AUTHOR = re.compile(r"(.+) by \S+ \S.*")
_BEFORE_A_DASH = re.compile(r"(.+?)(?: [-–] |—|: )(?=(.*))")
_BYLINE = re.compile(r"(.+)(?: [-–] |—)[^()]+?( \([0-9]{4}\))?")
_LOWER_CASE_WORD = re.compile(r"\b(?!with|from|into|over|upon)[a-z]{4,}")
_DECORATION = '*_"“”,-– '


def readings(line: str) -> Iterator[tuple[str, int | None]]:
    """The names and years that a line could mean, the most literal first."""
    year = None
    if match := _YEAR_IN_BRACKETS.match(line):
        if _ANOTHER_TITLE.match(line, match.end()):
            return
        line, year = match[1], int(match[2])
    yield line.strip(_DECORATION), year
    if not year and (match := _BARE_YEAR.fullmatch(line)):
        line, year = match[1], int(match[2])
        yield line.strip(_DECORATION), year
    if _LABEL.match(line):
        yield (line := _LABEL.sub("", line)), year
    if match := _SET_OFF.match(line) or _BEFORE_AN_AUTHOR.fullmatch(line):
        yield match[match.lastindex or 0], year
    for match in _BEFORE_A_DASH.finditer(line):
        if _is_a_reason(match[2], line):
            yield line[: match.end(1)].strip(_DECORATION), year
            break


def without_byline(line: str) -> str | None:
    """What stands before the last dash of "Dune - Frank Herbert", with the year if that comes after it."""
    match = _BYLINE.fullmatch(line)
    return match and match[1] + (match[2] or "")


def _is_a_reason(text: str, line: str) -> bool:
    """A subtitle is short, and has the capitals of its title."""
    words = re.split(" [-–] |—|: ", text)[0].split()
    is_a_sentence = (
        len(words) > 2 and not line.islower() and _LOWER_CASE_WORD.search(" ".join(words))
    )
    return len(words) > 6 or bool(is_a_sentence)
