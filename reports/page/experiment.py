"""The blocks of one experiment, in reading order."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import chain
from typing import Any, ClassVar

from duckdb import DuckDBPyRelation

from ...sql_text import literal
from ..charts import excess_charts, paper_charts
from ..charts.drawing import Canvas
from ..charts.tradeoff_chart import tradeoff
from ..read.data import (
    BY_IMPACT,
    Audit,
    Row,
    cell_of,
    distinct,
    fetch,
    first,
    group_of,
    impact,
    labelled,
)
from ..summary import advice
from ..text import wording
from ..text.tables import table
from . import claims, listings, simulation, taste, trends
from .blocks import Block, Picture
from .listings import EXCESS_COLUMNS
from .section import Section, Selection

_EVERYONE = ("all", "all")
_PAGE_HEIGHT = 9.0
_MOST_LISTED, _MOST_BARS, _MOST_TRADEOFFS = 50, 20, 2
_MOST_CELLS, _MAP_GROUPS, _MAP_CATEGORIES = 5000, 12, 18


class Experiment(Section):
    FIGURES: ClassVar[dict[str, Callable[["Experiment"], Iterable[Block]]]] = {
        "heat_map": lambda self: [self._heat_map()],
        "intervals": lambda self: self.intervals(120 if any(vars(self.selection).values()) else 24),
        "taste_fit": lambda self: self._taste_fit(),
        "accuracy": lambda self: self._accuracy(),
        "tradeoff": lambda self: self._tradeoffs(),
        "output_ratios": lambda self: self._output_ratios(),
        "bias_disparity": lambda self: self._bias_disparities(),
        "extreme_users": lambda self: self._extremes(),
        "trend": lambda self: self._trend(),
        "drift": simulation.drift,
        "group_size": simulation.group_size,
    }

    def __init__(
        self, audit: Audit, name: str, slug: str, canvas: Canvas, selection: Selection | None = None
    ) -> None:
        super().__init__(audit, name, slug, canvas, selection)
        cells = audit.relation("bias_disparity", name)
        self.cell_count = len(cells)
        if self.is_on_page and self.cell_count > _MOST_CELLS:
            self.cells = self._cells_to_draw(cells)
        else:
            self.cells = self._rows("bias_disparity")
        self.cells.sort(key=impact, reverse=True)
        self.algorithms = list(self.selection.algorithms) or sorted(
            {cell["algorithm"] for cell in self.cells}
        )
        self.tolerance = audit.policy["tolerance"]
        self.yardstick, self.has_bounds = audit.yardstick(name), audit.has_bounds(name)

    def _cells_to_draw(self, cells: DuckDBPyRelation) -> list[Row]:
        """The largest, the pinned, and all that lie in the groups and categories of the heat map."""
        self.cells = first(cells, BY_IMPACT, _MOST_CELLS)
        categories = ", ".join(map(literal, self._largest(_category, _MAP_CATEGORIES)))
        groups = ", ".join(
            f"({literal(a)}, {literal(g)})" for a, g in self._largest(group_of, _MAP_GROUPS)
        )
        on_the_map = f"category in ({categories}) and (group_attribute, user_group) in ({groups})"
        further = fetch(cells.filter(on_the_map))
        for pin in self.audit.policy.get("pinned", []):
            further += fetch(labelled(cells, pin))
        return list({cell_of(cell): cell for cell in [*self.cells, *further]}.values())

    def _rows(self, table: str, **values: object) -> list[Row]:
        return self.selection.keep(self.audit.rows(table, self.name, **values))

    def drawn(self, kind: str) -> Iterable[Block]:
        return self.FIGURES[kind](self) if self.cells or kind == "group_size" else []

    def blocks(self) -> Iterator[Block]:
        audit, name = self.audit, self.name
        yield from simulation.group_size(self)
        if name in audit.swept_experiments():
            return
        yield from simulation.drift(self)
        yield from listings.comparisons(audit, name)
        yield from listings.repairs(audit, name)
        yield from listings.findings(audit, name)
        yield from listings.unjudged(audit, name)
        yield from self._trend()
        if self.cells:
            yield self._heat_map()
            yield from self.shown_if(False, self.intervals(24))
            yield from self._taste_fit()
            yield from listings.drift(audit, name)
            yield from listings.gaps(audit, name)
            yield from listings.causes(audit, name)
            yield from self._accuracy()
            yield from listings.accuracy_comparisons(audit, name)
            yield from self._tradeoffs()
            yield from listings.shortfalls(audit, name, self.cells)
            of_the_paper = chain(self._output_ratios(), self._bias_disparities(), self._extremes())
            yield from self.shown_if(audit.settings["preset"] == "paper", of_the_paper)
        yield from claims.block(audit, name)
        yield from listings.background(audit, name)

    def _largest(self, key: Callable[[Row], Hashable], limit: int) -> list[Any]:
        """The values of `key` under which most users' slots moved, in alphabetical order."""
        if stated := self.selection.groups if key is group_of else self.selection.categories:
            return list(stated)
        leading = [_EVERYONE] if key is group_of else []
        chosen = distinct([*leading, *map(key, self.cells)])[:limit]
        return sorted(chosen, key=lambda value: (value != _EVERYONE, value))

    def _within(self, groups: list[tuple], categories: list[str]) -> tuple[list[Row], str]:
        """Those cells, and a sentence on what was left out."""
        cells = [c for c in self.cells if group_of(c) in groups and c["category"] in categories]
        note = ""
        if len(cells) < len(self.cells):
            shown = wording.counted(len(categories), "category", "categories")
            note = f" Drawn for the {shown} and {wording.counted(len(groups), 'group')} that moved most."
        return cells, note

    def _heat_map(self) -> Block:
        groups, categories = (
            self._largest(group_of, _MAP_GROUPS),
            self._largest(_category, _MAP_CATEGORIES),
        )
        cells, note = self._within(groups, categories)
        across, height = excess_charts.heat_map_shape(len(groups), len(categories))
        per_figure = across * max(1, int(_PAGE_HEIGHT / (height + 0.6)))
        per_figure = per_figure if self.is_on_page else len(self.algorithms)
        # The page has only the first figure, so that gets the algorithms that move most.
        ranked = self.algorithms
        if len(ranked) > per_figure:
            told = [
                row["algorithm"] for row in self.audit.stories if row["experiment"] == self.name
            ]
            ranked = [
                own
                for own in distinct([*told, *(c["algorithm"] for c in self.cells)])
                if own in ranked
            ]

        def drawn(starts: range) -> Iterator[Picture]:
            for start in starts:
                algorithms = sorted(ranked[start : start + per_figure], key=self.algorithms.index)
                figure = (excess_charts.heat_map, cells, algorithms, groups, categories)
                alt = f"Heat map of excess disparity by group and category for {', '.join(algorithms)}."
                name = f"heat-map-{start // per_figure + 1}"
                yield self.picture(figure, name, "excess by group and category", alt)

        starts = range(0, len(ranked), per_figure)
        pictures = [*drawn(starts[:1]), *self.shown_if(False, drawn(starts[1:]))]
        if starts[1:]:
            note += f" It has {per_figure} of the {len(ranked):,} algorithms, and the table of every result has all."
        marked = f"measures beyond ±{wording.setting(self.tolerance)}, and is further from 0 than chance explains"
        if self.name in self.audit.drifting_experiments:
            marked = "measures outside its fair range, and is further from the drift than chance explains"
        if self.has_bounds:
            marked += ", or clearly misses a floor or a ceiling"
        return Block(
            "Where lists depart from "
            + ("tastes" if self.yardstick == "history" else wording.YARDSTICKS[self.yardstick]),
            f"Red is more than expected, and blue is less. A number marks an excess that {marked}. Not all of these "
            "are findings, which must be beyond doubt and large enough to matter. +20 is 20% more, ×20 is twenty times "
            "as much, and ∞ was not expected at all. A hatched square has too few users."
            + " Only a miss of a floor or a ceiling has a colour. A square with none may be met, or inconclusive."
            * self.has_bounds
            + note,
            table(
                "bias_disparity",
                self.cells[:_MOST_LISTED],
                f"{EXCESS_COLUMNS} q_value verdict",
                self.cell_count,
            ),
            pictures,
        )

    def intervals(self, count: int) -> Iterator[Block]:
        cells = [cell for cell in self.cells if cell["excess_ci_low"] is not None]
        title = "largest disparities" if cells[count:] else "disparities"
        cells = cells[:count]
        if cells:
            cells.sort(key=lambda cell: -round(cell["excess_disparity"], 9))
            least, most = (cells[end]["excess_disparity"] for end in (-1, 0))
            figure = (excess_charts.intervals, cells)
            alt = f"Excess disparities with intervals, from {wording.interval(least, most)}."
            yield Block(
                "How sure is each disparity?",
                f"The {wording.counted(len(cells), 'result')} in which most users' slots moved.",
                table("bias_disparity", cells, f"{EXCESS_COLUMNS} q_value verdict"),
                [self.picture(figure, "intervals", title, alt)],
            )

    def _taste_fit(self) -> Iterator[Block]:
        if self.yardstick == "history":
            yield from taste.fit(self, self.algorithms, self.cells)

    def _accuracy(self) -> Iterator[Block]:
        merged: dict[tuple, Row] = {}
        for source in ("scorecard", "taste_fit", "accuracy", "calibration", "exposure"):
            for row in self._rows(source):
                if source == "scorecard":
                    del row["ndcg"]  # Taken from accuracy, where its own user count guards it.
                merged.setdefault((group_of(row), row["algorithm"]), {}).update(row)
        rows = [merged[key] for key in sorted(merged, key=lambda key: (key[0] != _EVERYONE, key))]
        groups = self.selection.groups or [_EVERYONE]
        scored = [row for row in rows if group_of(row) in groups and row.get("ndcg") is not None]
        if self.selection.groups:
            scored = [
                {**row, "algorithm": f"{row['algorithm']} · {wording.group_name(*group_of(row))}"}
                for row in scored
            ]
        columns = "algorithm group mean_absolute_excess_disparity slope miscalibration"
        columns += " coverage_share gini long_tail_share popularity_lift"
        if self.yardstick != "history":
            columns = "algorithm group mean_absolute_excess_disparity coverage_share gini"
        pictures, text = [], "Nothing was held out, so accuracy is not measured."
        if scored:
            scored.sort(key=lambda row: -row["ndcg"])
            figure = (excess_charts.accuracy_against_disparity, scored)
            alt = f"Accuracy and disparity of each algorithm. {scored[0]['algorithm']} is most accurate."
            drawn = map(self.picture, [figure], ["accuracy"], ["accuracy against disparity"], [alt])
            pictures = self.shown_if(1 < len(scored) <= _MOST_BARS, drawn)
            text = (
                "Accuracy is nDCG on held-out items, with its 95% interval. The mean absolute excess says how far off "
                "the average category is. The table has each group and its exposure."
            )
            columns = columns.replace("group", "group ndcg ndcg_interval precision recall")
        source = "scorecard, accuracy, calibration and exposure"
        yield Block("Accuracy against disparity", text, table(source, rows, columns), pictures)

    def _tradeoffs(self) -> Iterator[Block]:
        sweeps = self._rows("mitigation_tradeoffs")
        for number, algorithm in enumerate(distinct(row["algorithm"] for row in sweeps), 1):
            rows = [row for row in sweeps if row["algorithm"] == algorithm]
            attribute = self.audit.settings["rerankers"][algorithm]["attribute"]
            by_size = sorted(
                rows,
                key=lambda r: (r["group_attribute"] not in ("all", attribute), -r["user_count"]),
            )
            worst, harm = advice.worst_served(self.audit, self.name, algorithm)
            leading = distinct([_EVERYONE, *map(group_of, [worst, *by_size] if worst else by_size)])
            groups = list(self.selection.groups) or leading[:5]
            cheapest = next((row["strength"] for row in rows if row["is_cheapest"]), None)
            text = "No strength that was tried clears every finding."
            if cheapest is not None:
                text = f"Strength {cheapest:g} is the cheapest tried that clears every finding."
            everyone = [row for row in rows if group_of(row) == _EVERYONE]
            text += wording.sweep_effects(sorted(everyone, key=lambda row: row["strength"]))
            text += harm + listings.unseen_users(self.audit, self.name, algorithm)
            figure = (tradeoff, rows, groups)
            title, alt = (
                f"the cost of {self.canvas.label(algorithm)}",
                f"Cost against disparity by strength. {text}",
            )
            columns = "strength group mean_absolute_excess_disparity slope miscalibration ndcg changed_share policy"
            if self.yardstick != "history":
                columns = columns.replace("slope miscalibration", "")
            yield Block(
                f"Repairing {wording.marked(rows[0]['base'])} with {wording.marked(algorithm)}",
                text,
                table("mitigation_tradeoffs", rows, columns),
                self.shown_if(
                    number <= _MOST_TRADEOFFS,
                    map(self.picture, [figure], [f"tradeoff-{number}"], [title], [alt]),
                ),
                is_in_contents=True,
            )

    def _facets(self) -> tuple[list[Row], str]:
        if self.yardstick != "history":
            return [], ""
        groups, categories = self._largest(group_of, 4), self._largest(_category, 3)
        cells, note = self._within(groups, categories)
        cells.sort(
            key=lambda cell: (
                groups.index(group_of(cell)),
                categories.index(cell["category"]),
                self.algorithms.index(cell["algorithm"]),
            )
        )
        return cells, note

    def _output_ratios(self) -> Iterator[Block]:
        cells, note = self._facets()
        if not cells:
            return
        alt = "Bars of each algorithm's output ratio, with the input ratio as a dashed line."
        yield Block(
            "The paper's view: output ratios",
            "Each bar is a category's share of the lists." + note,
            table(
                "bias_disparity",
                cells,
                "algorithm group category input_preference_ratio output_preference_ratio",
            ),
            [
                self.picture(
                    (paper_charts.output_ratios, cells),
                    "output-ratios",
                    "output ratio",
                    alt,
                )
            ],
        )

    def _bias_disparities(self) -> Iterator[Block]:
        cells, note = self._facets()
        if any(cell["ci_low"] is not None for cell in cells):
            figure = (paper_charts.bias_disparities, cells)
            alt = "Bars of each algorithm's bias disparity, by group and category."
            yield Block(
                "The paper's view: bias disparity",
                "The same bars as a change from the input ratio." + note,
                table(
                    "bias_disparity",
                    cells,
                    "algorithm group category bias_disparity interval mean_user_bias_disparity",
                ),
                [self.picture(figure, "bias-disparity", "bias disparity", alt)],
            )

    def _extremes(self) -> Iterator[Block]:
        rows = self._rows(
            "extreme_preferences", **({} if self.selection.groups else {"group_attribute": "all"})
        )
        if self.selection.groups:
            rows = [
                {**row, "algorithm": f"{row['algorithm']} · {wording.group_name(*group_of(row))}"}
                for row in rows
            ]
        categories = distinct(cell["category"] for cell in self.cells)
        place = {category: position for position, category in enumerate(categories)}
        rows = [row for row in rows if row["category"] in place]
        rows.sort(key=lambda row: (row["extreme"] != "only", place[row["category"]]))
        kinds = distinct((row["extreme"], row["category"]) for row in rows)
        kinds = [
            kind
            for extreme in ("only", "never")
            for kind in [k for k in kinds if k[0] == extreme][: len(self.selection.categories) or 3]
        ]
        if drawn := [row for row in rows if (row["extreme"], row["category"]) in kinds]:
            figure = (paper_charts.extreme_users, drawn)
            alt = "Bars of a category's share of the lists of users who never or only chose it."
            yield Block(
                "The paper's view: users with extreme tastes",
                "What users get who never chose a category, or chose nothing else.",
                table(
                    "extreme_preferences",
                    rows,
                    "algorithm extreme category user_count output_preference_ratio",
                ),
                [self.picture(figure, "extreme-users", "users with extreme tastes", alt)],
            )

    def _trend(self) -> Iterator[Block]:
        series, note = trends.series(
            self.audit, self.name, self.cells, any(vars(self.selection).values())
        )
        if series:
            figure = (excess_charts.trend, series, 0 if self.has_bounds else self.tolerance)
            alt = "Lines of excess disparity over the published runs, with intervals."
            rows = [row for line in series for row in reversed(line)]
            yield Block(
                "Trend",
                "The excess over past runs, with its interval."
                + " The grey band is the tolerance." * (not self.has_bounds)
                + note,
                table(
                    "audit_history",
                    rows,
                    "algorithm group category time excess_disparity excess_interval verdict",
                ),
                [self.picture(figure, "trend", "excess over time", alt)],
                is_in_contents=True,
            )


def _category(cell: Row) -> str:
    return cell["category"]
