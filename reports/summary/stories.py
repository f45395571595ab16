"""Tells each story: what happens to whom, why, which items drive it, and what to do."""

from dataclasses import dataclass
from functools import cached_property

from ...sql_text import literal
from ..read.data import (
    CELL,
    Audit,
    Row,
    cell_of,
    distinct,
    group_of,
    impact,
    is_measured,
    moved,
)
from ..text import wording
from ..text.wording import name, points, share
from . import advice, repairs

MOST_LEADING = 5
_MOST_CONSIDERED, _MOST_NAMED = 200, 30
_GROUPS_DRAWN = 5


def leading_stories(audit: Audit) -> list["Story"]:
    """The open stories that matter most. One that another algorithm has told already waits its turn."""
    rows = [
        row
        for row in audit.stories
        if row["state"] == "open" and not audit.is_beside_the_point(row)
    ]
    chosen: dict[tuple, Story] = {}
    largest = max((row["impact"] for row in rows), default=0)
    for row in rows[:_MOST_CONSIDERED]:
        is_slight = len(chosen) >= 3 and row["impact"] < largest / 4
        if len(chosen) < MOST_LEADING and not is_slight:
            chosen.setdefault(_plot(row), Story(audit, row))
    return list(chosen.values())


def _plot(story: Row) -> tuple:
    whose = group_of(story) if story["cause"] == "group" else None
    return story["experiment"], story["category"], story["direction"], whose


@dataclass
class Story:
    audit: Audit
    row: Row
    about: Row | None = None
    """One of its findings, to tell it by in place of its own subject."""

    @cached_property
    def findings(self) -> list[Row]:
        return [row for row in self.audit.findings if row["story_id"] == self.row["story_id"]]

    @cached_property
    def subject(self) -> Row:
        """The one finding that every sentence is about."""
        return self.about or next(row for row in self.findings if cell_of(row) == cell_of(self.row))

    @property
    def yardstick(self) -> str:
        return self.audit.yardstick(self.row["experiment"])

    def _of_the_move(self, table: str) -> list[Row]:
        return self.audit.rows(
            table, **{key: self.row[key] for key in ("experiment", "algorithm", "category")}
        )

    @cached_property
    def _of_the_group(self) -> list[Row]:
        """The subject's open findings in this experiment, under every algorithm."""
        keys = self.subject["experiment"], group_of(self.subject)
        rows = self.audit.open_findings() if self.row["state"] == "open" else []
        return [row for row in rows if (row["experiment"], group_of(row)) == keys]

    def other_side(self) -> str:
        """What moves the other way for the same users. Beside one's own, that is only all that is left."""
        audit, subject = self.audit, self.subject
        opposite = [
            row
            for row in self._of_the_group
            if row["algorithm"] == subject["algorithm"] and moved(row) * moved(subject) < 0
        ]
        if not opposite or audit.settings["experiments"][subject["experiment"]].get("own_column"):
            return ""
        row = max(opposite, key=lambda row: round(abs(moved(row)), 9))
        return (
            f"In return, {wording.category(audit, row)} is {wording.shown(row)} of what they are shown, "
            f"{wording.beside(audit, row)}."
        )

    def detail(self, with_cause: bool = False) -> str:
        subject, status = self.subject, wording.status(self.subject)
        others = [
            row["algorithm"]
            for row in self._of_the_group
            if row is not subject
            and row["category"] == subject["category"]
            and moved(row) * moved(subject) > 0
        ]
        texts = [
            wording.size(subject) if is_measured(subject) else "",
            self.cause() if with_cause else "",
            f"It moves the same way for them under {wording.listed(others)}." if others else "",
            self.other_side(),
            f"Status: {status}." * (status not in ("open", "open, fails the audit")),
        ]
        return " ".join(filter(None, texts))

    @cached_property
    def categories(self) -> list[str]:
        """Those that the page names for it."""
        return distinct([self.subject["category"], *(row["category"] for row in self.findings)])[
            :_MOST_NAMED
        ]

    def reach(self) -> str:
        if len(self.findings) < 2:
            return ""
        sides = {
            word: distinct(
                row["category"]
                for row in self.findings
                if row["category"] in self.categories and is_measured(row) and moved(row) * sign > 0
            )
            for word, sign in (("more", 1), ("less", -1))
        }
        parts = [f"{word} {wording.listed(own, _MOST_NAMED)}" for word, own in sides.items() if own]
        untold = len({row["category"] for row in self.findings} - {*sides["more"], *sides["less"]})
        parts += [wording.counted(untold, "other category", "other categories")] * bool(untold)
        groups = distinct(map(wording.group, self.findings))
        return (
            f"This story gathers {len(self.findings):,} findings, about {'; '.join(parts)}. "
            f"They are among {wording.listed(groups)}."
        )

    def bars(self) -> list[Row]:
        """Its subject, everyone, and the largest other groups of its attribute."""
        cells = self._of_the_move("bias_disparity")
        attribute = (self._explained or self.row)["group_attribute"]
        cells.sort(
            key=lambda c: (
                group_of(c) != group_of(self.subject),
                c["group_attribute"] != "all",
                c["group_attribute"] != attribute,
                -c["user_count"],
            )
        )
        cells = cells[:_GROUPS_DRAWN]
        shares = (c[f"{side}_preference_ratio"] for c in cells for side in ("expected", "output"))
        longest = max(shares, default=0) or 1
        return [{**cell, "longest": longest} for cell in cells]

    @cached_property
    def _explained(self) -> Row | None:
        """The cell that shows the story's cause best."""
        if not self.row["cause"]:
            return None
        found = (row for row in self.findings if row["category"] == self.row["category"])
        groups = {group_of(row): impact(row) for row in found}
        cells = [cell for cell in self._of_the_move("disparity_causes") if group_of(cell) in groups]
        cells = [cell for cell in cells if cell["group_part"] is not None]
        if self.row["cause"] != "everyone":
            cells = [cell for cell in cells if cell["group_attribute"] != "all"]
        if self.row["cause"] == "unclear":
            cells = [cell for cell in cells if _is_own_doing(cell)] or cells
        return max(
            cells,
            key=lambda cell: (group_of(cell) == group_of(self.row), groups[group_of(cell)]),
            default=None,
        )

    @property
    def _is_of_the_move(self) -> bool:
        return self.subject["category"] == self.row["category"]

    @cached_property
    def _causes(self) -> Row | None:
        is_known = self.row["cause"] and self._is_of_the_move
        cell = self.audit.cell(self.subject, "disparity_causes") if is_known else None
        return cell if cell and cell["group_part"] is not None else None  # Too few of the sample.

    def cause(self) -> str:
        caveats = self.subject["caveats"] or "" if self.row["state"] == "open" else ""
        if "new_items" in caveats:
            return "That says nothing of bias, since many of the items may be too new to have been chosen."
        if "heavy_users" in caveats:
            return "A few users with very many lists, such as bots, may be all there is to it."
        if "groups_from_history" in caveats:
            return "That may not be the system's doing, since these groups seem to be made from what users chose."
        if not (cell := self._causes):
            return ""
        category, cause = wording.category(self.audit, cell), self.row["cause"]
        more = "more" if cell["share_change"] > 0 else "less"
        if cause == "everyone":
            return f"The system shows {more} {category} across its users as a whole."
        if own := treated_differently(self.audit, cell):
            return own
        if cause == "group":
            return "Some group is treated differently, and the table disparity_causes says which."
        is_group = cell["group_attribute"] != "all"
        if cause == "taste_mix" and abs(cell["taste_mix_part"]) > abs(cell["everyone_part"]):
            return (
                f"The system treats a taste, not a group: it shows {more} {category} to anyone with the taste "
                "for it that they tend to have."
            )
        if cause == "taste_mix":
            return f"It goes with taste: groups that differ in their taste for {category} are affected differently."
        if is_group and _is_own_doing(cell):
            is_clear = (cell["group_part_ci_low"] or 0) * (cell["group_part_ci_high"] or 0) > 0
            doubt = (
                "The system may use the group, or may just know their tastes better than their histories show."
                if is_clear
                else "That gap could be chance."
            )
            return (
                f"The finding stands, but its cause is not settled. They get {more} {category} than others who chose "
                f"as much of it. {doubt}"
            )
        return (
            "The finding stands, but its cause is not settled: groups are not all affected alike."
        )

    def parts(self) -> str:
        if not (cell := self._causes):
            return ""
        sampled = f" The parts rest on a sample of {share(cell['sample_share'])} of these users."
        return self._parts(cell) + sampled * (cell["sample_share"] < 1)

    def _parts(self, cell: Row) -> str:
        if self.row["cause"] in ("group", "unclear") and cell["own_effect"] is not None:
            others = "lists, shown to users" if self.audit.is_of_lists(cell) else "users"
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
        if cell["is_by_popularity"]:
            alone = points(cell["popularity_part"])
            return f"{text}Seen another way, how popular the listed items are would alone move it {alone} points."
        return f"{text}Popularity explains under half of it."

    def items(self) -> list[Row]:
        rows = self.audit.rows("contributing_items", **{key: self.subject[key] for key in CELL})
        return [row for row in rows if row["rank"] <= 3]

    def next_step(self) -> str:
        if self.row["state"] != "open":
            return ""
        cell, step = self._explained, repairs.next_step(self.audit, self.subject)
        if self.audit.repair(self.row["experiment"], self.row["algorithm"]):
            return step
        if self.subject["caveats"]:
            caveats = self.subject["caveats"].replace("_", " ")
            first = f"Clear the caveat ({caveats}) first: this may come from the data, and not from the system."
            return f"{first} {step}".strip()
        look = advice.where_to_look(
            self.audit, cell or self.subject, self.row["cause"] if cell else None
        )
        return f"{look} {step}".strip()

    @cached_property
    def _repaired(self) -> dict[str, Row]:
        """The subject's cell under each re-ranker of this algorithm."""
        cells = {
            repair: self.audit.cell(self.subject, algorithm=repair)
            for repair, entry in self.audit.settings["rerankers"].items()
            if entry["base"] == self.row["algorithm"]
        }
        return {repair: cell for repair, cell in cells.items() if cell}

    def repairs(self) -> list[str]:
        """What each re-ranker of this algorithm did to the story, and what it cost."""
        audit, texts, experiment = self.audit, [], self.row["experiment"]
        for repair, after in self._repaired.items():
            if account := audit.repair(experiment, repair):
                texts.append(
                    f"Measured: {name(repair)} brings their {wording.category(audit, after)} to "
                    f"{wording.shown(after)}. {repairs.cost(audit, account)}"
                )
                continue
            strength = audit.settings["rerankers"][repair]["strength"]
            own = {"algorithm": repair, "strength": strength, "group_attribute": "all"}
            for cost in audit.rows("mitigation_tradeoffs", experiment, **own):
                loss, accuracy = cost["ndcg_loss_share"], ""
                if loss is not None:
                    accuracy = f", and {'costs' if loss > 0 else 'adds'} {share(abs(loss))} of accuracy (nDCG)"
                texts.append(
                    f"Measured: {name(repair)} brings their {wording.category(audit, after)} to "
                    f"{wording.shown(after)}. It changes {share(cost['changed_share'])} of the slots{accuracy}."
                    + advice.worst_served(audit, experiment, repair)[1]
                )
        return texts

    def id_to_accept(self) -> str:
        """For `accept --story`, where each night's news fails."""
        is_wanted = self.audit.caller == "project" and self.audit.policy["fail_on"] == "new"
        return f" (story {self.row['story_id']})" * is_wanted

    def query(self) -> str:
        where = "\n  and ".join(f"{key} = {literal(self.subject[key])}" for key in CELL)
        return (
            f"select * from bias_disparity\nwhere {where};\n"
            + "-- disparity_causes and contributing_items take the same filter.\n"
            * (self.yardstick == "history")
            + f"select * from findings where story_id = '{self.row['story_id']}';"
        )


def treated_differently(audit: Audit, causes: Row) -> str:
    """For a row of disparity_causes, if the group itself explains a part of its move."""
    if not (causes["is_group_treated_differently"] and _is_own_doing(causes)):
        return ""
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


def _is_own_doing(causes: Row) -> bool:
    return (causes["own_effect"] or 0) * causes["share_change"] > 0
