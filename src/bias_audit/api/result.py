"""What an audit found."""

import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import duckdb

from ..database import interruptibly, set_aside
from ..errors import AuditError
from ..files import local_path, replacing
from ..publishing.repairs import as_text, can_replace, repair_document
from ..reports.read.data import Audit
from ..reports.read.metrics import metrics
from ..reports.summary import formats
from ..reports.summary.summary import Summary
from ..terms import Caller
from .repairing import Repairer
from .tables import Tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

# A PIVOT is a MULTI, or in DuckDB 1 several statements with no text. The transaction stops those that write.
_READING_STATEMENTS = {duckdb.StatementType.SELECT, duckdb.StatementType.MULTI}


class Result:
    """An audit's tables, each as a pandas DataFrame of its own. Tables are computed when first used."""

    findings: "DataFrame"
    """What needs attention: one row per algorithm, group and category that is clearly off."""
    bias_disparity: "DataFrame"
    """Whether each group gets what it chose, with intervals and a verdict."""
    taste_fit: "DataFrame"
    """Whether each person gets their own taste, and not only the group's."""
    taste_drift: "DataFrame"
    """How far people's own latest choices move from their earlier ones."""
    reference_points: "DataFrame"
    """For scale: what people's own choices, and the most popular items, would score."""
    checks: "DataFrame"
    """What needs attention besides findings, and whether it fails the gate."""
    stories: "DataFrame"
    """The problems, each with its category, slice, days and cause."""
    disparity_causes: "DataFrame"
    """Each disparity, split into what happens to everyone, to a taste, and to the group."""
    hidden_splits: "DataFrame"
    """Where: the slices that nobody named, and that would be findings."""
    disparity_changes: "DataFrame"
    """Since when: the cells that stepped, with the day."""
    disparity_by_day: "DataFrame"
    """Each excess on each day of the lists."""
    caveats: "DataFrame"
    """Habits of the data that could turn a verdict."""
    second_readings: "DataFrame"
    """Each excess as it would be without low ratings, on recent history, and so on."""
    group_evidence: "DataFrame"
    """Who and what was judged, what is ruled out, and how many users would do."""
    algorithm_comparisons: "DataFrame"
    """Whether each algorithm is better or worse than `compare_to`."""
    disparity_gaps: "DataFrame"
    """Whether a group is treated differently from everyone else."""
    contributing_items: "DataFrame"
    """The items that drive each disparity."""
    accuracy: "DataFrame"
    """nDCG, precision and recall on held-out items."""
    exposure: "DataFrame"
    """How much of the catalogue is shown, and how evenly."""
    recommendations: "DataFrame"
    """Every audited list, re-ranked ones included."""
    input_problems: "DataFrame"
    """What was dropped, merged or assumed."""
    repairs: "DataFrame"
    """Whether a repair passes, and what each group pays for it."""

    def __init__(
        self, tables: Tables, caller: Caller = "project", repairer: Repairer | None = None
    ) -> None:
        """Internal: use `audit()` or `open()`."""
        self._tables, self._caller, self._repairer = tables, caller, repairer

    @property
    def tables(self) -> list[str]:
        """The names of all its tables. Each is an attribute, and can be queried."""
        return list(self._tables.names)

    @property
    def passed(self) -> bool:
        """Whether the audit is within its policy."""
        with self._tables.in_use():
            return self._tables.marts.is_passed()

    def __bool__(self) -> bool:
        """As `passed`, so that `assert result` is a gate."""
        return self.passed

    def metrics(self) -> dict[str, float]:
        """A few numbers under stable keys, for MLflow and its like. What could not be measured is left out."""
        with self._tables.in_use():
            return metrics(self._audit())

    def query(self, sql: str) -> "DataFrame":
        """Run a DuckDB query on the tables."""
        connection = self._tables.connection
        with self._tables.in_use():
            for name in set(re.findall(r"\w+", sql.lower())) & set(self.tables):
                self._tables.relation(name)
            try:
                parts = connection.extract_statements(sql)
                kinds = {part.type for part in parts if part.query or part is parts[-1]}
                if not kinds or kinds - _READING_STATEMENTS:
                    raise AuditError("A result is read-only. Use a query that selects.")
                try:
                    return interruptibly(connection, lambda: _read_only(connection, sql))
                finally:
                    with suppress(duckdb.TransactionException):  # It may not have begun.
                        connection.rollback()
            except (duckdb.Error, AttributeError) as error:
                raise AuditError(f"{error}\nThe tables are: {', '.join(self.tables)}.") from None

    def to_markdown(self) -> str:
        """The whole summary, as a build's summary.md has it."""
        with self._tables.in_use():
            return formats.as_markdown(Summary.of(self._audit()))

    def to_brief(self) -> str:
        """For chat: at most 120 words of Markdown, and no code, as a build's brief.md has it."""
        with self._tables.in_use():
            return formats.as_brief(Summary.of(self._audit()))

    def to_dict(self) -> dict[str, Any]:
        """The outcome, its sentences and its rows, as a build's findings.json has them."""
        with self._tables.in_use():
            return json.loads(formats.as_json(Summary.of(self._audit())))

    def save_report(self, path: str | os.PathLike[str]) -> None:
        """Write the report: one HTML file that needs no network."""
        from ..reports.page.page import render_page  # Slow to import.

        with self._tables.in_use():
            page = render_page(Summary.of(self._audit()), figure_folder=None)
        _write(path, page, "report")

    def figure(
        self,
        kind: str = "heat_map",
        *,
        experiment: str | None = None,
        algorithms: Any = None,
        groups: Any = None,
        categories: Any = None,
    ) -> "Figure":
        """One of the report's figures, to restyle or save. PDF and SVG keep its text as text.

        Args:
            kind: heat_map, intervals, taste_fit, accuracy, tradeoff, output_ratios,
                bias_disparity, extreme_users, trend, drift or group_size.
            experiment: Needed if the audit has several.
            algorithms: Which to draw, in this order. By default, all.
            groups: Attributes, values such as "F", or `{attribute: values}`; "all" is everyone.
            categories: Which to draw. By default, groups and categories are those that moved most.
        """
        from ..reports.page.figures import draw  # Slow to import.

        with self._tables.in_use():
            return draw(self._audit(), kind, experiment, algorithms, groups, categories)

    def repair(
        self,
        algorithm: str | None = None,
        *,
        experiment: str | None = None,
        may_use: Sequence[str] | None = None,
    ) -> "Result":
        """Re-rank the candidates so that they pass, and return the audit of those lists alone.

        They are named `<algorithm>_repaired`. Each user's list comes from a fit that did not see that user.

        Args:
            algorithm: Needed if the audit has several.
            experiment: Needed if the audit has several.
            may_use: The only attributes that it may serve by; `[]` for none. By default, any in `groups`.

        Raises:
            AuditError: If the lists have no spare candidates, or the data has a flaw that a repair would hide.
        """
        if self._repairer is None:
            raise AuditError(
                "A result that was opened, pickled or repaired has no candidates. Call repair() on what audit() "
                "returns or, in a project, add a re-ranker with `method: auto`."
            )
        with self._tables.in_use():
            set_aside(self._tables.connection)
            tables = self._repairer.repair(self._audit(), algorithm, experiment, may_use)
        return Result(tables, self._caller)

    def save_repair(
        self, algorithm: str, path: str | os.PathLike[str], experiment: str | None = None
    ) -> None:
        """Write a repair, or a group re-ranker's offsets, as the JSON file that `Repair.load()` reads."""
        with self._tables.in_use():
            document = repair_document(self._audit(), algorithm, experiment)
        text, file = as_text(document), local_path(path)
        is_in_the_way = (
            document["format_version"] > 1 and not can_replace(document) and file.is_file()
        )
        if is_in_the_way and file.read_bytes() != text.encode():
            raise AuditError(
                f"{path} exists, and this repair changes nothing or starts from the logged order, so it cannot "
                "replace one that is in use. Keep that file, and name another if you need this one."
            )
        _write(path, text, "repair")

    def _audit(self) -> Audit:
        return Audit.read(self._tables.marts, self._caller)

    def __getattr__(self, name: str) -> "DataFrame":
        if name.startswith("_") or name not in self.tables:
            raise AttributeError(f"The result has no table {name!r}. See its `tables`.")
        with self._tables.in_use():
            orders = {
                "findings": "impact desc nulls last, 1, 2, 3, 4, 5",
                "stories": "rank",
                "hidden_splits": "experiment, rank",
            }
            rows = self._tables.relation(name).order(orders.get(name, "all"))
            # Ctrl-C while DuckDB imports pandas would make it say that pandas is not installed.
            return interruptibly(self._tables.connection, rows.df)

    def __reduce__(self) -> tuple[Any, ...]:
        return Result, (self._tables, self._caller)

    def __dir__(self) -> list[Any]:
        return [*super().__dir__(), *self.tables]

    def __repr__(self) -> str:
        with self._tables.in_use():
            return formats.plain_text(self._audit())

    def _repr_html_(self) -> str:
        from ..reports.page.page import render_summary

        with self._tables.in_use():
            return render_summary(self._audit())


def _read_only(connection: duckdb.DuckDBPyConnection, sql: str) -> "DataFrame":
    connection.execute("begin transaction read only")
    return connection.sql(sql).df()


def _write(path: str | os.PathLike[str], text: str, what: str) -> None:
    try:
        with replacing(local_path(path)) as partial:
            partial.write_text(text, encoding="utf-8")
    except OSError as error:
        raise AuditError(
            f"Cannot write the {what} to {path}: {error.strerror}. Check its folder."
        ) from None
