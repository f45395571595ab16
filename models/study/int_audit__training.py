from typing import Any


def model(dbt: Any, session: Any) -> Any:
    from bias_audit.steps import Step
    from bias_audit.training.ledger import LEDGER_COLUMNS
    from bias_audit.training.step import make_lists, offer_ledger

    # Nothing trains on inputs that failed a check. dbt finds refs by reading this file.
    dbt.ref("bias_audit", "int_audit__split_errors")
    # Each waits until it is read, since the views of a call's inputs last only as long as the call.
    models = {
        "int_audit__experiments": lambda: dbt.ref("bias_audit", "int_audit__experiments"),
        "int_audit__users": lambda: dbt.ref("bias_audit", "int_audit__users"),
        "int_audit__items": lambda: dbt.ref("bias_audit", "int_audit__items"),
        "int_audit__contexts": lambda: dbt.ref("bias_audit", "int_audit__contexts"),
        "int_audit__catalog": lambda: dbt.ref("bias_audit", "int_audit__catalog"),
        "int_audit__item_dates": lambda: dbt.ref("bias_audit", "int_audit__item_dates"),
        "int_audit__audiences": lambda: dbt.ref("bias_audit", "int_audit__audiences"),
        "int_audit__audience_items": lambda: dbt.ref("bias_audit", "int_audit__audience_items"),
        "int_audit__fixed_shares": lambda: dbt.ref("bias_audit", "int_audit__fixed_shares"),
        "int_audit__members": lambda: dbt.ref("bias_audit", "int_audit__members"),
        "int_audit__groups": lambda: dbt.ref("bias_audit", "int_audit__groups"),
        "int_audit__splits": lambda: dbt.ref("bias_audit", "int_audit__splits"),
        "int_audit__served_views": lambda: dbt.ref("bias_audit", "int_audit__served_views"),
        "int_audit__served": lambda: dbt.ref("bias_audit", "int_audit__served"),
        "int_audit__input_errors": lambda: dbt.ref("bias_audit", "int_audit__input_errors"),
        "int_audit__served_errors": lambda: dbt.ref("bias_audit", "int_audit__served_errors"),
        "stg_audit__files": lambda: dbt.ref("bias_audit", "stg_audit__files"),
        "stg_audit__uses": lambda: dbt.ref("bias_audit", "stg_audit__uses"),
        "stg_audit__columns": lambda: dbt.ref("bias_audit", "stg_audit__columns"),
        "stg_audit__accepted": lambda: dbt.ref("bias_audit", "stg_audit__accepted"),
        "stg_audit__matching": lambda: dbt.ref("bias_audit", "stg_audit__matching"),
        "stg_audit__interactions": lambda: dbt.ref("bias_audit", "stg_audit__interactions"),
        "stg_audit__items": lambda: dbt.ref("bias_audit", "stg_audit__items"),
        "stg_audit__users": lambda: dbt.ref("bias_audit", "stg_audit__users"),
        "stg_audit__served_lists": lambda: dbt.ref("bias_audit", "stg_audit__served_lists"),
    }
    step = Step(dbt.this, session, dbt.ref("bias_audit", "stg_audit__settings"))

    def read(name: str) -> Any:
        return models[name]() if name in models else step.offered(name)

    return step.run(lambda step: offer_ledger(step, make_lists(step, read)), LEDGER_COLUMNS)
