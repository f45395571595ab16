"""Tells each problem: what happens to whom, where and since when, and how it stands."""

from dataclasses import dataclass
from functools import cached_property

from ...database import rows_where
from ...sql_text import literal
from ..read.data import CELL, Audit, Row, cell_of, distinct, group_of, is_measured, moved
from ..text import wording
from ..text.wording import change, counted, marked, name
from .lines import Line

MOST_LEADING = 5
DUE_TO_SETTINGS = "That comes from a change of settings, and not of the data."
_MOST_CONSIDERED, _MOST_NAMED = 200, 30
_GROUPS_DRAWN = 5


def leading_stories(audit: Audit) -> list["Story"]:
    """The open problems that matter most. One that another algorithm has told already waits its turn."""
    chosen: dict[tuple, Story] = {}
    for row in audit.open_stories[:_MOST_CONSIDERED]:
        if len(chosen) < MOST_LEADING:
            plot = row["experiment"], row["category"], row["direction"], group_of(row)
            chosen.setdefault(plot, Story(audit, row))
    return list(chosen.values())


@dataclass
class Story:
    audit: Audit
    row: Row

    @property
    def yardstick(self) -> str:
        return self.audit.yardstick(self.row["experiment"])

    @property
    def anchor(self) -> str:
        return f"story-{self.row['story_id']}"

    @property
    def is_split(self) -> bool:
        return self.row["found_as"] == "hidden_split"

    @property
    def findings(self) -> list[Row]:
        return self.audit.findings_by_story[self.row["story_id"]]

    @cached_property
    def subject(self) -> Row | None:
        """The figures of its own slice and category, if this run has any."""
        own = (row for row in self.findings if cell_of(row) == cell_of(self.row))
        table = "hidden_splits" if self.is_split else "bias_disparity"
        row = next(own, None) or self.audit.cell(self.row, table)
        row = row and {"verdict": "inconclusive", "caveats": None, **row}
        return row if row and is_measured(row) else None

    @cached_property
    def _comparison(self) -> Row | None:
        is_worse = self.row["found_as"] == "regression"
        return self.audit.cell(self.row, "algorithm_comparisons") if is_worse else None

    def what(self, link: str = "for", names_everyone: bool = True) -> str:
        """Such as: too much “jazz” for users with plan “plus”, since 2026-03-09."""
        row, people = self.row, wording.people(self.audit, self.row)
        amount = "much" if row["direction"] == "up" else "little"
        first, last = row["first_day"], row["last_day"]
        when = f", since {first}" if first else ""
        if last:
            when = f", on {last}" if first == last else f", from {first} to {last}"
            when = when if first else f", until {last}"
        link = "in" if self.audit.is_of_lists(row) else link
        whom = f" {link} {people}" * (names_everyone or row["group_attribute"] != "all")
        return f"too {amount} {wording.category(self.audit, row)}{whom}{when}"

    def gist(self, system: str = "") -> str:
        """A clause that joins what, who, where and when."""
        verbs = {"pending": "seems to show", "resolved": "no longer shows"}
        verb = "showed" if self.row["last_day"] else verbs.get(self.row["state"], "shows")
        return f"{system or wording.system(self.audit, self.row)} {verb} {self.what('to')}"

    def in_short(self, with_size: bool = True) -> str:
        """For a list."""
        audit, row = self.audit, self.row
        under = f" under {wording.system(audit, row)}" * audit.has_several_systems
        excess = row["excess_within"]
        if excess is None:
            excess = self.subject and self.subject["excess_disparity"]
        size = "" if excess is None else f" ({change(excess)})"
        return self.what(names_everyone=False) + under + size * with_size

    def line(self, label: str = "") -> Line:
        """Its figures."""
        size = wording.size(self.subject) if self.subject else ""
        texts = [size, self._when(), self.standing(), self.id_to_accept()]
        text = self.row["headline"]
        if self._comparison:
            text = regression(self.audit, self._comparison)
        if self.subject and self.row["excess_within"] is not None:
            text = f"Over the whole log, {text[0].lower()}{text[1:]}"
        return Line(text, " ".join(filter(None, texts)), label, self.anchor)

    def _when(self) -> str:
        row = self.row
        step = None if self.is_split else self.audit.cell(row, "disparity_changes")
        if row["first_day"] and row["last_day"]:
            within, outside = change(row["excess_within"]), change(row["excess_outside"])
            return f"On those days it was {within}, and on the others {outside}."
        if step:
            day, before, after = step["first_day"], step["excess_before"], step["excess_after"]
            cause = step["coincides_with"] and f", when {name(step['coincides_with'])} changed"
            return f"On {day} it went from {change(before)} to {change(after)}{cause or ''}."
        if row["excess_within"] is None:
            return self._since_the_baseline_changed()
        within, outside = change(row["excess_within"]), change(row["excess_outside"])
        if row["last_day"]:
            return f"After {row['last_day']} it went from {within} to {outside}."
        return f"On {row['first_day']} it went from {outside} to {within}."

    def _since_the_baseline_changed(self) -> str:
        if self.row["found_as"] != "recent_change" or not self.row["is_worse_than_baseline"]:
            return ""
        baseline = marked(self.audit.settings["experiments"][self.row["experiment"]]["compare_to"])
        return f"That is worse than {baseline} has been since it changed within the log."

    def standing(self) -> str:
        """What earlier runs and acceptances have to say of it."""
        audit, row = self.audit, self.row
        if row["accepted_until"] and row["state"] != "resolved":
            is_in_date, holds = (
                row["accepted_until"] >= audit.run["run_at"],
                row["is_subject_accepted"],
            )
            state = wording.acceptance(
                row | {"is_accepted": holds, "has_outgrown_acceptance": is_in_date}
            )
            rest = " That does not cover all that follows from it." * (
                holds and not row["is_accepted"]
            )
            return f"{'It is' if holds else 'It' if is_in_date else 'Its'} {state}.{rest}"
        if not audit.has_history or row["state"] != "open":
            return ""
        own = self.subject or {}
        if own.get("is_due_to_settings"):
            return DUE_TO_SETTINGS
        if not row["new_count"]:
            return "An earlier run found it too."
        earlier = rows_where(audit.marts["audit_story_history"], story_id=row["story_id"])
        is_known = len(
            earlier.filter(f"state = 'open' and run_id != {literal(audit.run['run_id'])}")
        )
        is_new = own.get("status") == "new" or not (is_known or own.get("status"))
        return f"It is {'new' if is_new else 'worse'} since the last run."

    def id_to_accept(self) -> str:
        """For `accept --story`, where each night's news fails."""
        is_wanted = self.audit.caller == "project" and self.audit.policy["fail_on"] == "new"
        return f"(problem {self.row['story_id']})" * is_wanted

    def of_the_move(self, table: str) -> list[Row]:
        keys = {key: self.row[key] for key in ("experiment", "algorithm", "category")}
        return self.audit.rows(table, **keys)

    @cached_property
    def _others(self) -> list[Row]:
        """Its open findings in other categories."""
        return [
            row
            for row in self.findings
            if row["category"] != self.row["category"]
            and row["status"] != "resolved"
            and is_measured(row)
        ]

    @cached_property
    def categories(self) -> list[str]:
        """Those that the page names for it."""
        names = distinct([self.row["category"], *(row["category"] for row in self._others)])
        return names[:_MOST_NAMED]

    def reach(self) -> str:
        """Beside one's own, the other side is only all that is left."""
        if self.audit.settings["experiments"][self.row["experiment"]].get("own_column"):
            return ""
        sides = {
            word: distinct(
                row["category"]
                for row in self._others
                if row["category"] in self.categories and moved(row) * sign > 0
            )
            for word, sign in (("more", 1), ("less", -1))
        }
        parts = [f"{word} {wording.named(own, _MOST_NAMED)}" for word, own in sides.items() if own]
        untold = len({row["category"] for row in self._others} - {*self.categories})
        parts += [f"moves in {counted(untold, 'other category', 'other categories')}"] * bool(
            untold
        )
        return f"It also accounts for {'; '.join(parts)}." if parts else ""

    def bars(self) -> list[Row]:
        """Its subject, everyone, and the largest other groups of its attribute."""
        cells = self.of_the_move("bias_disparity")
        cells += [self.subject] if self.is_split and self.subject else []
        cells.sort(
            key=lambda c: (
                group_of(c) != group_of(self.row),
                c["group_attribute"] != "all",
                c["group_attribute"] != self.row["group_attribute"],
                -c["user_count"],
            )
        )
        cells = cells[:_GROUPS_DRAWN]
        shares = (c[f"{side}_preference_ratio"] for c in cells for side in ("expected", "output"))
        longest = max(shares, default=0) or 1
        return [{**cell, "longest": longest} for cell in cells]

    def items(self) -> list[Row]:
        rows = self.audit.rows("contributing_items", **{key: self.row[key] for key in CELL})
        return [row for row in rows if row["rank"] <= 3]

    def query(self) -> str:
        where = "\n  and ".join(f"{key} = {literal(self.row[key])}" for key in CELL)
        return (
            f"select * from {'hidden_splits' if self.is_split else 'bias_disparity'}\nwhere {where};\n"
            + "-- disparity_causes and contributing_items take the same filter.\n"
            * (self.yardstick == "history" and not self.is_split)
            + f"select * from findings where story_id = '{self.row['story_id']}';"
        )


def regression(audit: Audit, row: Row) -> str:
    """For a row of algorithm_comparisons."""
    now, before = (
        audit.cell(row, algorithm=row[key]) for key in ("algorithm", "baseline_algorithm")
    )
    system, baseline = wording.system(audit, row), marked(row["baseline_algorithm"])
    people, category = wording.people(audit, row), wording.category(audit, row)
    if not (now and before):  # One arm's users never met the category.
        return f"Under {system}, it is worse for {people} in {category} than under {baseline}."
    was, owed, shown = wording.shown(before), wording.expected(before), wording.shown(now)
    is_owed_alike = abs(before["expected_preference_ratio"] - now["expected_preference_ratio"]) <= (
        audit.policy["tolerance"] * now["expected_preference_ratio"]
    )
    return (
        f"For {people}, {category} is {was} of what {baseline} shows, {shown} of what {system} shows, "
        f"{wording.beside(audit, now)}."
    ) + f" For the users of {baseline}, {owed} is expected." * (not is_owed_alike)
