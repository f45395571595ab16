"""The tables of the report: which columns, under which headings."""

from collections.abc import Callable
from dataclasses import dataclass

from ..read.data import Row, group_of
from . import wording
from .wording import change, interval, number, points, share

MAX_ROWS = 300
# On a narrow screen a row is a card, which starts with its names and then its verdicts.
_NAMES = "experiment algorithm group category claim where input_name measure strength extreme setting reading"
_VERDICTS = "verdict finding_status slope_verdict status policy choice"


def _of_the_slope(row: Row, *columns: str) -> str:
    if row.get("slope_verdict") == "too_few_users":
        return wording.MISSING
    return " to ".join(wording.slope(row.get(column)) for column in columns)


# Each column's heading, whether it is a figure, and its text.
_COLUMNS: dict[str, tuple[str, bool, Callable[[Row], str]]] = {
    "group": ("Group", False, lambda row: wording.group_name(*map(wording.name, group_of(row)))),
    "time": ("Time (UTC)", False, lambda row: f"{row['time']:%Y-%m-%d %H:%M}"),
    "first_day": ("First day", False, lambda row: str(row["first_day"])),
    "finding_status": ("Status", False, wording.status),
    "excess_interval": (
        "95% interval",
        True,
        lambda r: interval(r["excess_ci_low"], r["excess_ci_high"]),
    ),
    "interval": ("95% interval", True, lambda row: interval(row["ci_low"], row["ci_high"])),
    "ndcg_interval": (
        "95% interval",
        True,
        lambda r: wording.span(r.get("ndcg_ci_low"), r.get("ndcg_ci_high")),
    ),
    "difference_interval": (
        "95% interval",
        True,
        lambda r: wording.span(r["ci_low"], r["ci_high"]),
    ),
    "slope": ("Taste slope", True, lambda row: _of_the_slope(row, "taste_slope")),
    "slope_interval": (
        "95% interval",
        True,
        lambda r: _of_the_slope(r, "slope_ci_low", "slope_ci_high"),
    ),
    "fair_slope": ("Fair from", True, lambda row: _of_the_slope(row, "fair_slope")),
    "earlier_share": ("Earlier", True, lambda row: share(row["earlier_share"])),
    "latest_share": ("Latest", True, lambda row: share(row["latest_share"])),
    "slope_verdict": ("Verdict", False, lambda row: row["slope_verdict"].replace("_", " ")),
    "drift_range": ("Range", True, lambda row: interval(row["drift_low"], row["drift_high"])),
    "seeds": (
        "Seeds",
        True,
        lambda r: f"{r['reproduced_seed_count']} of {r['seed_count']}",
    ),
    "q_value": ("q", True, lambda row: wording.q_value(row["q_value"])),
    "where": ("Where", False, lambda row: row["experiment"] or row["input_name"]),
    "choice": (
        "Choice",
        False,
        lambda row: "chosen" if row["is_chosen"] else "" if row["is_eligible"] else "shown only",
    ),
    "policy": (
        "Clears the findings",
        False,
        lambda r: "yes, cheapest" if r["is_cheapest"] else "yes" if r["is_within_policy"] else "no",
    ),
    "status": ("Status", False, lambda row: row["status"].replace("_", " ")),
    "expected_preference_ratio": ("Chosen", True, wording.expected),
    "output_preference_ratio": ("Shown", True, wording.shown),
    "unshown_category_chance": (
        "By chance",
        True,
        lambda r: number(round(r["unshown_category_chance"])),
    ),
    "verdict": ("Verdict", False, lambda row: (row["verdict"] or "").replace("_", " ")),
    "input_name": ("Input", False, lambda row: row["input_name"]),
    "sha256": ("SHA-256", False, lambda row: row["sha256"] or wording.MISSING),
    "strength": ("Strength", True, lambda row: f"{row['strength']:g}"),
}
_FIGURES: dict[str, tuple[str, Callable[[float | None], str]]] = {
    "user_count": ("Users", number),
    "interaction_count": ("Interactions", number),
    "item_count": ("Items chosen", number),
    "catalog_item_count": ("Items in catalogue", number),
    "problem_count": ("Count", number),
    "density": ("Density", share),
    "catalog_share": ("Of catalogue", share),
    "preference_ratio": ("Chosen", share),
    "input_preference_ratio": ("Input ratio", share),
    "unshown_category_count": ("Categories with no slot", number),
    "unshown_demand_share": ("Their share of demand", share),
    "unshown_demand_chance": ("By chance", share),
    "bias_disparity": ("Bias disparity", change),
    "mean_user_bias_disparity": ("Mean over users", change),
    "excess_disparity": ("Excess", change),
    "previous_excess_disparity": ("Last time", change),
    "other_excess_disparity": ("Others' excess", change),
    "baseline_excess_disparity": ("Baseline's excess", change),
    "excess_before": ("Before", change),
    "excess_after": ("After", change),
    "excess_difference": ("Difference", change),
    "long_tail_share": ("Long tail", share),
    "share_change": ("Change", points),
    "everyone_part": ("Everyone", points),
    "taste_mix_part": ("Taste mix", points),
    "group_part": ("Group", points),
    "popularity_part": ("Popularity", points),
    "difference": ("Difference", number),
    "gap": ("Gap", change),
    "mean_absolute_excess_disparity": ("Mean absolute excess", share),
    "ndcg": ("nDCG", number),
    "validation_ndcg": ("Validation nDCG", number),
    "precision": ("Precision", number),
    "recall": ("Recall", number),
    "miscalibration": ("Miscalibration", number),
    "coverage_share": ("Coverage", share),
    "gini": ("Gini", number),
    "popularity_lift": ("Popularity lift", change),
    "audited_slot_share": ("Slots audited", share),
    "moved_share": ("Moved share", share),
    "moved_share_low": ("At least", share),
    "lost_taste_share": ("Lost tastes", share),
    "lost_taste_chance": ("By chance", share),
    "own_effect": ("Own effect", points),
    "ndcg_loss_share": ("nDCG lost", share),
    "changed_share": ("Slots changed", share),
    "target_ratio": ("Target", share),
    "reached_ratio": ("Reached", share),
    "row_count": ("Rows", number),
    "file_count": ("Files", number),
    "measured": ("Measured", number),
    "round": ("Round", number),
    "drift": ("Drift", change),
    "control_drift": ("Control", change),
    "stopped_user_count": ("Users stopped", number),
    "history_gini": ("Gini of histories", number),
    "user_share": ("Share of users", share),
    "fold": ("Fold", number),
}


@dataclass(frozen=True)
class Table:
    source: str
    """The table in audit.duckdb that has every row."""
    headings: list[tuple[str, str]]
    """Each with its kind: name, verdict, figure or text."""
    rows: list[list[str]]
    omitted_count: int


def table(source: str, rows: list[Row], columns: str, total: int | None = None) -> Table:
    """`total` counts the rows of the source, where only the first were fetched."""
    chosen = [_column(name) for name in columns.split()]
    is_of_tastes = all(row.get("yardstick") in (None, "history") for row in rows)
    renamed = {} if is_of_tastes else {"Chosen": "Expected"}
    kinds = dict.fromkeys(_NAMES.split(), "name") | dict.fromkeys(_VERDICTS.split(), "verdict")
    return Table(
        source,
        [
            (renamed.get(heading, heading), kinds.get(name, "figure" if is_figure else "text"))
            for name, (heading, is_figure, _) in zip(columns.split(), chosen, strict=True)
        ],
        [[text(row) for _, _, text in chosen] for row in rows[:MAX_ROWS]],
        (total or len(rows)) - min(len(rows), MAX_ROWS),
    )


def _column(name: str) -> tuple[str, bool, Callable[[Row], str]]:
    if name in _COLUMNS:
        return _COLUMNS[name]
    if name in _FIGURES:
        heading, text = _FIGURES[name]
        return heading, True, lambda row: text(row.get(name))
    return name.replace("_", " ").capitalize(), False, lambda row: row.get(name) or ""
