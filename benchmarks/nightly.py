"""What a night costs: a window of a long log, one new file, and applying a repair."""

import re
import shutil
import tempfile
import timeit
from argparse import Namespace
from pathlib import Path

import bias_audit
import duckdb
import numpy as np
from harness import WORK, build, call, median, seconds_of
from scale import TEN_MILLION, audit_variables, generate


def _daily_files(name: str, days: int, suffix: str) -> Path:
    """Each day, ten thousand of the users get a list of ten. The last day is 2026-07-07."""
    folder = WORK / name
    for day in [] if folder.exists() else range(days):
        folder.mkdir(exist_ok=True)
        duckdb.connect().execute(
            f"""copy (
                select 1 + (n // 10 + 10000 * {day}) % 100000 as user_id, 1 + n % 10 as rank,
                    1 + floor(50000 * pow(hash(n, {day}) / 2 ** 64, 3))::int as item_id,
                    timestamp '2026-07-07 12:00' - interval {day} day as served_at
                from range(100000) t(n)
            ) to '{folder}/{999 - day}.{suffix}'"""
        )
    return folder


def _variables(paths: list[Path]) -> dict:
    variables = audit_variables(generate(TEN_MILLION))
    variables["audit_inputs"]["served_lists"] = {"path": list(map(str, paths))}
    variables["audit_experiments"]["synthetic"]["window"] = {"served_days": 7, "history_days": 365}
    return variables


def window(options: Namespace) -> None:
    files = sorted(_daily_files("year", 365, "parquet").iterdir())
    week, year = (
        median(options, f"{len(paths)} days of lists", lambda paths=paths: call(_variables(paths)))  # type: ignore[misc]
        for paths in (files[-7:], files)
    )
    print(f"The last 7 days of a year take {year.seconds / week.seconds:.2f} times as long.")


def new_file(options: Namespace) -> None:
    files = sorted(_daily_files("quarter", 91, "csv").iterdir())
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
