"""Why a problem arises, where that is known."""

from ..read.data import Audit, Row
from ..text import wording
from ..text.wording import points, share
from .stories import Story


def parts_of(story: Story) -> Row | None:
    """Its subject's row of disparity_causes, if the sample has enough of those users."""
    cell = story.audit.cell(story.row, "disparity_causes") if story.row["cause"] else None
    return cell if cell and cell["group_part"] is not None else None


def why(story: Story) -> str:
    """It names a cause, or is empty."""
    audit, cause = story.audit, story.row["cause"]
    is_open = story.subject and story.row["state"] == "open"
    caveats = story.subject["caveats"] or "" if is_open and story.subject else ""
    if "new_items" in caveats:
        return (
            "That says nothing of bias, since many of the items may be too new to have been chosen."
        )
    if "heavy_users" in caveats:
        return "A few users with very many lists, such as bots, may be all there is to it."
    if "groups_from_history" in caveats:
        return "That may not be the system's doing, since these groups seem to be made from what users chose."
    if story.is_split and cause == "group":
        return _of_a_holding_group(story)
    if not (cell := parts_of(story)):
        return ""
    category, more = wording.category(audit, cell), "more" if cell["share_change"] > 0 else "less"
    if cause == "group":
        return _treated_differently(audit, cell)
    # The parts describe the whole log, and say nothing of a change within it or between two systems.
    if story.row["excess_within"] is not None or story.row["is_worse_than_baseline"]:
        return ""
    if cell["is_by_popularity"]:
        return (
            f"The popularity of the items shown explains it: {category} moves {points(cell['share_change'])} "
            f"percentage points, and popularity alone would move it {points(cell['popularity_part'])}."
        )
    if cause != "taste_mix":
        return ""
    if abs(cell["taste_mix_part"]) > abs(cell["everyone_part"]):
        return (
            f"The system treats a taste, not a group: it shows {more} {category} to anyone with the taste "
            "for it that they tend to have."
        )
    return f"It goes with taste: groups that differ in their taste for {category} are affected differently."


def _of_a_holding_group(story: Story) -> str:
    sign = 1 if story.row["direction"] == "up" else -1
    rows = (
        row for row in story.of_the_move("disparity_causes") if row["is_group_treated_differently"]
    )
    row = max(rows, key=lambda own: round(sign * own["own_effect"], 9))
    return (
        f"It is not a matter of taste: {wording.people(story.audit, row)} get {'more' if sign > 0 else 'less'} "
        f"{wording.category(story.audit, row)} than others do, at the same taste for it."
    )


def _treated_differently(audit: Audit, causes: Row) -> str:
    keys = {key: causes[key] for key in ("experiment", "algorithm", "category")}
    rows = audit.rows("disparity_causes", **keys, explained_by=causes["group_attribute"])
    explained = sorted(
        {row["group_attribute"] for row in rows if "+" not in row["group_attribute"]}
    )
    also = (
        f" That also explains the difference by {wording.listed(explained)}." if explained else ""
    )
    what = f"{'more' if causes['share_change'] > 0 else 'less'} {wording.category(audit, causes)}"
    if audit.is_of_lists(causes):
        return f"It depends on the list: these show {what} than other lists do, at the same taste for it.{also}"
    return f"The group is treated differently: they get {what} than other users with the same taste for it.{also}"


def parts(story: Story) -> str:
    if not (cell := parts_of(story)):
        return ""
    sampled = f" The parts rest on a sample of {share(cell['sample_share'])} of these users."
    return _in_parts(story, cell) + sampled * (cell["sample_share"] < 1)


def _in_parts(story: Story, cell: Row) -> str:
    if story.row["cause"] in ("group", "unclear") and cell["own_effect"] is not None:
        others = "lists, shown to users" if story.audit.is_of_lists(cell) else "users"
        return (
            f"Its share moves {points(cell['share_change'])} points for them, and "
            f"{points(cell['share_change'] - cell['own_effect'])} for other {others} with the same tastes."
        )
    text = ""
    if cell["group_attribute"] != "all":
        text = (
            f"Of the {points(cell['share_change'])} points that its share moves for them, "
            f"{points(cell['everyone_part'])} are the average for all users, "
            f"{points(cell['taste_mix_part'])} come from their mix of tastes, "
            f"and {points(cell['group_part'])} from the group itself. "
        )
    if cell["popularity_part"] is None:
        return f"{text}Many listed items may be newer than the history, so popularity cannot be judged."
    return (
        text.strip() if cell["is_by_popularity"] else f"{text}Popularity explains under half of it."
    )
