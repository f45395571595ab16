"""What a release offers, read from the running product, and the audit that one stored."""

import dataclasses
import gzip
import inspect
import json
import shutil

import numpy as np
from bias_audit.training import protocol

from .builds import ROOT, Build, write_csv

# Each later surface lists what its release added.
FIRST = ROOT / "tests" / "release"
SECOND = FIRST / "9000337"
THIRD = FIRST / "f102d91"
USERS = 300


def serve(folder, shares):
    """Everyone chose five items of A and five of B. Each algorithm shows its share of A."""
    everyone = range(USERS)
    events = [[user, f"{c}{n}"] for user in everyone for c in "AB" for n in range(5)]
    write_csv(folder / "interactions.csv", ["user_id", "item_id"], events)
    items = [[f"{c}{n}", c] for c in "AB" for n in range(10)]
    write_csv(folder / "items.csv", ["item_id", "category"], items)
    write_csv(folder / "users.csv", ["user_id", "plan"], [[u, "xy"[u % 2]] for u in everyone])
    draws = np.random.default_rng(0).random((USERS, 10))
    rows = [
        [algorithm, user, f"{'BA'[int(draws[user, n] < share)]}{n}", n + 1]
        for algorithm, share in shares.items()
        for user in everyone
        for n in range(10)
    ]
    write_csv(folder / "served_lists.csv", ["algorithm", "user_id", "item_id", "rank"], rows)


def restore_project(release, folder):
    """The released project, with its three runs, as it lies on a user's disk after an upgrade."""
    shutil.copytree(release / "project", folder)
    project = Build(folder)
    project.output.mkdir()
    stored = gzip.decompress((release / "audit.duckdb.gz").read_bytes())
    (project.output / "audit.duckdb").write_bytes(stored)
    return project


def outputs_of(demo):
    """The tables, files and keys that a build of the demo publishes."""
    tables = {}
    for table, column, kind in demo.values(
        "select table_name, column_name, data_type from duckdb_columns() where not internal "
        "order by table_name, column_index"
    ):
        tables.setdefault(table, {})[column] = kind
    files = (str(p.relative_to(demo.output)) for p in demo.output.rglob("*") if p.is_file())
    summary = json.loads((demo.output / "findings.json").read_bytes())
    return {
        "tables": tables,
        "files": sorted(f for f in files if not f.startswith(("work/", "warehouse", ".lock"))),
        "findings_json": {key: type(value).__name__ for key, value in summary.items()},
        "findings_json_row": list(summary["findings"][0]),
    }


def protocol_names():
    return {
        "TrainingData": [field.name for field in dataclasses.fields(protocol.TrainingData)],
        "Recommender": {
            name: list(inspect.signature(getattr(protocol.Recommender, name)).parameters)
            for name in ("fit", "score")
        },
    }
