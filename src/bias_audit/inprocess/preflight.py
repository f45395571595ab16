"""Checks the settings, and each file's columns by its first rows, before anything slow starts."""

from dataclasses import replace
from typing import Any

from ..database import scratch_connection
from ..errors import AuditError
from ..workspace import Call, as_call, current_call
from .warehouse import Warehouse

_ROWS = 200


def check_settings(variables: dict[str, Any], engine: str) -> dict[str, Any]:
    with scratch_connection() as connection:
        return Warehouse(connection, variables, engine).settings


def check_acceptances(entries: Any, file_name: str) -> list[dict[str, Any]]:
    errors: list[str] = []
    with scratch_connection() as connection:
        macros = Warehouse(connection, {}).templates
        rule = macros["audit_schema"]()["audit_policy"]["properties"]["accepted"]
        checked = macros["read_value"](entries, rule, [file_name], errors)
    if errors:
        raise AuditError("\n".join(errors[:10]))
    return checked


def check_columns(settings: dict[str, Any]) -> None:
    call = replace(current_call.get() or Call(), row_limit=_ROWS)
    with as_call(call), scratch_connection() as connection:
        warehouse = Warehouse(connection, {})
        warehouse.use_settings(settings)
        # What a column holds is decided on the whole input.
        warehouse.templates["infer_columns"] = lambda *arguments: {}
        files = [name for name, entry in settings["inputs"].items() if "path" in entry]
        warehouse.templates["check_columns"](settings, files)
        if all("path" in entry for entry in settings["inputs"].values()) and (
            "movielens" not in settings["inputs"]
        ):
            warehouse.build("stg_audit__columns")
