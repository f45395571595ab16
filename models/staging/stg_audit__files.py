from typing import Any


def model(dbt: Any, session: Any) -> Any:
    from bias_audit.ingest.step import COLUMNS, unpack_inputs
    from bias_audit.steps import Step

    return Step(dbt.this, session, dbt.ref("bias_audit", "stg_audit__settings")).run(
        unpack_inputs, COLUMNS
    )
