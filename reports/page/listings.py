"""The blocks of an experiment that are tables alone."""

from collections import Counter
from collections.abc import Iterator

from ..read.data import CELL, Audit, Row, cell_of, first, impact
from ..summary import tally, verdicts, yardsticks
from ..summary.repairs import cost
from ..text import wording
from ..text.tables import MAX_ROWS, table
from .blocks import Block

EXCESS_COLUMNS = (
    "algorithm group category user_count catalog_share expected_preference_ratio "
    "output_preference_ratio excess_disparity excess_interval"
)


def findings(audit: Audit, experiment: str) -> Iterator[Block]:
    figures = {*EXCESS_COLUMNS.split(), "excess_ci_low", "excess_ci_high"} - set(CELL)
    rows = [
        {**row, **dict.fromkeys(figures)} if row["verdict"] == "too_few_users" else row
        for row in audit.findings
        if row["experiment"] == experiment
    ]
    if rows:
        columns = (
            EXCESS_COLUMNS.replace("catalog_share", "")
            + " previous_excess_disparity" * audit.has_history
            + " finding_status"
        )
        tolerance = wording.setting(audit.policy["tolerance"])
        drift = " and people's own drift" * (experiment in audit.drifting_experiments)
        rule = (
            f"A finding opens when the whole interval of its excess lies beyond ±{tolerance}{drift}, and is "
            "resolved when that is back inside, or moves too few slots to matter."
        )
        if audit.yardstick(experiment) == "target":
            rule = (
                "A finding opens when a target is clearly missed, and is resolved when it is met."
            )
        text = f"{tally.statuses(audit, rows)}; the largest come first. {rule}"
        yield Block("Findings", text, table("findings", rows, columns), is_folded=len(rows) > 8)


def repairs(audit: Audit, experiment: str) -> Iterator[Block]:
    for row in (row for row in audit.repairs if row["experiment"] == experiment):
        yield Block(
            f"The repair {wording.marked(row['algorithm'])}",
            f"It {verdicts.of_system(audit, experiment, row['algorithm'])}. {cost(audit, row)}",
            table(
                "repairs",
                audit.rows("repairs", experiment, algorithm=row["algorithm"]),
                "group user_count changed_share ndcg_loss_share",
            ),
            is_in_contents=True,
        )


def comparisons(audit: Audit, experiment: str) -> Iterator[Block]:
    if not audit.settings["experiments"][experiment].get("compare_to"):
        return
    rows = [
        r
        for r in audit.rows("algorithm_comparisons", experiment)
        if r["verdict"] != "too_few_users"
    ]
    if not rows:
        yield Block(
            "Against the baseline", "Too few users in one arm or the other to compare them."
        )
        return
    order = ["worse", "better", "inconclusive", "same"]
    rows.sort(key=lambda row: (order.index(row["verdict"]), -impact(row)))
    counts = ", ".join(
        f"{n:,} {verdict}" for verdict, n in Counter(row["verdict"] for row in rows).items()
    )
    columns = "algorithm group category baseline_excess_disparity excess_disparity excess_difference interval verdict"
    yield Block(
        f"Against {wording.marked(rows[0]['baseline_algorithm'])}",
        f"{counts}. A row is worse when its excess is clearly further from 0 than the baseline's, by more than "
        f"{wording.setting(audit.policy['tolerance'])}, or has turned round without coming much nearer."
        + " Of a floor or a ceiling, only a miss counts, however small."
        * audit.has_bounds(experiment),
        table("algorithm_comparisons", rows, columns),
        is_folded=len(rows) > 12,
    )
    has_history = audit.yardstick(experiment) == "history"
    yield Block(
        "What each arm exposes",
        "For everyone. Coverage is the share of the catalogue shown"
        + ", and the long tail is the least chosen items, which hold a fifth of all choices"
        * has_history
        + ".",
        table(
            "exposure",
            audit.rows("exposure", experiment, group_attribute="all"),
            "algorithm user_count coverage_share gini"
            + " long_tail_share popularity_lift" * has_history,
        ),
        is_folded=False,
    )


def accuracy_comparisons(audit: Audit, experiment: str) -> Iterator[Block]:
    if rows := audit.rows("accuracy_comparisons", experiment):
        rows.sort(key=lambda row: (row["group_attribute"] != "all", row["measure"] != "ndcg"))
        yield Block(
            f"Accuracy and calibration against {wording.marked(rows[0]['baseline_algorithm'])}",
            "A paired test over the users who have both lists. q allows for the number of tests.",
            table(
                "accuracy_comparisons",
                rows,
                "algorithm group measure difference difference_interval q_value verdict",
            ),
            is_folded=len(rows) > 12,
        )


def unjudged(audit: Audit, experiment: str) -> Iterator[Block]:
    if rows := audit.rows("unjudged_lists", experiment):
        rows.sort(key=lambda row: (row["algorithm"], -round(row["output_preference_ratio"], 9)))
        yield Block(
            "What users without a history were shown",
            "These users chose too little in this experiment to compare their lists with, so no verdict covers them.",
            table("unjudged_lists", rows, "algorithm category user_count output_preference_ratio"),
            is_folded=len(rows) > 8,
        )


def causes(audit: Audit, experiment: str) -> Iterator[Block]:
    """For the group and category that the algorithms move most, taken together."""
    cells = audit.relation("disparity_causes", experiment).filter("group_attribute != 'all'")
    sizes = cells.aggregate("group_attribute, user_group, category, sum(abs(share_change)) as size")
    if not (most := first(sizes, "round(size, 9) desc", 1)):
        return
    rows = audit.rows("disparity_causes", experiment, **{key: most[0][key] for key in CELL[2:]})
    by_group = [row["algorithm"] for row in rows if row["is_group_treated_differently"]]
    verdict = ""
    if by_group:
        verdict = (
            f"Under {wording.named(by_group)}, the group clearly gets other lists than users with the same taste. "
            "A re-ranker by group does that on purpose. "
        )
    yield Block(
        f"Why {wording.marked(rows[0]['category'])} moves for {wording.people(audit, rows[0])}",
        "The change in its share, in points, split into the average for all users, what is due "
        "to this group's mix of tastes, and what to the group itself. "
        "Its own effect sets it against the other users alone. "
        f"{verdict}Popularity is a separate view of the same change.",
        table(
            "disparity_causes",
            rows,
            "algorithm share_change everyone_part taste_mix_part group_part own_effect popularity_part",
        ),
        is_folded=len(rows) > 12,
    )


def drift(audit: Audit, experiment: str) -> Iterator[Block]:
    if rows := audit.rows("taste_drift", experiment):
        rows.sort(key=lambda row: -round(abs(row["latest_share"] - row["earlier_share"]), 9))
        yield Block(
            "How far do people move by themselves?",
            "The latest quarter of each user's choices before the lists, against their earlier ones."
            + " An excess from 0 to that drift is fair, and so is the tolerance beyond both."
            * (experiment in audit.drifting_experiments),
            table("taste_drift", rows, "category earlier_share latest_share drift interval"),
        )


def gaps(audit: Audit, experiment: str) -> Iterator[Block]:
    tested = audit.relation("disparity_gaps", experiment, has_enough_users=True)
    clear = tested.filter("is_beyond_chance")
    if test_count := len(tested):
        rows, clear_count = first(clear, "round(abs(gap), 9) desc", MAX_ROWS), len(clear)
        columns = (
            "algorithm group category excess_disparity other_excess_disparity gap interval q_value"
        )
        yield Block(
            "Is a group treated differently from everyone else?",
            f"In {clear_count:,} of {wording.counted(test_count, 'comparison')}, a group's excess "
            "differs from all other users' by more than chance.",
            table("disparity_gaps", rows, columns, clear_count) if rows else None,
        )


def shortfalls(audit: Audit, experiment: str, cells: list[Row]) -> Iterator[Block]:
    shown = set(map(cell_of, cells))
    offsets = audit.rows("rerank_offsets", experiment)
    if rows := [row for row in offsets if row["shortfall_reason"] and cell_of(row) in shown]:
        columns = "algorithm fold group category target_ratio reached_ratio shortfall_reason"
        yield Block(
            "Targets that re-ranking missed",
            "Raise the re-ranker's candidates, or log longer lists, to come closer.",
            table("rerank_offsets", rows, columns),
            is_folded=len(rows) > 8,
        )


def unseen_users(audit: Audit, experiment: str, algorithm: str) -> str:
    """What a re-ranker's offsets leave on users whom they were not fitted on."""
    cells = audit.rows("bias_disparity", experiment, algorithm=algorithm, group_attribute="all")
    kinds = {cell["category"]: cell["yardstick"] for cell in cells}
    rows = [
        {**row, "yardstick": kinds.get(row["category"])}
        for row in audit.rows("rerank_offsets", experiment, algorithm=algorithm)
        if (row["unseen_user_count"] or 0) >= audit.policy["min_group_size"]
        and row["unseen_ci_low"] is not None
    ]
    if not rows:
        return ""
    worst = max(rows, key=lambda row: round(yardsticks.distance(row, "unseen_excess_disparity"), 9))
    start = " Fitted on half of the users and served to the other half, its offsets"
    if audit.has_bounds(experiment) and not yardsticks.distance(worst, "unseen_excess_disparity"):
        return f"{start} keep every share on the right side of its target."
    return (
        f"{start} leave an excess of at most "
        f"{wording.change(worst['unseen_excess_disparity'])} ({wording.marked(worst['category'])} for "
        f"{wording.group(worst)}; 95% interval {wording.interval(worst['unseen_ci_low'], worst['unseen_ci_high'])})."
    )


def background(audit: Audit, experiment: str) -> Iterator[Block]:
    cohorts, hidden = audit.rows("cohorts", experiment), audit.hidden_group_count(experiment)
    size = audit.policy["min_group_size"]
    text = f" {wording.counted(hidden, 'group')} under {size} users not shown." if hidden else ""
    columns = "group user_count interaction_count item_count catalog_item_count density"
    if not (has_history := audit.yardstick(experiment) == "history"):
        columns = "group user_count catalog_item_count"
    yield Block(
        "Who is in the cohort",
        "The users and interactions that passed this experiment's filters. Each disparity rests "
        "on those of them who got a list." + text,
        table("cohorts", cohorts, columns) if cohorts else None,
        is_folded=len(cohorts) > 8,
    )
    if not (cohorts and has_history):
        return
    inputs = audit.relation("input_preference_ratios", experiment)
    ratios = first(inputs, "experiment", MAX_ROWS)
    yield Block(
        "What each group chose",
        "The share of a group's interactions that lies in each category, pooled over the whole cohort, with or "
        "without a list. A finding's share can differ, since it counts each user by their slots.",
        table(
            "input_preference_ratios",
            ratios,
            "group category preference_ratio catalog_share",
            len(inputs),
        ),
        is_folded=True,
    )
    if trials := audit.rows("tuning_trials", experiment):
        columns = "algorithm setting validation_ndcg top_category bias_disparity choice"
        yield Block(
            "Does a result hang on a setting?",
            "Every setting tried, with everyone's bias disparity, the paper's measure, on the most chosen category.",
            table("tuning_trials", trials, columns),
        )
