from typing import Any


def model(dbt: Any, session: Any) -> Any:
    from bias_audit.steps import Step
    from bias_audit.training.ledger import LEDGER_COLUMNS
    from bias_audit.training.step import make_lists

    # Nothing trains on inputs that failed a check. dbt finds refs by reading this file.
    dbt.ref("bias_audit", "int_audit__split_errors")
    tables = {
        "experiments": dbt.ref("bias_audit", "int_audit__experiments"),
        "users": dbt.ref("bias_audit", "int_audit__users"),
        "items": dbt.ref("bias_audit", "int_audit__items"),
        "catalog": dbt.ref("bias_audit", "int_audit__catalog"),
        "item_dates": dbt.ref("bias_audit", "int_audit__item_dates"),
        "audiences": dbt.ref("bias_audit", "int_audit__audiences"),
        "audience_items": dbt.ref("bias_audit", "int_audit__audience_items"),
        "fixed_shares": dbt.ref("bias_audit", "int_audit__fixed_shares"),
        "members": dbt.ref("bias_audit", "int_audit__members"),
        "groups": dbt.ref("bias_audit", "int_audit__groups"),
        "splits": dbt.ref("bias_audit", "int_audit__splits"),
        "served_views": dbt.ref("bias_audit", "int_audit__served_views"),
        "served": dbt.ref("bias_audit", "int_audit__served"),
    }
    step = Step(dbt.this, session, dbt.ref("bias_audit", "stg_audit__settings"))
    return step.run(make_lists, LEDGER_COLUMNS, tables)
