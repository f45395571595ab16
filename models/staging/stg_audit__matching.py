from typing import Any


def model(dbt: Any, session: Any) -> Any:
    from bias_audit.steps import Step
    from bias_audit.titles.step import match_titles

    titles = dbt.ref("bias_audit", "stg_audit__titles")
    items = dbt.ref("bias_audit", "stg_audit__items")
    step = Step(dbt.this, session, dbt.ref("bias_audit", "stg_audit__settings"))
    return step.run(match_titles, {"title_count": "bigint"}, titles, items)
