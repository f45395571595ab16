"""Each algorithm beside the peers that have it, on the whole of MovieLens 1M."""

import json
import shutil
import sys
from argparse import Namespace
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from bias_audit.training.cohort import Cohort
from bias_audit.training.fit import lists_table
from bias_audit.training.top_n import Lists
from harness import WORK, build, measure, query
from study import movielens_input

# Cornac's and Surprise's KNNs predict ratings, which is another algorithm. None has RankALS.
_PEERS = {
    "most_popular": ["cornac"],
    "user_knn": [],
    "item_knn": ["implicit"],
    "bpr": ["cornac", "implicit"],
    "rank_als": [],
    "biased_mf": ["cornac", "surprise"],
    "svdpp": ["surprise"],
    "wrmf": ["implicit"],
}


def against_peers(options: Namespace) -> None:
    inputs = movielens_input(options)
    cohort = _split(inputs)
    for name in ("lists", "cold_kernels", "peers"):
        shutil.rmtree(WORK / name, ignore_errors=True)
    (WORK / "lists").mkdir()
    runs, tables = {}, []
    for algorithm, peers in _PEERS.items():
        for library in ("ours", *peers):
            command = [
                sys.executable,
                Path(__file__).with_name("contenders.py"),
                library,
                algorithm,
            ]
            run = measure(
                command, NUMBA_CACHE_DIR=WORK / "cold_kernels" / algorithm, OMP_NUM_THREADS=1
            )
            name = f"{library}_{algorithm}"
            runs[name] = {**json.loads(run.output.splitlines()[-1]), "gigabytes": run.gigabytes}
            items = np.load(WORK / "lists" / f"{name}.npy")
            table = lists_table(Lists(items, np.zeros(items.shape)), cohort).drop_columns(
                "served_at"
            )
            table = table.append_column("algorithm", pa.repeat(name, len(table)))
            tables.append(table.append_column("fold", pa.repeat(0, len(table))))
    pq.write_table(pa.concat_tables(tables), WORK / "peer_lists.parquet")
    build(
        "peers",
        {"audit_inputs": {**inputs, "served_lists": {"path": str(WORK / "peer_lists.parquet")}}},
    )
    ndcgs = dict(query("peers", "select algorithm, ndcg from accuracy"))
    ratios = dict(
        query(
            "peers",
            "select algorithm, preference_ratio from output_preference_ratios where category = 'Action'",
        )
    )
    print(f"{'':22} {'best s':>7} {'first s':>8} {'GB':>5} {'nDCG':>6} {'Action':>7}")
    for name, figures in runs.items():
        print(
            f"{name:22} {figures['best']:7.2f} {figures['first']:8.2f} {figures['gigabytes']:5.2f} "
            f"{ndcgs[name]:6.3f} {ratios[name]:7.3f}"
        )
    print("Our first run compiles into an empty numba cache. Both SVD++ ran 2 epochs.")


def _split(inputs: dict) -> Cohort:
    # Ratings are kept only when some algorithm is named. The selection stops before it trains.
    variables = {"audit_inputs": inputs, "audit_algorithms": {"biased_mf": {}}}
    build("split", variables, "--select", "+splits")
    with duckdb.connect(WORK / "split" / "warehouse.duckdb", read_only=True) as connection:
        splits = connection.sql("from main_bias_audit.int_audit__splits").to_arrow_table()
    pq.write_table(splits, WORK / "movielens_splits.parquet")
    return Cohort.from_table(splits)
