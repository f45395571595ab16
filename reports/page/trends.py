"""Chooses the cells that the trend follows, and their points."""

from ...database import rows_where
from ...labels import label_key
from ..read.data import CELL, Audit, Row, cell_of, distinct, fetch
from ..text import wording

_MOST_PINNED, _MOST_OTHERS, _RECENT_RUNS, _MOST_POINTS = 12, 6, 7, 60


def series(
    audit: Audit, experiment: str, cells: list[Row], are_chosen: bool = False
) -> tuple[list[list[Row]], str]:
    """The points of each line, and a sentence on pins that match nothing. `cells` are largest first."""
    runs = fetch(audit.marts["audit_runs"].select("run_id, columns('.*_fingerprint')"))
    if len(runs) == 1:
        return [], ""
    pinned: list[tuple] = []
    note = ""
    for pin in audit.policy.get("pinned", []):
        matches = [c for c in cells if all(label_key(c[key]) == label_key(pin[key]) for key in pin)]
        pinned += map(cell_of, matches)
        if not matches and pin.get("experiment", experiment).lower() == experiment.lower():
            stated = ", ".join(f"{key} {wording.name(value)}" for key, value in pin.items())
            note += f" No cell here matches the pin on {stated}."
    others = _watched(audit, experiment) or [cell_of(cell) for cell in cells[:4]]
    data = {run.pop("run_id"): tuple(run.values()) for run in runs}
    chosen = distinct([*distinct(pinned)[:_MOST_PINNED], *others])
    chosen = [cell_of(cell) for cell in cells] if are_chosen else chosen
    lines = [_points(audit, dict(zip(CELL, cell, strict=True)), data) for cell in chosen]
    return [line for line in lines if len(line) > 1], note


def _watched(audit: Audit, experiment: str) -> list[tuple]:
    """The worst open stories, with room kept for the largest findings that were resolved lately."""
    runs = audit.marts["audit_runs"].order("run_at desc").limit(_RECENT_RUNS).select("run_id")
    history = rows_where(audit.marts["audit_history"], experiment=experiment).join(runs, "run_id")
    repaired = fetch(
        history.aggregate(
            f"""-max(user_count * abs(output_preference_ratio - expected_preference_ratio)) as place,
            arg_max(finding_status, run_at) = 'resolved' as is_repaired, {", ".join(CELL)}"""
        ).filter("is_repaired")
    )
    rows = [row for row in audit.stories if row["state"] == "open"] + audit.findings
    own = distinct(cell_of(row) for row in rows if row["experiment"] == experiment)
    return distinct([*own[:3], *map(cell_of, repaired[:3]), *own, *map(cell_of, repaired)])[
        :_MOST_OTHERS
    ]


def _points(audit: Audit, cell: Row, data: dict[str, tuple]) -> list[Row]:
    # Periods and run times are different clocks, so only runs like this one are drawn.
    has_window = bool(audit.settings["experiments"][cell["experiment"]].get("window"))
    runs = [run for run in audit.history(cell) if bool(run["period_end"]) == has_window]
    by_time, last_data, time = {}, None, None
    # Where a period or the same data was audited twice, the later run stands in the place of the first.
    for run in sorted(runs, key=lambda run: run["run_at"]):
        if has_window or data[run["run_id"]] != last_data:
            time, last_data = run["period_end"] or run["run_at"], data[run["run_id"]]
        by_time[time] = {**run, "time": time}
    return sorted(by_time.values(), key=lambda run: run["time"])[-_MOST_POINTS:]
