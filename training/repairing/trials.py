"""Audits one set of lists afresh, with the other inputs and the settings of an audit that is under way."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import duckdb
import pyarrow as pa

from ...database import rows_where, temporary_connection
from ...inprocess.warehouse import Warehouse
from ...reports.read.data import Row, fetch
from ...sql_text import literal, parquet_scan
from ...workspace import work_folder
from ..reranking.candidates import SLOT_COLUMNS
from ..step import Models

LIST_COLUMNS = SLOT_COLUMNS.append(pa.field("fold", pa.int32()))
_AS_THEY_ARE = [
    *(
        f"stg_audit__{own}"
        for own in ("files", "uses", "columns", "interactions", "items", "users")
    ),
    # The inputs have passed these already.
    "int_audit__input_errors",
    "int_audit__served_errors",
]


@dataclass(frozen=True)
class Trial:
    warehouse: Warehouse
    algorithm: str

    def relation(self, model: str) -> duckdb.DuckDBPyRelation:
        return rows_where(self.warehouse.table(model), algorithm=self.algorithm)

    def rows(self, model: str, condition: str) -> list[Row]:
        return fetch(self.relation(model).filter(condition))

    def query(self, macro: str, *arguments: Any, **tables: pa.Table) -> pa.Table:
        """One of those in macros/repair.sql, with the tables that it reads."""
        with _offering(self.warehouse.connection, tables):
            sql = self.warehouse.templates[macro](self.algorithm, *arguments)
            return self.warehouse.connection.sql(sql).to_arrow_table()


@contextmanager
def _offering(connection: duckdb.DuckDBPyConnection, tables: dict[str, pa.Table]) -> Iterator[None]:
    for name, rows in tables.items():
        connection.register(name, rows)
    yield
    for name in tables:
        connection.unregister(name)


def with_fold(lists: pa.Table, fold: int | None) -> pa.Table:
    folds = pa.repeat(pa.scalar(fold, pa.int32()), len(lists))
    return lists.append_column("fold", folds).cast(LIST_COLUMNS)


class Trials:
    """The lists go in as a served log, so every check sees them as it would once they are served."""

    def __init__(
        self,
        settings: dict[str, Any],
        experiment: str,
        name: str,
        models: Models,
        baseline_lists: pa.Table | None,
    ) -> None:
        self.name, self.base = name, settings["rerankers"][name]["base"]
        self.settings = _settings_alone(settings, experiment, baseline_lists is not None)
        self.models, self._baseline_lists = models, baseline_lists
        self.baseline = self.settings["experiments"][experiment].get("compare_to")
        self._folder, self._names = work_folder("trials"), list[str]()
        titles = ["stg_audit__matching", "audit_step_titles"] * settings["matches_titles"]
        for model in _AS_THEY_ARE + titles:
            self._copy(model, models(model))

        self._copy("stg_audit__accepted", self._acceptances(experiment))
        self._connections: list[duckdb.DuckDBPyConnection] = []

        # The log's own further columns stay with their items.
        log = models("stg_audit__served_lists")
        self._further = [own for own in log.columns if own.startswith(("other_", "is_typo"))]
        systems = ", ".join(literal(own.lower()) for own in (self.base, self.baseline or ""))
        is_kept = f"{bool(self._further)} and lower(coalesce(algorithm, 'served')) in ({systems})"
        self._copy("given_lists", log.filter(is_kept))
        self._copy("given_contexts", models("int_audit__contexts"))

    def _acceptances(self, experiment: str) -> duckdb.DuckDBPyRelation:
        """What is accepted of the base is accepted of its repair."""
        entries = self.models("stg_audit__accepted").filter(
            f"coalesce(lower(experiment) = lower({literal(experiment)}), true)"
        )
        own, base, baseline = (
            f"lower({literal(name or '')})" for name in (self.name, self.base, self.baseline)
        )
        renamed = entries.filter(f"lower(algorithm) = {base}").select(
            f"* replace ({literal(self.name)} as algorithm)"
        )
        return entries.filter(f"coalesce(lower(algorithm) in ({own}, {baseline}), true)").union(
            renamed
        )

    def close(self, but: Trial | None = None) -> None:
        """Python alone would free their memory and threads late."""
        for connection in self._connections:
            if not (but and connection is but.warehouse.connection):
                connection.close()

    def _copy(self, name: str, rows: duckdb.DuckDBPyRelation) -> None:
        rows.write_parquet(str(self._folder / f"{name}.parquet"))
        self._names.append(name)

    def audit(self, lists: pa.Table) -> Trial:
        self._connections.append(connection := temporary_connection())
        warehouse = Warehouse(connection, {})
        warehouse.use_settings(self.settings)
        for name in self._names:
            scan = f"from {parquet_scan([self._folder / f'{name}.parquet'])}"
            is_large = name in ("stg_audit__interactions", "given_lists")
            connection.execute(f"create {'view' if is_large else 'table'} {name} as {scan}")
        connection.execute(
            "create table stg_audit__served_lists as "
            "select * replace (user_id as user_ref, item_id as item_ref) from given_lists limit 0"
        )
        warehouse.built |= {*self._names, "stg_audit__served_lists"}
        for rows, name, source in [
            (lists, self.name, self.base),
            *([(self._baseline_lists, self.baseline, self.baseline)] if self.baseline else []),
        ]:
            select = warehouse.templates["as_staged_lists"](name, source, self._further)
            with _offering(connection, {"new_lists": rows}):
                connection.execute(f"insert into stg_audit__served_lists by name ({select})")
        warehouse.build("gate")
        return Trial(warehouse, self.name)


def _settings_alone(stated: dict[str, Any], experiment: str, is_gate: bool) -> dict[str, Any]:
    settings = copy.deepcopy(stated)
    own, policy = settings["experiments"][experiment], settings["policy"]
    own.pop("feedback", None)
    if policy["fail_on"] in ("none", "new"):  # They would pass anything, with no earlier run.
        policy["require_evidence"] = True
    policy["confirm_runs"] = 1
    if not is_gate:
        policy["fail_on"] = "any"
        own.pop("compare_to", None)
    log = settings["inputs"].setdefault("served_lists", {"path": "(trained)", "min_match_share": 0})
    log.pop("padding", None)
    return settings | {
        "experiments": {experiment: own},
        "algorithms": {},
        "rerankers": {},
        "has_default_algorithms": False,
        "has_comparisons": "compare_to" in own,
    }
