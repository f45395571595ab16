"""What it adds to an audit if the lists have days and columns to search."""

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


def small(options: Namespace) -> None:
    for users, list_count in ((1_200, 1), (6_000, 1), (1_200, 10)):
        _compare(options, Demo(users, 3_000, seed=0, categories=20, median_history=93), list_count)


def large(options: Namespace) -> None:
    _compare(options, replace(TEN_MILLION, users=1_000_000), 1)


def _compare(options: Namespace, demo: Demo, list_count: int) -> None:
    plain, labelled = (_variables(generate(demo), list_count, own) for own in ({}, _COLUMNS))
    run = partial(call, then="print(result)", BIAS_AUDIT_MEMORY="8GB")
    print(f"{demo.users:,} users with {list_count} lists each")
    side_by_side(
        options,
        {
            "one day, and no other column": partial(run, plain),
            "30 days and three columns": partial(run, labelled),
        },
    )


def _variables(folder: Path, list_count: int, columns: dict[str, int]) -> dict[str, Any]:
    variables, path = audit_variables(folder), folder / f"lists_{len(columns)}.parquet"
    labels = [
        f"hash(user_id, visit, '{name}') % {size} as {name}" for name, size in columns.items()
    ]
    duckdb.connect().sql(
        f"""select user_id, item_id, rank,
            date '2026-03-01' + (hash(user_id, visit) % {30 if columns else 1})::int + to_seconds(visit) as served_at,
            {", ".join(labels)}
        from '{folder}/synthetic_lists.parquet', range({list_count}) as visits(visit)"""
    ).write_parquet(str(path))
    variables["audit_inputs"]["served_lists"] = {"path": str(path)}
    return variables
