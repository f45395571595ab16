from typing import Any


def model(dbt: Any, session: Any) -> Any:
    from bias_audit.publishing.state import offer_state
    from bias_audit.steps import Step

    return Step(dbt.this, session, dbt.ref("bias_audit", "stg_audit__settings")).run(
        offer_state, {"state_json": "string"}
    )
