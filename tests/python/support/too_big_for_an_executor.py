"""Run by test_engines.py under a tiny memory limit, so that every fit must span executors."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from bias_audit.errors import AuditError
from bias_audit.training.cohort import Cohort
from bias_audit.training.fit import Fit, lists_table, run_fit
from bias_audit.training.spark.step import train_on_spark
from bias_audit.training.top_n import Lists
from bias_audit.training.tuning import validation_ndcgs
from pyspark.sql import SparkSession

spark = (
    SparkSession.builder.master("local[2]")
    .config("spark.ui.showConsoleProgress", "false")
    .getOrCreate()
)
spark.read.parquet("splits.parquet").createTempView("splits")
cohort = Cohort.from_table(pq.read_table("splits.parquet"))


def on_spark(kind, **setting):
    settings = {
        "seed": 0,
        "seeds": [0],
        "has_plug_ins": False,
        "experiments": {"x": {"list_length": 10, "split": {"fold_count": 1}}},
        "algorithms": {kind: {"type": kind, "settings": setting, "also_try": {}}},
        "rerankers": {},
        "has_default_algorithms": False,
    }
    spark.createDataFrame(
        pa.table({"settings_json": [json.dumps(settings)], "run_id": ["r"]})
    ).createOrReplaceTempView("settings")
    train_on_spark("settings", "splits", "default")
    rows = spark.table("audit_step_lists").where("user_id is not null").toArrow()
    return rows.sort_by([("user_id", "ascending"), ("rank", "ascending")])


def locally(kind):
    return lists_table(run_fit(Fit("x", kind, kind, {}, 0, 0, 10, 10), cohort), cohort)


def ndcg(rows):
    items = pc.index_in(rows["item_id"], value_set=cohort.item_ids).to_numpy().reshape(-1, 10)
    return validation_ndcgs(
        Lists(items, np.zeros(items.shape)), replace(cohort, is_validation=cohort.folds == 0), 10
    ).mean()


outcome = {
    "popular_lists_are_equal": on_spark("most_popular")["item_id"].equals(
        locally("most_popular")["item_id"]
    ),
    "mllib_ndcg": ndcg(on_spark("wrmf")),
    "implicit_ndcg": ndcg(locally("wrmf")),
    # Without checkpoints, this many epochs overflow the driver's stack on any machine.
    "long_mllib_ndcg": ndcg(on_spark("wrmf", epochs=60)),
}
try:
    on_spark("bpr")
except AuditError as error:
    outcome["refusal"] = str(error)
spark.stop()
Path("outcome.json").write_text(json.dumps(outcome))
