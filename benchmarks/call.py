"""How soon the Python call and `check` answer, each in a fresh process."""

import shutil
import statistics
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

import duckdb
import yaml
from bias_audit.ingest.demo import Demo
from harness import ROOT, WORK, measure, side_by_side
from scale import generate
from study import movielens_input

_COMMAND = Path(sys.executable).with_name("bias-audit")
_SECOND_CALL = "import time; start = time.perf_counter(); run(); print(time.perf_counter() - start)"


def _script(settings: dict[str, Any], then: str = "") -> list[Any]:
    call = f"import bias_audit\ndef run(): return bias_audit.audit(settings={settings!r})\n"
    return [sys.executable, "-c", f"{call}result = run(); result.passed\n{then}"]


def _median(label: str, command: list[Any], status: int = 0, runs: int = 5) -> float:
    seconds = statistics.median(measure(command, status).seconds for _ in range(runs))
    print(f"  {label}: {seconds:.2f} s", flush=True)
    return seconds


def latency(options: Namespace) -> None:
    small = yaml.safe_load((ROOT / "examples" / "own_data" / "vars.yml").read_text())
    shutil.rmtree(WORK / "cold_cache", ignore_errors=True)
    print(
        f"  the bookshop, first call after installing: {measure(_script(small), XDG_CACHE_HOME=WORK / 'cold_cache')}"
    )
    side_by_side(
        Namespace(runs=9),
        {
            "importing DuckDB and pandas": lambda: measure(
                [sys.executable, "-c", "import duckdb, pandas"]
            ),
            "the bookshop, printed": lambda: measure(_script(small, "print(result)")),
        },
    )
    again = [float(measure(_script(small, _SECOND_CALL)).output) for _ in range(5)]
    print(f"  a second call: {statistics.median(again):.2f} s")

    lists = WORK / "movielens_lists.csv"
    duckdb.connect().sql(
        "select 1 + n // 10 as user_id, 1 + hash(n) % 3000 as item_id, 1 + n % 10 as rank from range(60400) t(n)"
    ).write_csv(str(lists))
    movielens = {
        "audit_inputs": {**movielens_input(options), "served_lists": {"path": str(lists)}},
        "audit_experiments": {"main": {"groups": ["gender", "age", "occupation"]}},
    }
    _median("MovieLens 1M, 18 genres, 3 attributes", _script(movielens, "print(result)"))

    files = [
        part
        for name, entry in small["audit_inputs"].items()
        for part in (f"--{name.replace('_', '-')}", entry["path"])
    ]
    _median("a wrong column, by check", [_COMMAND, "check", *files], status=2)
    shutil.rmtree(WORK / "mistaken", ignore_errors=True)
    measure([_COMMAND, "init", WORK / "mistaken"])
    inputs = {
        name: {"path": str(ROOT / entry["path"])} for name, entry in small["audit_inputs"].items()
    }
    _median(
        "a wrong column, by refresh",
        [_COMMAND, "refresh", WORK / "mistaken", "--vars", str({"audit_inputs": inputs})],
        status=2,
    )


def arrays(options: Namespace) -> None:
    """Ten million slots for a million users, with short histories, so that the lists are most of the work."""
    folder = generate(Demo(1_000_000, 20_000, seed=0, categories=20, median_history=4))
    flat, nested = folder / "synthetic_lists.parquet", folder / "nested_lists.parquet"
    duckdb.connect().sql(
        f"select user_id, list(item_id order by rank) as item_id from '{flat}' group by user_id"
    ).write_parquet(str(nested))
    seconds = []
    for path in (flat, nested):
        inputs = {
            name: {"path": f"{folder}/synthetic_{name}.parquet"}
            for name in ("interactions", "items")
        }
        seconds.append(
            _median(
                path.stem,
                _script({"audit_inputs": {**inputs, "served_lists": {"path": str(path)}}}),
                runs=options.runs,
            )
        )
    print(f"Arrays take {seconds[1] / seconds[0]:.2f} times as long.")
