"""Tells each story: what happens, why, which items drive it, and what to do."""

from dataclasses import dataclass
from functools import cached_property

from ..sql_text import literal
from . import advice, wording
from .data import CELL, Audit, Row, group_of, impact
from .wording import name, points, share

MOST_LEADING = 5
_MOST_CONSIDERED = 200
_GROUPS_DRAWN = 5


def leading_stories(audit: Audit) -> list["Story"]:
    """The open stories that matter most. One that another algorithm has told already waits its turn."""
    chosen: dict[tuple, Story] = {}
    largest = max((row["impact"] for row in audit.stories if row["state"] == "open"), default=0)
    for row in audit.stories[:_MOST_CONSIDERED]:
        is_slight = len(chosen) >= 3 and row["impact"] < largest / 4
        if row["state"] == "open" and len(chosen) < MOST_LEADING and not is_slight:
            story = Story(audit, row)
            chosen.setdefault((*_plot(row), story.payer), story)
    return list(chosen.values())


def _plot(story: Row) -> tuple:
    return story["experiment"], story["category"], story["direction"], story["cause"] == "group"


@dataclass
class Story:
    audit: Audit
    row: Row

    @cached_property
    def findings(self) -> list[Row]:
        return [row for row in self.audit.findings if row["story_id"] == self.row["story_id"]]

    @cached_property
    def lead(self) -> Row:
        return next(row for row in self.findings if all(row[key] == self.row[key] for key in CELL))

    @property
    def _options(self) -> Row:
        return self.audit.settings["experiments"][self.row["experiment"]]

    @property
    def yardstick(self) -> str:
        return self.audit.yardstick(self.row["experiment"])

    def _of_the_move(self, table: str) -> list[Row]:
        return self.audit.rows(
            table, **{key: self.row[key] for key in ("experiment", "algorithm", "category")}
        )

    def _of_the_lead(self, table: str) -> list[Row]:
        return self.audit.rows(table, **{key: self.row[key] for key in CELL})

    @cached_property
    def other_side(self) -> Row | None:
        """The finding that moves most the other way. A group is named where it fares clearly worse than everyone."""
        opposite = [
            row
            for row in self.findings
            if self.row["state"] == "open"
            and not self._options.get("own_column")  # There, the other side is all that is left.
            and row["verdict"] != "too_few_users"
            and _moved(row) * _moved(self.lead) < 0
        ]
        return max(
            opposite, key=lambda row: round(abs(_moved(row)) * _prominence(row), 9), default=None
        )

    @property
    def payer(self) -> tuple[str, str] | None:
        """Another group that bears much of the cost, which makes the same gain news again."""
        other = self.other_side
        if not other or other["group_attribute"] == "all" or group_of(other) == group_of(self.row):
            return None
        return group_of(other) if abs(_moved(other)) >= abs(_moved(self.lead)) / 2 else None

    def sentences(self) -> str:
        """The headline, and the other side of the trade."""
        if not (most := self.other_side):
            return self.row["headline"]
        people = "all users" if most["group_attribute"] == "all" else wording.people(most)
        if self.yardstick != "history":
            return (
                f"{self.row['headline']} {name(most['category'])} is {wording.shown(most)} of what {people} "
                f"are shown, against {wording.owed(most)}."
            )
        could = " and could be shown" * self.audit.has_closed_categories(self.row["experiment"])
        return (
            f"{self.row['headline']} {name(most['category'])} {'loses' if _moved(most) < 0 else 'gains'} most: it is "
            f"{share(most['expected_preference_ratio'])} of what {people} chose{could}, and "
            f"{share(most['output_preference_ratio'])} of what they are shown."
        )

    def detail(self) -> str:
        row, parts = self.row, []
        if self.lead["verdict"] not in (None, "too_few_users"):
            parts.append(
                f"{wording.category(self.audit, row)}, against {wording.YARDSTICKS[self.yardstick]}: "
                f"{wording.finding_size(self.lead)}"
            )
        parts.append(
            f"{wording.counted(row['finding_count'], 'finding')} in {name(row['experiment'])}"
        )
        if (status := wording.status(self.lead)) != "new" or len(
            self.audit.marts["audit_runs"]
        ) > 1:
            parts.append(status)
        others = [
            s["algorithm"]
            for s in self.audit.stories
            if s is not row and s["state"] == "open" and _plot(s) == _plot(row)
        ]
        if others and row["state"] == "open":
            parts.append(f"also seen with {wording.listed(others)}")
        return "; ".join(parts)

    def bars(self) -> list[Row]:
        """The lead group, everyone, and the largest other groups of its attribute."""
        cells = self._of_the_move("bias_disparity")
        attribute = (
            self._explained["group_attribute"] if self._explained else self.row["group_attribute"]
        )
        cells.sort(
            key=lambda c: (
                group_of(c) != group_of(self.row),
                c["group_attribute"] != "all",
                c["group_attribute"] != attribute,
                -c["user_count"],
            )
        )
        cells = cells[:_GROUPS_DRAWN]
        longest = max(
            (
                c[key]
                for c in cells
                for key in ("expected_preference_ratio", "output_preference_ratio")
            ),
            default=0,
        )
        return [{**cell, "longest": longest or 1} for cell in cells]

    @cached_property
    def _explained(self) -> Row | None:
        """The cell that shows the story's cause best."""
        found = (row for row in self.findings if row["category"] == self.row["category"])
        groups = {group_of(row): impact(row) for row in found}
        cells = [cell for cell in self._of_the_move("disparity_causes") if group_of(cell) in groups]
        if self.row["cause"] == "group":
            cells = [cell for cell in cells if cell["is_group_treated_differently"]]
        elif self.row["cause"] != "everyone":
            cells = [cell for cell in cells if cell["group_attribute"] != "all"]
        if self.row["cause"] in ("group", "unclear"):
            cells = [c for c in cells if (c["own_effect"] or 0) * c["share_change"] > 0] or cells
        return max(
            cells,
            key=lambda cell: (group_of(cell) == group_of(self.row), groups[group_of(cell)]),
            default=None,
        )

    def cause(self) -> str:
        if self.row["state"] == "open" and "new_items" in (self.lead["caveats"] or ""):
            return "That says nothing of bias, since many of the items may be too new to have been chosen."
        if not (self.row["cause"] and (cell := self._explained)):
            return ""
        category, people = wording.category(self.audit, cell), wording.people(cell)
        more = "more" if cell["share_change"] > 0 else "less"
        cause = self.row["cause"]
        if cause == "taste_mix" and abs(cell["everyone_part"]) > abs(cell["taste_mix_part"]):
            return f"Groups differ with their tastes: {people} get {more} {category}, but another group does not."
        if cause == "unclear" and (cell["own_effect"] or 0) * cell["share_change"] <= 0:
            return f"It is not clear: {people} get {more} {category}, but another group does not."
        explained = sorted({
            row["group_attribute"]
            for row in self._of_the_move("disparity_causes")
            if row["explained_by"] == cell["group_attribute"] and "+" not in row["group_attribute"]
        })  # fmt: skip
        also = explained and f" That also explains the difference by {wording.listed(explained)}."
        if cause == "group" and self.audit.is_of_lists(cell):
            return (
                f"It depends on the list: those with {wording.group(cell)} show {more} {category} "
                f"than other lists do, at the same taste for it.{also or ''}"
            )
        return {
            "everyone": f"The system shows {more} {category} across its users as a whole, and not only to one group.",
            "taste_mix": f"The system treats a taste, not a group: it shows {more} {category} "
            f"to anyone with the taste for it that {people} tend to have.",
            "group": f"The group is treated differently: {people} get {more} {category} "
            f"than other users with the same taste for it.{also or ''}",
            "unclear": f"It is not clear: {people} get {more} {category} than others who chose as much of it, "
            "but chance, or the noise in short histories, could explain that.",
        }[cause]  # fmt: skip

    def parts(self) -> str:
        if not (self.row["cause"] and (cell := self._explained)):
            return ""
        if self.row["cause"] in ("group", "unclear") and cell["own_effect"] is not None:
            others = "lists, shown to users" if self.audit.is_of_lists(cell) else "users"
            return (
                f"Its share moves {points(cell['share_change'])} points for {wording.people(cell)}, and "
                f"{points(cell['share_change'] - cell['own_effect'])} for other {others} with the same tastes."
            )
        text = ""
        if cell["group_attribute"] != "all":
            text = (
                f"Of the {points(cell['share_change'])} points that {wording.people(cell)} move, "
                f"{points(cell['everyone_part'])} are the average for all users, "
                f"{points(cell['taste_mix_part'])} come from their mix of tastes, "
                f"and {points(cell['group_part'])} from the group itself. "
            )
        if cell["popularity_part"] is None:
            return f"{text}Many listed items may be newer than the history, so popularity cannot be judged."
        if self._is_by_popularity:
            moved = points(cell["popularity_part"])
            return f"{text}Seen another way, how popular the listed items are would alone move it {moved} points."
        return f"{text}Popularity does not explain it."

    @property
    def _is_by_popularity(self) -> bool:
        cell = self._explained
        return bool(
            cell
            and cell["share_change"]
            and (cell["popularity_part"] or 0) / cell["share_change"] >= 0.5
        )

    def items(self) -> list[Row]:
        return [row for row in self._of_the_lead("contributing_items") if row["rank"] <= 3]

    def next_step(self) -> tuple[str, str]:
        """What to do, and the settings for it."""
        algorithm, cause, settings = self.row["algorithm"], self.row["cause"], self.audit.settings
        cell = self._explained if self.row["cause"] else self.lead
        if self.row["state"] != "open" or not cell:
            return "", ""
        if self.lead["caveats"]:
            return (
                "Clear the caveat on this story first: it may come from the data, and not from the system.",
                "",
            )
        if algorithm in settings["rerankers"]:
            return (
                "This is a re-ranker already. Raise its strength or its candidates, "
                "or use the group method with this attribute.",
                "",
            )
        return advice.next_step(self.audit, cell, cause, self._is_by_popularity)

    def repairs(self) -> list[str]:
        """What each re-ranker of this algorithm did to the story, and what it cost."""
        texts, cell = [], {key: self.row[key] for key in CELL}
        for repair, entry in self.audit.settings["rerankers"].items():
            after = (
                self.audit.rows("bias_disparity", **{**cell, "algorithm": repair})
                if entry["base"] == cell["algorithm"]
                else []
            )
            costs = after and self.audit.rows(
                "mitigation_tradeoffs",
                cell["experiment"],
                algorithm=repair,
                strength=entry["strength"],
                group_attribute="all",
            )
            for cost in costs:
                _, worst = advice.worst_served(self.audit, cell["experiment"], repair)
                loss = cost["ndcg_loss_share"]
                accuracy = (
                    ""
                    if loss is None
                    else f", and {'costs' if loss > 0 else 'adds'} {share(abs(loss))} of accuracy (nDCG)"
                )
                excess = after[0]["excess_disparity"]
                reached = (
                    f"the share to {share(after[0]['output_preference_ratio'])}"
                    if excess is None
                    else f"the excess to {wording.change(excess)}"
                )
                texts.append(
                    f"Measured: {name(repair)} brings {reached}. "
                    f"It changes {share(cost['changed_share'])} of the slots{accuracy}.{worst}"
                )
        return texts

    def query(self) -> str:
        where = "\n  and ".join(f"{key} = {literal(self.row[key])}" for key in CELL)
        return (
            f"select * from bias_disparity\nwhere {where};\n"
            + "-- disparity_causes and contributing_items take the same filter.\n"
            * (self.yardstick == "history")
            + f"select * from findings where story_id = '{self.row['story_id']}';"
        )


def _moved(finding: Row) -> float:
    return (finding["output_preference_ratio"] or 0) - (finding["expected_preference_ratio"] or 0)


def _prominence(finding: Row) -> float:
    return (
        1.25
        if finding["group_attribute"] == "all"
        else 0.5
        if "(unknown)" in finding["user_group"]
        else 1
    )
