import json
from typing import Any


def model(dbt: Any, session: Any) -> Any:
    from bias_audit.database import rows_where
    from bias_audit.training.ledger import ledger_table

    row = dbt.ref("bias_audit", "input_audit__settings").to_arrow_table().to_pylist()[0]
    settings = json.loads(row["settings_json"])
    if not settings["rerankers"]:
        return ledger_table([])

    from bias_audit.training.reranking.study import rerank  # Slow to import.

    users = dbt.ref("bias_audit", "stg_audit__users").select("user_key, user_id")
    items = dbt.ref("bias_audit", "stg_audit__items").select("item_key, item_id")
    members = dbt.ref("bias_audit", "int_audit__members").join(users, "user_key")
    served = dbt.ref("bias_audit", "int_audit__served_candidates").join(users, "user_key")
    tables = {
        "fits": dbt.ref("bias_audit", "int_audit__training"),
        "splits": dbt.ref("bias_audit", "int_audit__splits"),
        "categories": dbt.ref("bias_audit", "int_audit__item_weights").join(items, "item_key"),
        "members": members.join(
            dbt.ref("bias_audit", "int_audit__groups"), "experiment, segment_key"
        ),
        "served": served.join(items, "item_key"),
    }
    return rerank(
        settings, lambda name, **values: rows_where(tables[name], **values).to_arrow_table()
    )
