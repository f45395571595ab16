"""Fits whose cohort fits one executor run there, through the same code as local ones."""

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as sql
from threadpoolctl import threadpool_limits

from ...errors import AuditError
from ..cohort import Cohort
from ..context import Context
from ..fit import Fit, run_fit
from .results import RESULT_COLUMNS, error_row, result_rows


def fit_on_executors(fits: list[Fit], splits: DataFrame, context: Context | None) -> DataFrame:
    # Each bundle gets its own copy of the cohort, so there are a few per core, not one per fit.
    count = min(len(fits), 2 * splits.sparkSession.sparkContext.defaultParallelism)
    bundles = [fits[start::count] for start in range(count)]

    def fit_bundle(rows: pa.Table) -> pa.Table:
        cohort = Cohort.from_table(rows, context=context)
        try:
            with threadpool_limits(1):
                own = bundles[rows["bundle"][0].as_py()]
                return pa.concat_tables(
                    result_rows(fit, run_fit(fit, cohort), cohort) for fit in own
                )
        except AuditError as error:
            return error_row(str(error))

    copies = splits.withColumn("bundle", sql.explode(sql.sequence(sql.lit(0), sql.lit(count - 1))))
    return (
        copies.repartitionById(count, "bundle")
        .groupBy("bundle")
        .applyInArrow(fit_bundle, RESULT_COLUMNS)
    )
