from typing import Any


def model(dbt: Any, session: Any) -> Any:
    from bias_audit.ingest.step import COLUMNS, unpack_inputs
    from bias_audit.steps import Step
    from bias_audit.training import warm_up
    from bias_audit.workspace import current_call

    step = Step(dbt.this, session, dbt.ref("bias_audit", "stg_audit__settings"))
    if not current_call.get():  # A call reaches training too soon to gain from it.
        warm_up.start(step.settings["algorithms"])
    return step.run(unpack_inputs, COLUMNS)
