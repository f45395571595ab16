"""Several seeds beside one, and the feedback loop beside its fits alone."""

import shutil
import time
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor

import duckdb
from bias_audit.settings.presets import PRESETS
from bias_audit.training.cohort import Cohort
from bias_audit.training.fit import Fit, run_fit
from harness import WORK, build, seconds_of
from study import movielens_input
from threadpoolctl import threadpool_limits

_LOOPED = ("item_knn", "bpr", "wrmf")


def five_seeds(options: Namespace) -> None:
    runs = []
    for name, seed in (("one_seed", 0), ("five_seeds", [0, 1, 2, 3, 4])):
        shutil.rmtree(WORK / name, ignore_errors=True)
        runs.append(
            build(
                name,
                {
                    "audit_preset": "paper",
                    "audit_inputs": movielens_input(options),
                    "audit_seed": seed,
                },
            )
        )
        print(
            f"  {name}: {runs[-1]}; training {seconds_of(name, 'int_audit__training'):.0f} s",
            flush=True,
        )


def feedback(options: Namespace) -> None:
    cohort = {
        **PRESETS["paper"]["audit_experiments"]["action_romance"],
        "split": {"method": "none"},
    }
    for rounds in (None, 5, 20):
        shutil.rmtree(WORK / "feedback", ignore_errors=True)
        variables = {
            "audit_inputs": movielens_input(options),
            "audit_experiments": {
                "main": {**cohort, "feedback": rounds and {"rounds": rounds, "repeats": 5}}
            },
            "audit_algorithms": {name: {} for name in _LOOPED},
        }
        print(f"  {rounds or 0} rounds: {build('feedback', variables)}", flush=True)
    with duckdb.connect(WORK / "feedback" / "warehouse.duckdb", read_only=True) as connection:
        rows = Cohort.from_table(
            connection.sql("from main_bias_audit.int_audit__splits").to_arrow_table()
        )
    fits = [
        Fit("main", name, name, {}, None, seed, 10, 10) for name in _LOOPED for seed in range(20)
    ]
    with threadpool_limits(1), ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda fit: run_fit(fit, rows), fits[::10]))  # Loads the compiled loops.
        start = time.perf_counter()
        list(pool.map(lambda fit: run_fit(fit, rows), fits))
    print(f"  the 300 fits alone, from 60 of them: {5 * (time.perf_counter() - start):.0f} s")
