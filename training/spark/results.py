"""The rows that executors send back: lists, and one summary row for each piece of work."""

import pyarrow as pa

from ..cohort import TUNING_FOLD, Cohort
from ..fit import Fit, lists_table
from ..top_n import Lists
from ..tuning import validation_ndcgs

RESULT_COLUMNS = (
    "path string, user_id string, item_id string, rank int, score double, "
    "ndcg_sum double, scored_count bigint, error string"
)
_SCHEMA = pa.schema(
    {
        "path": pa.string(),
        "user_id": pa.string(),
        "item_id": pa.string(),
        "rank": pa.int32(),
        "score": pa.float64(),
        "ndcg_sum": pa.float64(),
        "scored_count": pa.int64(),
        "error": pa.string(),
    }
)


def lists_name(fit: Fit) -> str:
    return repr((fit.experiment, fit.algorithm, fit.setting_text, fit.fold, fit.seed))


def result_rows(fit: Fit, lists: Lists, cohort: Cohort) -> pa.Table:
    summary: dict[str, object] = {"path": lists_name(fit)}
    if fit.fold == TUNING_FOLD:
        scores = validation_ndcgs(lists, cohort, fit.list_length)
        summary |= {"ndcg_sum": float(scores.sum()), "scored_count": len(scores)}
    rows = lists_table(lists, cohort).drop_columns(["served_at", "context_key"])
    rows = rows.append_column("path", pa.repeat(lists_name(fit), len(rows)))
    return pa.concat_tables(
        [pa.Table.from_pylist([summary], _SCHEMA), rows], promote_options="default"
    )


def error_row(message: str) -> pa.Table:
    return pa.Table.from_pylist([{"error": message}], _SCHEMA)
