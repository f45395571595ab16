"""Synthetic data at scale: served-list audits, and training."""

import shutil
import sys
from argparse import Namespace
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
from bias_audit.ingest.demo import Demo
from harness import (
    WORK,
    Measured,
    build,
    call,
    fresh_build,
    measure,
    median,
    query,
    side_by_side,
    slowest_models,
)

_BASELINES = Path(__file__).with_name("baselines.py")
TEN_MILLION = Demo(100_000, 50_000, seed=0, categories=20, median_history=93)


def beside_pandas(options: Namespace) -> None:
    folder = generate(TEN_MILLION)
    side_by_side(
        options,
        {
            "pandas": lambda: measure([sys.executable, _BASELINES, "pandas_ratios", folder]),
            "audit(), every table": lambda: call(audit_variables(folder)),
        },
    )


def beside_duckdb(options: Namespace) -> None:
    folder = generate(replace(TEN_MILLION, users=1_000_000))
    sampled = audit_variables(folder, sample={"users": 50_000})
    side_by_side(
        options,
        {
            "DuckDB": lambda: measure([sys.executable, _BASELINES, "duckdb_counts", folder]),
            "a sample, to the printed verdict": lambda: call(sampled, "print(result)"),
            "exact, to the printed verdict": lambda: call(audit_variables(folder), "print(result)"),
            "exact, by dbt build": lambda: _audit(folder, "5GB"),
        },
    )


def wide(options: Namespace) -> None:
    """A million users in 200 groups, with short histories. Only the items' categories differ."""
    folder = generate(Demo(1_000_000, 20_000, seed=0, categories=20, median_history=4))
    variables = {**audit_variables(folder), "audit_experiments": {"wide": {"groups": ["team"]}}}
    sql, seconds = duckdb.connect().sql, []
    sql("select n as user_id, n % 200 as team from range(1, 1000001) t(n)").write_parquet(
        str(WORK / "teams.parquet")
    )
    variables["audit_inputs"] |= {
        name: {"path": str(WORK / f"{file}.parquet")}
        for name, file in (("users", "teams"), ("items", "shelves"))
    }
    for count in (20, 2000):
        sql(
            f"select n as item_id, n % {count} as category from range(1, 20001) t(n)"
        ).write_parquet(str(WORK / "shelves.parquet"))
        seconds.append(
            median(options, f"{count} categories", lambda: fresh_build("wide", variables)).seconds
        )
        print(f"  {slowest_models('wide')}")
    print(f"2,000 categories take {seconds[1] / seconds[0]:.1f} times as long.")


def suppliers(options: Namespace) -> None:
    """A million users, in audits that differ only in the column of items that gives the categories."""
    folder = generate(Demo(1_000_000, 100_000, seed=0, categories=20, median_history=10))
    duckdb.connect().sql(
        "select n as item_id, n % 20 as shelf, (n - 1) // 2 as supplier from range(1, 100001) t(n)"
    ).write_parquet(str(WORK / "suppliers.parquet"))

    def run(against: str, column: str) -> Measured:
        variables = audit_variables(folder, groups=["gender"], against=against, category_by=column)
        variables["audit_inputs"]["items"] = {"path": str(WORK / "suppliers.parquet")}
        if against != "history":
            del variables["audit_inputs"]["interactions"]
        measured = fresh_build("suppliers", variables, BIAS_AUDIT_MEMORY="8GB")
        print(f"    {slowest_models('suppliers')}", flush=True)
        return measured

    for against in ("catalog", "history"):
        print(f"against: {against}")
        columns = {"20 categories": "shelf", "50,000 suppliers": "supplier"}
        side_by_side(options, {n: partial(run, against, own) for n, own in columns.items()})


def largest(options: Namespace) -> None:
    _audit(generate(replace(TEN_MILLION, users=20_000_000, median_history=4)), "9GB")


def training(options: Namespace) -> None:
    for users in (700, 7_000, 70_000):  # The first only warms numba's cache.
        folder = generate(Demo(users, 10_000, seed=0, categories=20, median_history=145))
        shutil.rmtree(WORK / "training", ignore_errors=True)
        run = build("training", {"audit_inputs": _inputs(folder)}, BIAS_AUDIT_MEMORY="4GB")
        [(count,)] = query("training", "select interaction_count from cohorts")
        print(f"{count:,} ratings, {users:,} users: {run}; {slowest_models('training', 2)}")
        with duckdb.connect(WORK / "training" / "warehouse.duckdb", read_only=True) as connection:
            ledger = "select algorithm, seconds from main_bias_audit.int_audit__training order by 1"
            print(
                "  " + ", ".join(f"{a} {s:.1f} s" for a, s in connection.execute(ledger).fetchall())
            )


def generate(demo: Demo) -> Path:
    folder = WORK / f"data_{demo.users}_{demo.items}"
    if not (folder / "synthetic_lists.parquet").exists():
        # In its own process, as a child starts with the peak memory of its parent.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(_write, demo, folder).result()
    return folder


def _write(demo: Demo, folder: Path) -> None:
    """A real log is not grouped by user, and most catalogues give an item several categories."""
    folder.mkdir(exist_ok=True)
    paths = demo.write(folder)
    connection = duckdb.connect(config={"temp_directory": str(folder / "spill")})
    for name, select in {
        "interactions": f"from '{paths['interactions']}' order by hash(user_id, item_id)",
        "items": f"""select item_id, 'Synthetic film ' || item_id as title,
            'Genre ' || (item_id + place * (1 + hash(item_id) % {demo.categories - 1})) % {demo.categories} as category
            from range(1, {demo.items + 1}) items(item_id), range(2) places(place)""",
        "lists": f"""select user_id, rank,
            1 + floor({demo.items} * pow(hash(user_id, rank) / 2 ** 64, 3))::int as item_id
            from range(1, {demo.users + 1}) users(user_id), range(1, 11) ranks(rank) order by hash(rank, user_id)""",
    }.items():
        connection.execute(f"copy ({select}) to '{folder}/next.parquet'")
        (folder / "next.parquet").replace(folder / f"synthetic_{name}.parquet")


def _inputs(folder: Path) -> dict[str, Any]:
    return {
        name: {"path": f"{folder}/synthetic_{name}.parquet"}
        for name in ("interactions", "users", "items")
    }


def audit_variables(folder: Path, **experiment: Any) -> dict[str, Any]:
    return {
        "audit_inputs": {
            **_inputs(folder),
            "served_lists": {"path": f"{folder}/synthetic_lists.parquet"},
        },
        "audit_experiments": {"synthetic": {"groups": ["gender", "age", "region"], **experiment}},
    }


def _audit(folder: Path, memory: str) -> Measured:
    run = fresh_build("served", audit_variables(folder), BIAS_AUDIT_MEMORY=memory)
    [counts] = query(
        "served",
        "select interactions_row_count, users_row_count, served_lists_row_count from audit_runs",
    )
    print("{:,} interactions, {:,} users, {:,} list rows".format(*counts), f"under {memory}: {run}")
    print(f"  {slowest_models('served', 14)}", flush=True)
    return run
