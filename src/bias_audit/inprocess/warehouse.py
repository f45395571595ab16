"""Builds a model when it is first asked for, and the models that it refers to before it."""

import runpy
import uuid
from collections import namedtuple
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NoReturn

import duckdb

from .. import layout
from ..database import interruptibly
from ..errors import AuditError
from ..sql_text import identifier, literal
from ..terms import MACROS
from ..workspace import Call, current_call
from .project import Project
from .ruled_out import RULES, recorded_columns
from .templates import Templates


@dataclass(frozen=True)
class Relation:
    identifier: str
    database = "memory"
    schema = "main"
    is_cte = False

    def render(self) -> str:
        return self.identifier

    __str__ = render

    def replace_path(self, identifier: str) -> "Relation":
        return replace(self, identifier=identifier)


class Warehouse:
    def __init__(
        self,
        connection: duckdb.DuckDBPyConnection,
        variables: dict[str, Any],
        engine: str = "duckdb",
    ) -> None:
        self.connection, self.project = connection, Project(layout.PROJECT_FOLDER)
        self.built: set[str] = set()
        self.rules = RULES
        self._building: list[dict[str, Any]] = []
        variables = {"audit_standalone": True, **variables}
        stated = SimpleNamespace(to_dict=dict)
        self.templates = Templates(
            self.project.macros,
            var=variables.get,
            ref=self._ref,
            source=_needs_dbt,
            config=lambda **options: self._building[-1].update(options) or "",
            run_query=self._run_query,
            load_relation=lambda relation: relation if str(relation) in self.built else None,
            execute=True,
            project_name="bias_audit",
            target=SimpleNamespace(type=engine),
            flags=SimpleNamespace(WHICH="build", EMPTY=False),
            adapter=SimpleNamespace(config=SimpleNamespace(vars=stated, cli_vars=variables)),
            invocation_id=str(uuid.uuid4()),
            run_started_at=datetime.now(UTC),
            this=Relation("model"),  # Models use it only to name their neighbours.
        )
        terms = (current_call.get() or Call()).terms
        self.templates.update(
            {name: getattr(terms, name) for name in MACROS if hasattr(terms, name)}
        )
        self.use_settings(self.templates["audit_settings"]())

    def use_settings(self, settings: dict[str, Any]) -> None:
        """They cannot change in mid-run, so they are checked once and not by every model."""
        self.settings = settings
        self.templates["audit_settings"] = lambda: settings

    def table(self, name: str) -> duckdb.DuckDBPyRelation:
        self.build(name)
        return self.connection.table(name)

    def column_types(self, name: str) -> dict[str, str]:
        """Those of a public table, by its contract."""
        return {
            column["name"]: self.templates.render(column["data_type"])
            for column in self.project.properties(name)["columns"]
        }

    def no_rows(self, name: str) -> str:
        nulls = (
            f"null::{kind} as {identifier(own)}" for own, kind in self.column_types(name).items()
        )
        return f"select {', '.join(nulls)} limit 0"

    def build(self, name: str) -> None:
        if name in self.built:
            return
        if name in self.rules and self.rules[name](self.settings, self.templates):
            self.connection.execute(f"create or replace table {name} ({recorded_columns()[name]})")
            self.built.add(name)
            return
        path = self.project.files[name]
        config: dict[str, Any] = {}
        self._building.append(config)
        try:
            {".sql": self._build_sql, ".py": self._build_python, ".csv": self._build_seed}[
                path.suffix
            ](path, config)
            self._run_hook(config.get("post_hook"), name)
        finally:
            self._building.pop()
        self.built.add(name)

    def _run_hook(self, hook: str | None, name: str) -> None:
        if hook and (sql := self.templates.render(hook.replace("(this)", f"({name!r})")).strip()):
            self.connection.execute(sql)

    def _build_sql(self, path: Path, config: dict[str, Any]) -> None:
        sql = self.templates.render(path.read_text(encoding="utf-8"))
        if layout.is_public(path.stem):  # dbt puts a mart's columns in its contract's order.
            properties = self.project.properties(path.stem)
            if "contract" in properties["config"]:
                columns = ", ".join(identifier(column["name"]) for column in properties["columns"])
                sql = f"select {columns} from (\n{sql}\n)"
        kind = "view" if config.get("materialized") == "view" else "table"
        self._run_hook(config.get("pre_hook"), path.stem)
        self._execute(f"create or replace {kind} {path.stem} as\n{sql}")

    def _execute(self, sql: str) -> None:
        interruptibly(self.connection, lambda: self.connection.execute(sql))

    def _build_python(self, path: Path, config: dict[str, Any]) -> None:
        dbt = SimpleNamespace(this=Relation(path.stem), ref=lambda _, name: self.table(name))
        rows = runpy.run_path(str(path))["model"](dbt, self.connection)
        rows.create(path.stem)
        config["post_hook"] = self.project.properties(path.stem)["config"]["post_hook"]

    def _build_seed(self, path: Path, config: dict[str, Any]) -> None:
        types = self.project.properties(path.stem)["config"]["column_types"]
        self.connection.execute(
            f"create or replace table {path.stem} as from read_csv({literal(path)}, types = {types})"
        )

    def _ref(self, *names: str) -> Relation:
        if names[0] != "bias_audit" or names[-1] not in self.project.files:
            _needs_dbt(*names)
        self.build(names[-1])
        return Relation(names[-1])

    def _run_query(self, sql: str) -> list[Any]:
        result = self.connection.execute(sql)
        row = namedtuple("row", [column[0] for column in result.description], rename=True)  # type: ignore[misc]
        return [row(*values) for values in result.fetchall()]


def _needs_dbt(*names: str) -> NoReturn:
    raise AuditError(
        f"{'.'.join(names)} is a dbt `ref` or `source`, which only `dbt build` can read. Pass its rows or a path."
    )
