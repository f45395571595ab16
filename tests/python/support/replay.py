"""Runs the SQL that dbt compiled on other inputs, in a second instead of a whole build."""

import shutil
from graphlib import TopologicalSorter

import duckdb
import pyarrow as pa

from .builds import rows_of, write_csv

_GROUPS = ["gender", "age", ["gender", "age"]]
_EXPERIMENTS = {
    "full": {"groups": _GROUPS, "list_length": 3, "split": {"method": "kfold", "folds": 2}},
    "fractional": {
        "groups": ["gender"],
        "overlap": "fractional",
        "list_length": 20,
        "min_rating": 3,
    },
    "pair": {
        "categories": ["a", "B"],
        "overlap": "exclude",
        "min_interactions": 2,
        "groups": ["age"],
    },
    "ten": {"groups": _GROUPS},
    "week": {"exclude_categories": ["C"], "window": {"served_days": 2, "history_days": 5}},
}
REPLAY_VARS = {
    "audit_publish_user_level": True,
    "audit_experiments": {
        name: {"split": {"method": "kfold", "folds": 3}, **options}
        for name, options in _EXPERIMENTS.items()
    },
}


def write_replay_inputs(folder):
    tables = {
        "interactions": (
            ["user_id", "item_id", "rating", "occurred_at"],
            [["u", i, 5, "2026-01-05"] for i in "abc"],
        ),
        "users": (["user_id", "gender", "age"], [["u", "F", "old"]]),
        "items": (["item_id", "category"], [[item, item.upper()] for item in "abc"]),
        "served_lists": (
            ["user_id", "item_id", "rank", "served_at"],
            [["u", "a", 1, "2026-01-10"]],
        ),
    }
    return {
        name: {"path": write_csv(folder / f"{name}.csv", *table)} for name, table in tables.items()
    }


class Replay:
    def __init__(self, build, folder):
        self.connection = duckdb.connect()
        self.connection.execute("set threads = 1; attach ':memory:' as warehouse")
        self.connection.execute(
            "create schema warehouse.main_bias_audit; use warehouse.main_bias_audit"
        )
        nodes = {
            k: n
            for k, n in build.manifest["nodes"].items()
            if n["resource_type"] in ("model", "seed")
        }
        order = TopologicalSorter({k: n["depends_on"].get("nodes", []) for k, n in nodes.items()})
        self.models = [nodes[key] for key in order.static_order()]
        self.original = {}
        with duckdb.connect(shutil.copy(build.output / "warehouse.duckdb", folder)) as built:
            for model in self.models:
                if (
                    model["name"].startswith(("input_audit", "audit_"))
                    or model.get("language") == "python"
                ):
                    self.original[model["name"]] = built.sql(
                        f"from {model['relation_name']}"
                    ).to_arrow_table()

    def run(self, until=None, only=None, **inputs):
        """Inputs are Arrow tables or lists of dicts. Those not given stay as they were built."""
        tables = dict(self.original)
        for name, rows in inputs.items():
            name = name if name in tables else f"input_audit__{name}"
            tables[name] = (
                pa.Table.from_pylist(rows, tables[name].schema) if isinstance(rows, list) else rows
            )
        needed = self._ancestors(until) if until else {model["name"] for model in self.models}
        for model in (model for model in self.models if model["name"] in needed):
            name = model["name"]
            if name in tables:
                self.connection.register("given", tables[name])
                self.connection.execute(
                    f"create or replace table {name} as from {self._empty(name)} union all by name from given"
                )
            else:
                self.connection.execute(
                    f"create or replace table {name} as {model['compiled_code']}"
                )
            if only and name in (
                "input_audit__experiments",
                "input_audit__named_categories",
            ):
                self.connection.execute(f"delete from {name} where experiment not in ?", [only])
        return self

    def _empty(self, name):
        self.connection.register("no_rows", self.original[name].slice(0, 0))
        return "no_rows"

    def _ancestors(self, name):
        needed = {name}
        for model in reversed(self.models):
            if model["name"] in needed:
                needed |= {key.split(".")[-1] for key in model["depends_on"].get("nodes", [])}
        return needed

    def rows(self, sql):
        return rows_of(self.connection, sql)

    def values(self, sql):
        return self.connection.execute(sql).fetchall()

    def first_error(self):
        for gate in (
            "stg_audit__errors",
            "stg_audit__served_errors",
            "int_audit__cohort_errors",
            "int_audit__list_errors",
        ):
            if rows := self.values(f"select message from {gate} order by priority, message"):
                return rows[0][0]
        return None
