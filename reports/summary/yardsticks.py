"""What the lists are set against, where that is no history; and the categories that got nothing."""

from ..read.data import BOUNDS, FLAGGED, Audit, Row
from ..text import wording
from ..text.wording import counted, name, share

_MOST_TOLD, _MOST_TARGETS = 3, 6
_OUTCOMES = {"calibrated": "met", "inconclusive": "not shown to be met or missed"}


def distance(cell: Row, column: str = "excess_disparity") -> float:
    """Of a floor or a ceiling, only a miss counts."""
    excess = cell[column]
    is_met = cell["yardstick"] in BOUNDS and (excess > 0) == (cell["yardstick"] == "at_least")
    return 0 if is_met else abs(excess)


def sentences(audit: Audit) -> list[str]:
    texts = []
    for experiment in audit.settings["experiments"]:
        if audit.yardstick(experiment) == "target":
            told = (_targets(audit, experiment, own) for own in audit.algorithms(experiment))
            texts += list(filter(None, told))[:_MOST_TOLD]
            continue
        if audit.yardstick(experiment) == "catalog":
            where = f" of {wording.marked(experiment)}" * (len(audit.settings["experiments"]) > 1)
            texts.append(
                f"The lists{where} are set against the catalogue: a category should get its share of the "
                "available items."
            )
        texts += [_unshown_sentence(audit, row) for row in much_unshown(audit, experiment)]
    return texts


def _targets(audit: Audit, experiment: str, algorithm: str) -> str:
    cells = audit.rows("bias_disparity", experiment, algorithm=algorithm, group_attribute="all")
    if not cells:
        return ""
    options = audit.settings["experiments"][experiment]
    cells.sort(key=lambda cell: (cell["verdict"] not in FLAGGED, cell["verdict"] == "calibrated"))
    parts = [
        f"{wording.category(audit, cell)} is {wording.shown(cell)}, {wording.beside(audit, cell)} "
        f"({_OUTCOMES.get(cell['verdict'], 'missed')})"
        for cell in cells[:_MOST_TARGETS]
    ]
    parts += [f"bias_disparity has {len(cells) - len(parts):,} more"] * (len(cells) > len(parts))
    is_part = (
        options.get("categories")
        or options["exclude_categories"]
        or options["overlap"] == "exclude"
    )
    text = (
        f"Of all that {wording.system(audit, cells[0])} shows{' among the items that are kept' * bool(is_part)}, "
        f"{'; '.join(parts)}."
    )
    stated = {
        round(ratio, 6)
        for target in options["against"].values()
        for ratio in (target.values() if isinstance(target, dict) else [target])
    }
    if any(round(cell["expected_preference_ratio"], 6) not in stated for cell in cells):
        text += " That is the target that was set, recounted over all users, since some cannot be shown a category."
    return text


def totals(audit: Audit, experiment: str) -> list[Row]:
    """Each algorithm's row of exposure for everyone, where an audit has the unshown categories."""
    rows = audit.rows("exposure", experiment, group_attribute="all")
    return [row for row in rows if row["unshown_demand_share"] is not None]


def much_unshown(audit: Audit, experiment: str) -> list[Row]:
    cells = audit.everyones_cells(experiment)
    if len(cells.filter("expected_preference_ratio > 0 and output_preference_ratio = 0")) < 2:
        return []  # Without waiting for the table of exposure.
    too_new = {
        (row["experiment"], row["algorithm"])
        for row in audit.caveats
        if row["caveat"] == "new_items" and row["can_hide"]
    }
    rows = [
        row
        for row in totals(audit, experiment)
        if row["is_much_unshown"] and (experiment, row["algorithm"]) not in too_new
    ]
    return sorted(rows, key=lambda row: -round(row["unshown_demand_share"], 9))[:_MOST_TOLD]


def demand(audit: Audit, experiment: str) -> str:
    return "the catalogue" if audit.yardstick(experiment) == "catalog" else "what users chose"


def _unshown_sentence(audit: Audit, row: Row) -> str:
    column = audit.settings["experiments"][row["experiment"]]["taxonomy"]
    by = f" (by {name(column)})" if column not in (None, "category") else ""
    chance = row["unshown_demand_chance"]
    by_chance = "hardly any" if chance < 0.0005 else share(chance)
    return (
        f"{wording.system(audit, row)} gives no slot at all to "
        f"{counted(row['unshown_category_count'], 'category', 'categories')}{by}, which hold "
        f"{share(row['unshown_demand_share'])} of {demand(audit, row['experiment'])}. "
        f"In as many slots, chance would leave {by_chance} of it unshown."
    )
