"""What an outcome covers, and what it does not."""

from collections.abc import Iterator

from ..read.data import BY_IMPACT, Audit, Row, cell_of, distinct, fetch, first, group_of
from ..text import terms, wording
from ..text.wording import listed, name, share
from . import evidence
from .lines import Line

_MOST_NAMED = 4
_SLOTS = {
    "no_history_slot_count": "went to users with no history",
    "unknown_item_slot_count": "hold items that are not in items",
}


def lines(audit: Audit, names_small_groups: bool) -> list[Line]:
    groups = [
        row for row in fetch(audit.marts["group_evidence"]) if not audit.is_beside_the_point(row)
    ]
    texts = [
        *_ruled_out(audit, groups),
        *evidence.passed_over(audit, names_small_groups),
        *_left_out(audit, [row for row in groups if row["group_attribute"] == "all"]),
        *_never_shown(audit),
        *_past_the_cut(audit),
        *_no_groups(audit),
    ]
    return [Line(" ".join(texts), label="Limits")] if texts else []


def _ruled_out(audit: Audit, rows: list[Row]) -> Iterator[str]:
    """Under several systems, a group has its weakest figure."""
    if audit.policy["fail_on"] == "regression":
        return
    sizes: dict[tuple, Row] = {}
    for row in rows:
        if row["user_count"] >= audit.policy["min_group_size"] and row["ruled_out"] is not None:
            key = group_of(row)
            sizes[key] = max(row, sizes.get(key, row), key=lambda own: own["ruled_out"])
    wide = [row for row in sizes.values() if row["ruled_out"] > audit.policy["tolerance"]]
    wide.sort(key=lambda row: -round(row["ruled_out"], 9))
    if parts := [f"{share(row['ruled_out'])} for {wording.group(row)}" for row in wide]:
        others = ", and less for any other group" * (len(sizes) > len(parts[:_MOST_NAMED]))
        yield (
            "In categories that hold half of what is expected, it rules out only moves of over "
            f"{wording.joined(parts[:_MOST_NAMED])}{others}."
        )


def _left_out(audit: Audit, rows: list[Row]) -> Iterator[str]:
    """What the settings leave out is told with the rest that was dropped."""

    def shares(row: Row) -> dict[str, float]:
        shown = row["served_slot_count"] - row["cut_slot_count"]
        of_slots = {f"of the slots {why}": row[own] / max(shown, 1) for own, why in _SLOTS.items()}
        empty = row["empty_list_user_count"] / row["served_user_count"]
        return of_slots | {"of the users got only empty lists": empty}

    rows = [row for row in rows if row["served_user_count"]]
    if worst := max(rows, key=lambda row: sum(shares(row).values()), default=None):
        parts = [f"{share(size, size / 10)} {what}" for what, size in shares(worst).items() if size]
        if parts:
            yield f"Not judged under {wording.system(audit, worst)}: {'; '.join(parts)}."


def _never_shown(audit: Audit) -> Iterator[str]:
    cells = audit.marts["bias_disparity"].filter(
        "verdict = 'dampened' and output_preference_ratio = 0 and excess_ci_high < fair_low"
    )
    found = set(map(cell_of, audit.findings))
    rows = [
        row
        for row in first(cells, BY_IMPACT, 1000)
        if cell_of(row) not in found and not audit.is_beside_the_point(row)
    ]
    if rows:
        lead, least = rows[0], wording.setting(audit.policy["min_share_change"])
        others = distinct(wording.category(audit, row) for row in rows)[1:]
        yield (
            f"Under {wording.system(audit, lead)}, {wording.category(audit, lead)} is never shown to "
            f"{wording.people(audit, lead).replace('all users', 'anyone')}, where {wording.expected(lead)} of the "
            f"slots were expected. That is no finding, since it moves under {least} of the slots (min_share_change)."
            + (f" The same goes for {listed(others)}." if others else "")
        )


def _past_the_cut(audit: Audit) -> Iterator[str]:
    rows = [
        row for row in audit.caveats if row["caveat"] == "left_out_slots" and not row["can_hide"]
    ]
    for row in rows[:1]:
        yield f"Under {wording.system(audit, row)}, {row['message']}"


def _no_groups(audit: Audit) -> Iterator[str]:
    for row in fetch(audit.marts["input_problems"].filter("problem = 'no_groups'")):
        experiment = next(iter(audit.settings["experiments"]))
        step = terms.add_group(audit, experiment, [row["examples"]])
        columns = row["description"].partition(": ")[2]
        yield f"No group was looked at. The columns of users are {columns}: for {name(row['examples'])}, {step}."
