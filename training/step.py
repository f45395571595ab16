"""Trains and re-ranks from the warehouse's tables, and offers the lists back as tables."""

import threading
from functools import lru_cache
from pathlib import Path
from typing import Any

import duckdb

from ..database import rows_where
from ..steps import Step
from . import warm_up
from .ledger import SPLIT_COLUMNS, seed_rows

# Limits on BLAS threads hold for a whole process, so two audits in it take turns.
_ONE_AT_A_TIME = threading.Lock()


def make_lists(step: Step, tables: dict[str, duckdb.DuckDBPyRelation]) -> list[dict[str, Any]]:
    """One row for each set of lists. Training is slow to import, so that waits until it is needed."""
    settings, rows = step.settings, []
    if not (settings["algorithms"] or settings["rerankers"]):
        return []
    from .cohort import Cohort
    from .context import Context

    named = _with_ids(tables)

    def read(name: str, **values: object) -> Any:
        return rows_where(named[name], **values).to_arrow_table()

    @lru_cache(1)
    def read_cohort(experiment: str) -> Cohort:
        context = None
        if settings["has_plug_ins"]:
            catalog = read("categories", experiment=experiment)
            context = Context.of(settings, experiment, read("users"), catalog)
        return Cohort.from_table(read("splits", experiment=experiment), context=context)

    with _ONE_AT_A_TIME:
        if settings["algorithms"]:
            from .study import train

            warm_up.finish()
            rows = train(settings, read_cohort)
        if settings["rerankers"]:
            from .reranking.study import rerank

            rows += rerank(settings, rows, read, read_cohort)
        if any("feedback" in options for options in settings["experiments"].values()):
            from .feedback.study import simulate

            rows += simulate(settings, rows, read, read_cohort)
    rows += seed_rows(rows)
    for name in ("lists", "offsets", "feedback"):
        if paths := {Path(row[f"{name}_path"]) for row in rows if f"{name}_path" in row}:
            step.offer_files(name, sorted(paths))
    return rows


def _with_ids(tables: dict[str, duckdb.DuckDBPyRelation]) -> dict[str, duckdb.DuckDBPyRelation]:
    users = tables["users"].select("user_key, user_id")
    items = tables["items"].select("item_key, item_id")
    members = tables["members"].join(users, "user_key")
    served = (
        tables["served"]
        .join(
            members.select("experiment_key, user_key, user_id, audience_key"),
            "experiment_key, user_key",
        )
        .join(items, "item_key")
        .join(tables["served_views"].select("view_key, algorithm").distinct(), "view_key")
        .join(
            tables["experiments"].select("experiment_key, experiment, list_length"),
            "experiment_key",
        )
    )
    # What could not be shown is never promoted.
    spare = (
        served.filter("rank > list_length")
        .join(tables["audience_items"].filter("not is_own"), "audience_key, item_key", "anti")
        .join(tables["item_dates"].filter("not is_available"), "experiment_key, item_key", "anti")
    )
    return {
        "experiments": tables["experiments"],
        "users": tables["users"],
        "splits": tables["splits"].select("experiment", "amount", *SPLIT_COLUMNS),
        "categories": tables["catalog"].join(items, "item_key"),
        "audiences": tables["audiences"].select("audience_key").distinct(),
        "own_items": tables["audience_items"]
        .filter("is_own")
        .join(tables["catalog"].filter("is_own").select("experiment, item_key"), "item_key")
        .join(items, "item_key"),
        "fixed_shares": tables["fixed_shares"].join(
            tables["catalog"].filter("is_first_item").select("experiment, category, category_key"),
            "category_key",
        ),
        "members": members.join(tables["groups"], "experiment_key, segment_key"),
        "served": served.filter("rank <= list_length").union(spare),
    }
