from typing import Any


def model(dbt: Any, session: Any) -> Any:
    from bias_audit.publishing.history import export_history

    return export_history()
