import json
from typing import Any


def model(dbt: Any, session: Any) -> Any:
    from bias_audit.ingest.prepare import prepare_inputs

    row = dbt.ref("bias_audit", "input_audit__settings").to_arrow_table().to_pylist()[0]
    return prepare_inputs(json.loads(row["settings_json"]), json.loads(row["input_columns_json"]))
