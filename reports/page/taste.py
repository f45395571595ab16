"""The block on whether each person gets their own taste."""

from collections.abc import Iterator

from ..charts.taste_chart import taste_fit
from ..read.data import GROUP, Row, distinct, group_of
from ..text.tables import table
from .blocks import Block, Picture
from .section import Section

_EVERYONE = ("all", "all")
_MOST_PANELS, _MOST_ON_PAGE, _MOST_CATEGORIES = 12, 3, 4
_COLUMNS = (
    "algorithm group slope slope_interval fair_slope slope_verdict "
    "moved_share moved_share_low lost_taste_share lost_taste_chance"
)


def fit(section: Section, algorithms: list[str], cells: list[Row]) -> Iterator[Block]:
    fits = section.selection.keep(section.audit.rows("taste_fit", section.name))
    if not fits:
        return
    fits.sort(key=lambda row: group_of(row) != _EVERYONE)
    yield Block(
        "Does each person get their own taste?",
        "The taste slope is 1 if lists copy each history, 0 if they ignore the person, and more than 1 if they "
        "push each towards their favourites. A fair one lies between that of a system that knew the true tastes "
        "and 1. The moved share is the share of slots that would have to change category. A taste is lost when "
        "a category that is a fifth of someone's history gets none of their slots.",
        table("taste_fit", fits, _COLUMNS),
        section.shown_if(
            bool(_faults(section)), _pictures(section, _drawn(section, algorithms, fits), cells)
        ),
    )


def _faults(section: Section) -> list[Row]:
    return [
        row
        for row in section.audit.raised_checks()
        if (row["experiment"], row["check_name"]) == (section.name, "taste_slope")
    ]


def _drawn(section: Section, algorithms: list[str], fits: list[Row]) -> list[Row]:
    """Unless groups are named, an algorithm is drawn for everyone, or for a group where only that shows a fault."""
    faults = _faults(section)
    if section.is_on_page:
        algorithms = distinct([*(row["algorithm"] for row in faults), *algorithms])[:_MOST_ON_PAGE]
    faults.sort(key=lambda row: group_of(row) != _EVERYONE)
    clearest = {row["algorithm"]: group_of(row) for row in reversed(faults)}
    sloped = {
        (row["algorithm"], group_of(row)): row for row in fits if row["taste_slope"] is not None
    }
    return [
        sloped[algorithm, group]
        for algorithm in section.selection.algorithms or algorithms[:_MOST_PANELS]
        for group in section.selection.groups or [clearest.get(algorithm, _EVERYONE)]
        if (algorithm, group) in sloped
    ]


def _pictures(section: Section, fits: list[Row], cells: list[Row]) -> Iterator[Picture]:
    most_chosen = sorted(
        cells, key=lambda cell: -round(cell["user_count"] * cell["expected_preference_ratio"], 6)
    )
    categories = (
        list(section.selection.categories)
        or distinct(cell["category"] for cell in most_chosen)[:_MOST_CATEGORIES]
    )
    panels = []
    for row in fits:
        bands = section.audit.rows("disparity_by_taste", **{key: row[key] for key in GROUP})
        panels.append((row, [band for band in bands if band["category"] in categories]))
    if any(bands for _, bands in panels):
        yield section.picture(
            (taste_fit, panels, categories),
            "taste-fit",
            "shown against chosen, person by person",
            "Lines of a category's share of the lists against its share of the history, beside the diagonal.",
            "A point is the users who chose about as much of a category. The most chosen categories are drawn, "
            "but the slope covers every category.",
        )
