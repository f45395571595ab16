"""Trains and re-ranks from the warehouse's tables, and offers the lists back as tables."""

import threading
from collections.abc import Callable
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import Any

import duckdb

from ..database import rows_where
from ..steps import Step
from ..terminal import show_progress
from . import warm_up
from .ledger import SPLIT_COLUMNS, seed_rows

Models = Callable[[str], duckdb.DuckDBPyRelation]
"""Given the name of a model, or of a step's table, returns its rows in the audit that is under way."""

# Limits on BLAS threads hold for a whole process, so two audits in it take turns.
_ONE_AT_A_TIME = threading.Lock()


def make_lists(
    step: Step, models: Models, repaired: dict[str, Any] | None = None
) -> list[dict[str, Any]]:
    """One row for each set of lists. Training is slow to import, so that waits until it is needed.

    `repaired` receives the audit of each repair's lists alone.
    """
    settings, rows = step.settings, []
    if not (settings["algorithms"] or settings["rerankers"]):
        return []
    from .cohort import Cohort
    from .context import Context

    named = _with_ids(models)

    def read(name: str, condition: str = "true", **values: object) -> Any:
        return rows_where(named[name].filter(condition), **values).to_arrow_table()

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
        # A repair may be compared with another re-ranker's lists, so it comes after them.
        rerankers = sorted(
            settings["rerankers"].items(), key=lambda own: own[1]["method"] == "auto"
        )
        for experiment, (name, entry) in product(settings["experiments"], rerankers):
            from threadpoolctl import threadpool_limits

            from .reranking.study import Experiment

            show_progress(f"{experiment}: re-ranking {name}")
            job = Experiment(settings, experiment, rows, read, read_cohort)
            with threadpool_limits(1):
                if entry["method"] != "auto":
                    rows += job.run(name)
                    continue
                from .repairing.study import repair

                if found := repair(job, name, models, step.connection):
                    rows += found.rows
                    if repaired is None:
                        found.trial.warehouse.connection.close()
                    else:
                        repaired[name] = found
        if any("feedback" in options for options in settings["experiments"].values()):
            from .feedback.study import simulate

            rows += simulate(settings, rows, read, read_cohort)
    return rows + seed_rows(rows)


def offer_ledger(step: Step, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Leaves a view of each kind of file that the rows name."""
    for name in ("lists", "offsets", "account", "feedback"):
        if paths := {Path(row[f"{name}_path"]) for row in rows if f"{name}_path" in row}:
            step.offer_files(name, sorted(paths))
    return rows


def _with_ids(models: Models) -> dict[str, duckdb.DuckDBPyRelation]:
    names = """experiments users items catalog item_dates audiences audience_items fixed_shares members groups
        splits served_views served"""
    tables = {name: models(f"int_audit__{name}") for name in names.split()}
    users = tables["users"].select("user_key, user_id")
    items = tables["items"].select("item_key, item_id")
    members = tables["members"].join(users, "user_key")
    profiles = tables["audiences"].select("experiment_key, profile_key, audience_key")
    lists = (
        tables["served"]
        .join(tables["users"].select("user_key, user_id, profile_key"), "user_key")
        .join(profiles, "experiment_key, profile_key")
        .join(
            tables["members"].select("experiment_key, user_key, true as is_member"),
            "experiment_key, user_key",
            "left",
        )
        .join(items, "item_key", "left")
        .join(tables["served_views"].select("view_key, algorithm").distinct(), "view_key")
        .join(
            tables["experiments"].select("experiment_key, experiment, list_length"),
            "experiment_key",
        )
    )
    # What could not be shown is never promoted.
    spare = (
        lists.filter("rank > list_length")
        .join(tables["audience_items"].filter("not is_own"), "audience_key, item_key", "anti")
        .join(tables["item_dates"].filter("not is_available"), "experiment_key, item_key", "anti")
    )
    return {
        "experiments": tables["experiments"],
        "users": tables["users"],
        "splits": tables["splits"].select("experiment", "amount", *SPLIT_COLUMNS),
        # Serving cannot know the next item that only the lists have, so every such item keeps its place.
        "categories": tables["catalog"].join(
            tables["items"].filter("is_in_catalog or has_interactions").select("item_key, item_id"),
            "item_key",
        ),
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
        "served": lists.filter("rank <= list_length")
        .union(spare)
        .select(
            "experiment, algorithm, user_key, is_member, fold, user_id, item_id, served_at, context_key, rank, score"
        ),
        "served_sizes": lists.filter("item_key is not null").aggregate(
            "experiment, algorithm, count(*) as row_count, bool_and(coalesce(isfinite(score), false)) as is_scored"
        ),
        # An empty list has one row, with no rank.
        "shown": lists.filter("coalesce(rank <= list_length, true)").select(
            "*, lower(algorithm) as folded_algorithm"
        ),
    }
