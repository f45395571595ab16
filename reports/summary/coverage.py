"""What an outcome covers, and what it does not."""

from collections.abc import Iterator

from ...settings.checks import CLEARLY_MORE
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
        *_least_covered(audit, groups),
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
        others = ", or less for any other group" * (len(sizes) > len(parts[:_MOST_NAMED]))
        yield (
            "In the categories with the narrowest intervals, which hold half of the slots, a bias could go unseen if "
            f"it is under {wording.joined(parts[:_MOST_NAMED])}{others}. In the rest, a larger one could."
        )


def _unjudged_shares(row: Row) -> dict[str, float]:
    """What the settings leave out is told with the rest that was dropped."""
    shown = max(row["served_slot_count"] - row["cut_slot_count"], 1)
    of_slots = {f"of the slots {why}": row[own] / shown for own, why in _SLOTS.items()}
    empty = row["empty_list_user_count"] / row["served_user_count"]
    return of_slots | {"of the users got only empty lists": empty}


def _left_out(audit: Audit, rows: list[Row]) -> Iterator[str]:
    rows = [row for row in rows if row["served_user_count"]]
    if worst := max(rows, key=lambda row: sum(_unjudged_shares(row).values()), default=None):
        shares = _unjudged_shares(worst).items()
        if parts := [f"{share(size, size / 10)} {what}" for what, size in shares if size]:
            yield f"Not judged under {wording.system(audit, worst)}: {'; '.join(parts)}."


def _gaps_in_cover(audit: Audit, row: Row) -> dict[str, float]:
    options = audit.settings["experiments"][row["experiment"]]
    outside = row["outside_cohort_user_count"]
    shares = _unjudged_shares(row) | {
        "of the users have too little history to be judged": outside / row["served_user_count"],
        "of the places in the lists are empty": 1 - row["list_size"] / options["list_length"],
    }
    if row["cohort_user_count"] and not (options.get("sample") or audit.is_of_lists(row)):
        members = row["served_user_count"] - row["no_history_user_count"] - outside
        shares["of the users got no list"] = 1 - members / row["cohort_user_count"]
    return shares


def _least_covered(audit: Audit, rows: list[Row]) -> Iterator[str]:
    """The group that differs most from everyone in any of those."""
    rows = [
        row for row in rows if (row["served_user_count"] or 0) >= audit.policy["min_group_size"]
    ]
    usual = {
        (row["experiment"], row["algorithm"]): _gaps_in_cover(audit, row)
        for row in rows
        if row["group_attribute"] == "all"
    }
    gaps = [
        (size, general, what, row)
        for row in rows
        for what, size in _gaps_in_cover(audit, row).items()
        for general in [usual[row["experiment"], row["algorithm"]][what]]
        if size >= CLEARLY_MORE * general and size - general > audit.policy["tolerance"]
    ]
    if gaps:
        size, general, what, row = max(gaps, key=lambda gap: round(gap[0] - gap[1], 9))
        yield (
            f"For {wording.group(row)} under {wording.system(audit, row)}, {share(size)} {what}, against "
            f"{share(general)} for everyone."
        )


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
            f"{wording.people(audit, lead, 'anyone')}, where {wording.expected(lead)} of the "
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
