import json
from typing import Any

from duckdb import ColumnExpression, ConstantExpression


def model(dbt: Any, session: Any) -> Any:
    from bias_audit.training.ledger import ledger_table

    row = dbt.ref("bias_audit", "input_audit__settings").to_arrow_table().to_pylist()[0]
    settings = json.loads(row["settings_json"])
    if not settings["algorithms"]:
        return ledger_table([])

    from bias_audit.training.study import train  # Slow to import, so only when needed.

    splits = dbt.ref("bias_audit", "int_audit__splits")
    return train(
        settings,
        lambda experiment: (
            splits.filter(ColumnExpression("experiment") == ConstantExpression(experiment))
            .select("user_id, item_id, rating, fold, is_validation")
            .to_arrow_table()
        ),
    )
