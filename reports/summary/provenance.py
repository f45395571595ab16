"""For an auditor: what was audited, from which inputs, under which settings."""

from typing import Any

from ...database import rows_where
from ..read.data import Audit, Row, distinct, fetch
from ..text import wording

_INPUTS = ("interactions", "items", "served_lists", "users")
_MOST_UNUSED = 6


def scope(audit: Audit, experiment: str) -> str:
    options = audit.settings["experiments"][experiment]
    sizes = audit.relation("bias_disparity", experiment, group_attribute="all")
    reached = dict(sizes.aggregate("algorithm, max(user_count)").fetchall())
    text = "too few users to report on"
    if reached:
        yardstick = audit.yardstick(experiment)
        against = (
            "the tastes of" if yardstick == "history" else f"{wording.YARDSTICKS[yardstick]}, for"
        )
        # Served systems may each reach a part of the cohort.
        fewest, most = min(reached.values()), max(reached.values())
        users = f"{fewest:,} to " * (fewest < most) + wording.counted(most, "user")
        categories = len(audit.everyones_cells(experiment).select("category").distinct())
        attributes = distinct("+".join(group) for group in options["groups"])
        text = (
            f"top-{options['list_length']} lists from {wording.named(audit.algorithms(experiment), 3)}, against "
            f"{against} {users} in {wording.counted(categories, 'category', 'categories')}"
            + (f", by {', '.join(map(wording.name, attributes))}" if attributes else "")
        )
    return text + _days(audit, experiment) + _weights(options)


def _days(audit: Audit, experiment: str) -> str:
    """Those that the lists cover, whenever the audit ran."""
    rows = rows_where(audit.marts["group_evidence"], experiment=experiment)
    [(first, last)] = rows.aggregate(
        "min(first_served_at)::date, max(last_served_at)::date"
    ).fetchall()
    if first:
        return f", served on {first}" if first == last else f", served from {first} to {last}"
    return "".join(
        f", {wording.period(r)}" for r in audit.periods() if r["experiment"] == experiment
    )


def _weights(options: Row) -> str:
    """Other weights can give another verdict."""
    parts = {
        "each user counts the same": options.get("user_weight") == "equal",
        "slots count by their position": options.get("position_weight", "flat") != "flat",
        "repeated choices count again": options.get("history_weight") == "events",
        "choices count by their weight": options.get("history_weight") == "weight",
        "an item is split over its categories": options["overlap"] == "fractional",
    }
    used = list(filter(parts.get, parts))
    return f", where {wording.joined(used)}" if used else ""


def columns(audit: Audit) -> list[Row]:
    return fetch(audit.marts["input_columns"])


def reading(audit: Audit) -> str:
    """Which columns gave the times and the order, and which were not used."""
    rows = columns(audit)

    def named(*uses: str) -> list[str]:
        own = (row for use in uses for row in rows if use in (row["used_as"] or "").split(", "))
        return [f"{row['input_name']}.{row['column_name'].strip()}" for row in own]

    times, order = named("occurred_at", "served_at"), named("rank") or named("score")
    parts = [f"times from {wording.listed(times)}" if times else "no times"]
    if order:
        parts.append(f"the order from {wording.name(order[0])}")
    parts += [f"each list from {wording.name(own)}" for own in named("list_id")]
    splits = audit.marts["hidden_splits"].select("unnest(split(group_attribute, '+'))").fetchall()
    found = {name.rpartition(".")[2] for (name,) in splits}
    if unused := [own for own in named("") if own.rpartition(".")[2] not in found]:
        parts.append(f"not used: {wording.listed(unused, _MOST_UNUSED)}")
    return f"Read with {'; '.join(parts)}." if rows else ""


def inputs(audit: Audit) -> list[Row]:
    sums = {row["input_name"]: row for row in fetch(audit.marts["input_checksums"])}
    return [
        {
            "input_name": name,
            "location": _location(audit, name),
            "row_count": sums.get(name, {}).get("row_count") or count,
            "file_count": sums.get(name, {}).get("file_count"),
            "sha256": sums.get(name, {}).get("sha256"),
            "fingerprint": audit.run[f"{name}_fingerprint"],
        }
        for name in _INPUTS
        if (count := audit.run[f"{name}_row_count"])
    ]


def _location(audit: Audit, name: str) -> str:
    stated = audit.settings["inputs"]
    if name not in stated:
        found = stated.get("movielens", {})
        return (
            f"MovieLens: {found.get('path') or found['download']}"
            if found
            else "the synthetic demo"
        )
    kind = next(key for key in ("path", "ref", "source") if key in stated[name])
    value = stated[name][kind]
    parts = [value] if isinstance(value, str) else value
    return ", ".join(parts) if kind == "path" else f"{kind} {'.'.join(parts)}"


def settings(audit: Audit) -> dict[str, Any]:
    """As they were applied, defaults included."""
    stored = audit.settings
    return {
        key: stored[key]
        for key in (
            "inputs",
            "experiments",
            "algorithms",
            "rerankers",
            "policy",
            "seeds",
            "preset",
            "demo",
        )
        if stored.get(key)
    }
