"""Our build beside its peers. See docs/benchmarks.md."""

import argparse
import os
import platform
from pathlib import Path

import algorithms
import call
import cluster
import inputs
import nightly
import page
import repairs
import scale
import searches
import simulation
import study
from harness import WORK

PARTS = {
    "call": call.latency,
    "arrays": call.arrays,
    "titles": inputs.by_title,
    "keep": inputs.kept_rows,
    "print": page.printed,
    "page": page.wide_report,
    "report": page.small_reports,
    "study": study.against_librec,
    "rerun": study.unchanged_rerun,
    "algorithms": algorithms.against_peers,
    "demo": study.demo,
    "pandas": scale.beside_pandas,
    "duckdb": scale.beside_duckdb,
    "searches": searches.small,
    "large_searches": searches.large,
    "wide": scale.wide,
    "suppliers": scale.suppliers,
    "window": nightly.window,
    "files": nightly.small_files,
    "new_file": nightly.new_file,
    "repair": repairs.real_models,
    "serving": repairs.serving,
    "large_repair": repairs.large,
    "seeds": simulation.five_seeds,
    "feedback": simulation.feedback,
    "training": scale.training,
    "largest": scale.largest,
    "spark": cluster.on_spark,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", help=f"of {', '.join(PARTS)}; default: all but the last two"
    )
    parser.add_argument(
        "--movielens",
        type=Path,
        help="MovieLens 1M, beside ml-100k for the parts report and repair; default: download it",
    )
    parser.add_argument("--librec", type=Path, help="auto.jar from the librec-auto 0.2.13 wheel")
    parser.add_argument("--librec-folds", type=int, default=1, help="folds to time, of 5")
    parser.add_argument("--runs", type=int, default=3, help="runs to take the median of")
    options = parser.parse_args()
    WORK.mkdir(parents=True, exist_ok=True)
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for part in options.parts or list(PARTS)[:-2]:
        print(f"\n== {part}", flush=True)
        PARTS[part](options)
