"""The step between dbt's splits and its marts: trains, and writes two tables for the SQL."""

import json
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql

from ...errors import AuditError
from ...terminal import show_progress
from ...workspace import memory_limit
from ..capacity import estimate_bytes, require_room
from ..context import Context
from ..fit import Fit
from ..ledger import LEDGER_COLUMNS, SPLIT_COLUMNS, seed_rows
from ..plan import plan_experiment
from ..study import tune_and_fit
from .distributed import DISTRIBUTED_TYPES, checkpoint_folder, fit_distributed
from .memory import task_bytes
from .results import RESULT_COLUMNS, lists_name
from .whole import fit_on_executors


def train_on_spark(settings_table: str, splits_table: str, schema: str) -> None:
    spark = SparkSession.builder.getOrCreate()  # The session that dbt started.
    [run] = spark.table(settings_table).collect()
    settings = json.loads(run.settings_json)
    if not settings["algorithms"]:
        return
    lists_table = f"{schema}.audit_step_lists"
    spark.createDataFrame([], RESULT_COLUMNS).write.saveAsTable(lists_table, mode="overwrite")
    rows = []
    for experiment in settings["experiments"]:
        splits = spark.table(splits_table).where(sql.col("experiment") == experiment)
        splits = splits.select("user_key", "item_key", *SPLIT_COLUMNS).persist()
        runner = _SparkRunner(splits, lists_table, _context(spark, schema, settings, experiment))
        plans = plan_experiment(settings, experiment, runner.shape[0], runner.has_ratings)
        # Nothing is re-ranked here, so no candidates are kept beyond the list.
        plans = [
            replace(p, template=replace(p.template, depth=p.template.list_length)) for p in plans
        ]
        for plan in plans:
            runner.require_room([plan.template, *plan.trials()])
        rows += tune_and_fit(plans, runner)
        splits.unpersist()
    ledger = spark.createDataFrame(
        [[row.get(name) for name in LEDGER_COLUMNS] for row in rows + seed_rows(rows)],
        ", ".join(f"{name} {kind}" for name, kind in LEDGER_COLUMNS.items()),
    )
    ledger.withColumn("run_id", sql.lit(run.run_id)).write.saveAsTable(
        f"{schema}.audit_step_fits", mode="overwrite"
    )


def _context(
    spark: SparkSession, schema: str, settings: dict[str, Any], experiment: str
) -> Context | None:
    if not settings["has_plug_ins"]:
        return None
    users, items, catalog = (
        spark.table(f"{schema}.int_audit__{name}") for name in ("users", "items", "catalog")
    )
    catalog = catalog.where(sql.col("experiment") == experiment).join(items, "item_key")
    return Context.of(settings, experiment, users.toArrow(), catalog.toArrow())


class _SparkRunner:
    def __init__(self, splits: DataFrame, lists_table: str, context: Context | None = None) -> None:
        self.splits, self.lists_table, self.context = splits, lists_table, context
        distinct = sql.count_distinct("user_key"), sql.count_distinct("item_key")
        [(users, items, self.row_count, rated)] = splits.agg(
            *distinct, sql.count("*"), sql.count("rating")
        ).collect()
        self.shape, self.has_ratings = (users, items), rated > 0
        self.budget = memory_limit() or task_bytes(splits.sparkSession.sparkContext.getConf())

    def require_room(self, fits: list[Fit]) -> None:
        for fit in fits:
            if fit.type not in DISTRIBUTED_TYPES:
                try:
                    require_room(fit, self.shape, self.row_count, self.budget)
                except AuditError as error:
                    raise AuditError(
                        f"{error} Only most_popular and wrmf can span executors. On a cluster, "
                        "reserve that memory with spark.executor.pyspark.memory."
                    ) from None

    def __call__(self, fits: list[Fit]) -> Iterator[tuple[Fit, float, dict[str, Any]]]:
        whole = [f for f in fits if estimate_bytes(f, *self.shape, self.row_count) <= self.budget]
        if whole:
            show_progress(f"{whole[0].experiment}: {len(whole)} fits on executors")
            fit_on_executors(whole, self.splits, self.context).write.insertInto(self.lists_table)
        for fit in fits:
            if fit not in whole:
                show_progress(f"{fit.experiment}: {fit.algorithm}, distributed over executors")
                with checkpoint_folder(self.splits.sparkSession):
                    lists = fit_distributed(fit, self.splits, self.shape, self.row_count)
                    lists.write.insertInto(self.lists_table)
        ndcgs = self._validation_ndcgs() if fits else {}
        for fit in fits:
            yield fit, ndcgs[lists_name(fit)], {"was_trained": True, "lists_path": lists_name(fit)}

    def _validation_ndcgs(self) -> dict[str, float]:
        summaries = self.splits.sparkSession.table(self.lists_table).where("user_id is null")
        ndcg = sql.try_divide(sql.sum("ndcg_sum"), sql.sum("scored_count"))
        ndcgs = {}
        for path, error, value in summaries.groupBy("path", "error").agg(ndcg).collect():
            if error:
                raise AuditError(error)
            ndcgs[path] = math.nan if value is None else value
        return ndcgs
