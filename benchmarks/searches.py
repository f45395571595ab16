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

_COLUMNS = {"surface": 3, "device": 2, "market": 8}
# Empties the views that are searched, so that the same audit runs without them.
_UNSEARCHED = """from bias_audit.inprocess.warehouse import Warehouse
execute, skipped = Warehouse._execute, ("side_labels", "side_attributes", "searched_groups", "searched_views")
Warehouse._execute = lambda self, sql: execute(self, sql + " limit 0" * sql.split()[4].endswith(skipped))
"""


def small(options: Namespace) -> None:
    for users, list_count in ((1_200, 1), (6_000, 1), (1_200, 10)):
        _compare(options, Demo(users, 3_000, seed=0, categories=20, median_history=93), list_count)


def large(options: Namespace) -> None:
    _compare(options, replace(TEN_MILLION, users=1_000_000), 1)


def _compare(options: Namespace, demo: Demo, list_count: int) -> None:
    plain, labelled = (_variables(generate(demo), list_count, own) for own in ({}, _COLUMNS))
    run = partial(call, then="print(result)", BIAS_AUDIT_MEMORY="8GB")
    print(f"{demo.users:,} users with {list_count} lists each, over 30 days")
    side_by_side(
        options,
        {
            "unsearched": partial(run, plain, first=_UNSEARCHED),
            "days, three columns and three pairs": partial(run, labelled),
        },
    )


def _variables(folder: Path, list_count: int, columns: dict[str, int]) -> dict[str, Any]:
    variables, path = audit_variables(folder), folder / f"lists_{len(columns)}.parquet"
    labels = [
        f"hash(user_id, visit, '{name}') % {size} as {name}" for name, size in columns.items()
    ]
    duckdb.connect().sql(
        f"""select user_id, item_id, rank,
            date '2026-03-01' + (hash(user_id, visit) % 30)::int + to_seconds(visit) as served_at,
            {", ".join(labels)}
        from '{folder}/synthetic_lists.parquet', range({list_count}) as visits(visit)"""
    ).write_parquet(str(path))
    variables["audit_inputs"]["served_lists"] = {"path": str(path)}
    return variables
