"""What a night costs: a window of a long log, and one new file."""

import re
import shutil
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import duckdb
from bias_audit.ingest.demo import Demo
from harness import WORK, build, call, seconds_of, side_by_side
from scale import audit_variables, generate

_ONE_MILLION = Demo(30_000, 50_000, seed=0, categories=20, median_history=30)


def _daily_files(name: str, days: int, suffix: str, slots: int, users: int) -> Path:
    """Each day, the next of the users get a list of ten. The last day is 2026-07-07."""
    folder = WORK / name
    for day in [] if folder.exists() else range(days):
        folder.mkdir(exist_ok=True)
        duckdb.connect().execute(
            f"""copy (
                select 1 + (n // 10 + {slots // 10 * day}) % {users} as user_id, 1 + n % 10 as rank,
                    1 + floor(50000 * pow(hash(n, {day}) / 2 ** 64, 3))::int as item_id,
                    timestamp '2026-07-07 12:00' - interval {day} day as served_at
                from range({slots}) t(n)
            ) to '{folder}/{999 - day}.{suffix}'"""
        )
    return folder


def _variables(paths: list[Path], demo: Demo = _ONE_MILLION) -> dict:
    variables = audit_variables(generate(demo), window={"served_days": 7, "history_days": 365})
    variables["audit_inputs"]["served_lists"] = {"path": list(map(str, paths))}
    return variables


def window(options: Namespace) -> None:
    files = sorted(_daily_files("year", 365, "parquet", 200_000, _ONE_MILLION.users).iterdir())
    week, year = _variables(files[-7:]), _variables(files)
    side_by_side(
        options,
        {"the week's files": lambda: call(week), "the year's files": lambda: call(year)},
    )


def small_files(options: Namespace) -> None:
    folder, whole = _daily_files("small", 500, "csv", 200, 1000), WORK / "small.csv"
    duckdb.connect().execute(f"copy (from '{folder}/*.csv') to '{whole}'")
    demo = replace(_ONE_MILLION, users=1000)
    one, many = _variables([whole], demo), _variables(sorted(folder.iterdir()), demo)
    first, second = side_by_side(
        options, {"one file": lambda: call(one, ""), "500 files": lambda: call(many, "")}
    )
    print(f"Each file adds {(second.seconds - first.seconds) * 2:.1f} ms.")


def new_file(options: Namespace) -> None:
    files = sorted(_daily_files("quarter", 91, "csv", 200_000, _ONE_MILLION.users).iterdir())
    shutil.rmtree(WORK / "nightly", ignore_errors=True)
    for paths in (files[:90], files):
        run = build("nightly", _variables(paths))
        [said] = re.findall("Converted .*", run.output)
        print(
            f"  {len(paths)} CSV files: {run}; {seconds_of('nightly', 'stg_audit__files'):.1f} s to unpack. {said}"
        )
