"""MostPopular and WRMF for cohorts too big for one executor. Only item factors reach the driver."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.ml.recommendation import ALS
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql
from threadpoolctl import threadpool_limits

from ..cohort import TUNING_FOLD, Cohort
from ..fit import Fit
from ..recommenders import Wrmf
from ..recommenders.shared import FactorModel
from ..top_n import recommend
from .results import RESULT_COLUMNS, result_rows

DISTRIBUTED_TYPES = ("most_popular", "wrmf")
_ROWS_PER_BUCKET = 500_000
# Each epoch deepens ALS's lineage, and about fifteen can overflow the JVM's stack.
_EPOCHS_PER_CHECKPOINT = 4


@contextmanager
def checkpoint_folder(spark: SparkSession) -> Iterator[None]:
    """ALS silently skips checkpoints without one. Every executor can reach the warehouse."""
    context = spark.sparkContext
    parent = context.getConf().get("spark.checkpoint.dir") or spark.conf.get(
        "spark.sql.warehouse.dir"
    )
    context.setCheckpointDir(str(parent))  # Spark makes a folder of a new name in it.
    try:
        yield
    finally:
        # PySpark has no call that deletes a folder on HDFS or S3.
        jvm: Any = context._jvm
        folder = jvm.org.apache.hadoop.fs.Path(context.getCheckpointDir())
        folder.getFileSystem(context._jsc.hadoopConfiguration()).delete(folder, True)


def fit_distributed(
    fit: Fit, splits: DataFrame, shape: tuple[int, int], row_count: int
) -> DataFrame:
    is_training = sql.lit(True)
    if fit.fold is not None:
        is_training = ~sql.col("fold").eqNullSafe(max(fit.fold, 0))
    if fit.fold == TUNING_FOLD:
        is_training &= ~sql.col("is_validation")
    training = splits.where(is_training)
    piece_count = max(2, math.ceil(row_count / _ROWS_PER_BUCKET))
    if fit.type == "wrmf":
        users, items = _als_factors(
            fit, training, row_count / math.sqrt(math.prod(shape)), piece_count
        )
    else:
        users = (
            training.select("user_key").distinct().withColumn("features", sql.array(sql.lit(1.0)))
        )
        items = training.groupBy("item_key").agg(sql.array(sql.count("*")).alias("features"))

    catalog = (
        splits.select("item_key", "item_id").distinct().join(items, "item_key", "left").toArrow()
    )
    catalog = catalog.sort_by("item_id")
    shared = splits.sparkSession.sparkContext.broadcast(
        (catalog["item_id"].combine_chunks(), _matrix(catalog["features"]))
    )

    def list_bucket(rows: pa.Table, factors: pa.Table) -> pa.Table:
        item_ids, item_factors = shared.value
        cohort = Cohort.from_table(rows, item_ids)
        keys = rows["user_key"].take(pc.index_in(cohort.user_ids, value_set=rows["user_id"]))
        features = factors["features"].take(pc.index_in(keys, value_set=factors["owner"]))
        model = FactorModel()
        model.keep(_matrix(features, item_factors.shape[1]), item_factors)
        with threadpool_limits(1):
            history = cohort.matrix(cohort.is_training(fit.fold))
            return result_rows(fit, recommend(model, history, fit.list_length), cohort)

    # Under names of their own: both sides can stem from one frame, and Spark then confuses them.
    owners = users.selectExpr("user_key as owner", "features", f"user_key % {piece_count} as share")
    buckets = splits.withColumn("bucket", sql.col("user_key") % piece_count).groupBy("bucket")
    return buckets.cogroup(owners.groupBy("share")).applyInArrow(list_bucket, RESULT_COLUMNS)


def _als_factors(
    fit: Fit, training: DataFrame, typical_count: float, block_count: int
) -> tuple[DataFrame, DataFrame]:
    setting = Wrmf(**fit.setting)
    model = ALS(
        userCol="user_key",
        itemCol="item_key",
        ratingCol="one",
        implicitPrefs=True,
        rank=setting.factors,
        maxIter=setting.epochs,
        alpha=setting.alpha,
        # MLlib multiplies the penalty by each user's and item's count, and WRMF does not.
        regParam=setting.regularization / typical_count,
        numUserBlocks=block_count,
        numItemBlocks=block_count,
        checkpointInterval=_EPOCHS_PER_CHECKPOINT,
        seed=fit.seed,
    ).fit(training.select("user_key", "item_key", sql.lit(1.0).alias("one")))
    return (
        model.userFactors.withColumnRenamed("id", "user_key"),
        model.itemFactors.withColumnRenamed("id", "item_key"),
    )


def _matrix(features: pa.ChunkedArray, width: int | None = None) -> np.ndarray:
    """Rows of factors. Those without training rows get zeros."""
    known = pc.list_flatten(features).to_numpy()
    is_known = features.is_valid().to_numpy()
    matrix = np.zeros((len(features), width or len(known) // is_known.sum()), np.float32)
    matrix[is_known] = known.reshape(-1, matrix.shape[1])
    return matrix
