import json
from typing import Any


def model(dbt: Any, session: Any) -> Any:
    from bias_audit.database import rows_where
    from bias_audit.training.ledger import SPLIT_COLUMNS, ledger_table

    row = dbt.ref("bias_audit", "input_audit__settings").to_arrow_table().to_pylist()[0]
    settings = json.loads(row["settings_json"])
    if not settings["algorithms"]:
        return ledger_table([])

    from bias_audit.training.study import train  # Slow to import, so only when needed.

    splits = dbt.ref("bias_audit", "int_audit__splits")
    return train(
        settings,
        lambda name: rows_where(splits, experiment=name).select(*SPLIT_COLUMNS).to_arrow_table(),
    )
