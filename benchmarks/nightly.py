"""What a night costs: a window of a long log, one new file, and applying a repair."""

import re
import shutil
import tempfile
import timeit
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import bias_audit
import duckdb
import numpy as np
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


def repair(options: Namespace) -> None:
    fair = {"type": "rerank", "base": "bpr", "attribute": "gender", "compare_strengths": []}
    data = bias_audit.demo_data(2000, 5000)
    result = bias_audit.audit(**data, groups=["gender"], algorithms={"bpr": {}, "fair": fair})
    with tempfile.TemporaryDirectory() as folder:
        result.save_repair("fair", path := Path(folder, "repair.json"))
        loaded, size = bias_audit.Repair.load(path), path.stat().st_size
    generator = np.random.default_rng(0)
    ids, scores = generator.choice(5000, 200, replace=False) + 1, generator.random(200)
    times = timeit.repeat(lambda: loaded.rerank(ids, scores, "F", 10), number=2000, repeat=5)
    print(
        f"  200 candidates: {np.median(times) / 2000 * 1e6:.0f} microseconds; {size / 1000:.0f} kB for 5,000 items"
    )
