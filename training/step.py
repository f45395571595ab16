"""Trains and re-ranks from the warehouse's tables, and offers the lists back as tables."""

import threading
from pathlib import Path
from typing import Any

import duckdb

from ..database import rows_where
from ..steps import Step
from .ledger import SPLIT_COLUMNS

# Limits on BLAS threads hold for a whole process, so two audits in it take turns.
_ONE_AT_A_TIME = threading.Lock()


def make_lists(step: Step, tables: dict[str, duckdb.DuckDBPyRelation]) -> list[dict[str, Any]]:
    """One row for each set of lists. Training is slow to import, so that waits until it is needed."""
    settings, rows = step.settings, []
    if settings["algorithms"]:
        from .study import train

        def read_splits(experiment: str) -> Any:
            return (
                rows_where(tables["splits"], experiment=experiment)
                .select(*SPLIT_COLUMNS)
                .to_arrow_table()
            )

        with _ONE_AT_A_TIME:
            rows = train(settings, read_splits)
    if settings["rerankers"]:
        from .reranking.study import rerank

        named = _with_ids(tables)
        with _ONE_AT_A_TIME:
            rows += rerank(
                settings,
                rows,
                lambda name, **values: rows_where(named[name], **values).to_arrow_table(),
            )
    for name in ("lists", "offsets"):
        if paths := {Path(row[f"{name}_path"]) for row in rows if f"{name}_path" in row}:
            step.offer_files(name, sorted(paths))
    return rows


def _with_ids(tables: dict[str, duckdb.DuckDBPyRelation]) -> dict[str, duckdb.DuckDBPyRelation]:
    users = tables["users"].select("user_key, user_id")
    items = tables["items"].select("item_key, item_id")
    members = tables["members"].join(users, "user_key")
    served = (
        tables["served"]
        .join(members.select("experiment_key, user_key, user_id"), "experiment_key, user_key")
        .join(items, "item_key")
        .join(tables["served_systems"].select("served_key, algorithm").distinct(), "served_key")
        .join(tables["experiments"].select("experiment_key, experiment"), "experiment_key")
    )
    return {
        "experiments": tables["experiments"],
        "splits": tables["splits"].select("experiment", "amount", *SPLIT_COLUMNS),
        "categories": tables["catalog"].join(items, "item_key"),
        "members": members.join(tables["groups"], "experiment_key, segment_key"),
        "served": served,
    }
