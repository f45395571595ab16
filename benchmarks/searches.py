"""What the days and the hidden splits add to an audit."""

from argparse import Namespace
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
from bias_audit.ingest.demo import Demo
from harness import call, side_by_side
from scale import TEN_MILLION, audit_variables, generate

# Stands in for the views that are searched, so that the same audit runs without them.
_UNSEARCHED = """from bias_audit.inprocess.warehouse import Warehouse
execute, skipped = Warehouse._execute, ("side_labels", "side_attributes", "searched_groups", "searched_views")
Warehouse._execute = lambda self, sql: execute(self, sql + " limit 0" * sql.split()[4].endswith(skipped))
"""


def small(options: Namespace) -> None:
    for users in (1_200, 6_000):
        _compare(options, Demo(users, 3_000, seed=0, categories=20, median_history=93))


def large(options: Namespace) -> None:
    _compare(options, replace(TEN_MILLION, users=1_000_000))


def _compare(options: Namespace, demo: Demo) -> None:
    run = partial(call, _with_columns(generate(demo)), "print(result)", BIAS_AUDIT_MEMORY="8GB")
    print(f"{demo.users:,} users, 30 days, three columns and three attributes")
    side_by_side(options, {"unsearched": partial(run, first=_UNSEARCHED), "searched": run})


def _with_columns(folder: Path) -> dict[str, Any]:
    variables, path = audit_variables(folder), folder / "labelled_lists.parquet"
    duckdb.connect().sql(
        f"""select *, date '2026-03-01' + (hash(user_id) % 30)::int as served_at,
            hash(user_id, 1) % 3 as surface, hash(user_id, 2) % 2 as device, hash(user_id, 3) % 8 as market
        from '{folder}/synthetic_lists.parquet'"""
    ).write_parquet(str(path))
    variables["audit_inputs"]["served_lists"] = {"path": str(path)}
    return variables
