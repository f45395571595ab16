"""Runs each contender in a process of its own, for its time and peak memory."""

import json
import os
import shutil
import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

ROOT = Path(__file__).resolve().parents[1]
WORK = Path(os.environ.get("BENCH_DIR", ROOT / "output" / "benchmarks")).resolve()

_EVERY_TABLE = "for name in result.tables: result.query(f'from {name} limit 0')"
_SGD = {"factors": 20, "epochs": 100, "learning_rate": 0.002, "regularization": 0.01}
REFERENCE_SETTINGS: dict[str, dict[str, Any]] = {
    "most_popular": {},
    "user_knn": {"neighbors": 50},
    "item_knn": {"neighbors": 50},
    "bpr": {"factors": 20, "epochs": 50, "learning_rate": 0.01, "regularization": 0.01},
    "rank_als": {"factors": 10, "epochs": 20, "support_weights": True},
    "biased_mf": _SGD,
    "svdpp": _SGD,
    "wrmf": {"factors": 20, "epochs": 20, "regularization": 0.01, "alpha": 1},
}


@dataclass(frozen=True)
class Measured:
    seconds: float
    gigabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.gigabytes:.2f} GB"


def measure(
    command: list[Any], expected_status: int = 0, /, cwd: Path = ROOT, **environment: object
) -> Measured:
    variables = {**os.environ, **{name: str(value) for name, value in environment.items()}}
    start = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)), cwd=cwd, env=variables, stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT, text=True,
    )  # fmt: skip
    output = process.stdout.read() if process.stdout else ""
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) != expected_status:
        raise SystemExit(f"{command[:3]} failed:\n{output[-3000:]}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Measured(time.perf_counter() - start, usage.ru_maxrss * unit / 1e9, output)


def build(name: str, variables: dict[str, Any], *options: str, **environment: Any) -> Measured:
    folder = WORK / name
    dbt = [Path(sys.executable).with_name("dbt"), "build", "--vars", json.dumps(variables)]
    paths = ["--target-path", folder / "target", "--log-path", folder / "logs"]
    return measure([*dbt, *paths, *options], BIAS_AUDIT_DIR=folder, **environment)


def call(variables: dict[str, Any], then: str = _EVERY_TABLE, **environment: Any) -> Measured:
    """`audit()` in a fresh process, and what is then done with its result."""
    script = f"import bias_audit; result = bias_audit.audit(settings={variables!r})\n{then}"
    return measure([sys.executable, "-c", script], **environment)


def fresh_build(name: str, variables: dict[str, Any], **environment: Any) -> Measured:
    shutil.rmtree(WORK / name, ignore_errors=True)
    return build(name, variables, **environment)


def median(options: Namespace, label: str, run: Callable[[], Measured]) -> Measured:
    return side_by_side(options, {label: run})[0]


def side_by_side(options: Namespace, runs: dict[str, Callable[[], Measured]]) -> list[Measured]:
    """The median of each, and its ratio to the first. They take turns, since a machine's speed drifts."""
    rounds = [[run() for run in runs.values()] for _ in range(options.runs)]
    middles = [
        sorted(own, key=lambda one: one.seconds)[options.runs // 2]
        for own in zip(*rounds, strict=True)
    ]
    for label, middle in zip(runs, middles, strict=True):
        ratio = f"; {middle.seconds / middles[0].seconds:.2f} times the first" * (len(runs) > 1)
        print(f"  {label}: {middle}{ratio}", flush=True)
    return middles


def seconds_of(name: str, model: str) -> float:
    return next(r["execution_time"] for r in _results(name) if r["unique_id"].endswith(f".{model}"))


def _results(name: str) -> list[dict[str, Any]]:
    return json.loads((WORK / name / "target" / "run_results.json").read_text())["results"]


def query(name: str, sql: str) -> list[tuple]:
    with duckdb.connect(WORK / name / "audit.duckdb", read_only=True) as connection:
        return connection.execute(sql).fetchall()


def slowest_models(name: str, count: int = 8) -> str:
    results = sorted(_results(name), key=lambda result: -result["execution_time"])
    return ", ".join(
        f"{r['unique_id'].split('.')[2]} {r['execution_time']:.1f} s" for r in results[:count]
    )
