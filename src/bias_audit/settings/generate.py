"""Writes the files that follow from the schema and the models. Run it with `make settings`."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any, get_args

import yaml

from .. import __version__
from ..database import temporary_connection
from ..files import MARKER
from ..inprocess.ruled_out import RULES
from ..inprocess.warehouse import Warehouse
from ..layout import PROJECT_FOLDER
from ..publishing.history import FORMAT_VERSION, THIS_RUN
from ..workspace import Call, as_call
from . import algorithms, inputs
from .checks import CHECKS, CLEARLY_MORE, Reason
from .presets import PRESETS
from .rules import Rule, limits, rule_of
from .schema import Experiment, Policy, Settings

_NOTICE = "Written by `make settings` from src/bias_audit/settings/. Do not edit."


def generated_files() -> Iterator[tuple[str, str]]:
    """One at a time, since the models that are run for the last need the first."""
    yield "macros/settings/schema.sql", _macros()
    yield "docs/settings.schema.json", json.dumps(_editor_schema(), indent=1) + "\n"
    yield "docs/settings.md", "\n".join(_reference_page()) + "\n"
    yield (
        "src/bias_audit/inprocess/ruled_out.json",
        json.dumps(_ruled_out_columns(), indent=1) + "\n",
    )


def _macros() -> str:
    """The schema as data, so that a project with only dbt installed gets the same checks."""
    values = {
        "audit_schema": _without_prose(rule_of(Settings)),
        "algorithm_schemas": {k: _without_prose(rule_of(v)) for k, v in algorithms.TYPES.items()},
        "audit_presets": PRESETS,
        "audit_checks": {name: asdict(check) for name, check in CHECKS.items()},
        "audit_constants": {
            "version": __version__,
            "default_algorithms": algorithms.PAPERS_EIGHT,
            "default_strengths": algorithms.DEFAULT_STRENGTHS,
            "columns": inputs.COLUMNS,
            "usual_names": inputs.USUAL_NAMES,
            "file_options": inputs.FILE_OPTIONS,
            "marker": MARKER,
            "gate_reasons": get_args(Reason),
            "clearly_more": CLEARLY_MORE,
            "format_version": FORMAT_VERSION,
            "stored_tables": THIS_RUN,
        },
    }
    macros = [f"{{# {_NOTICE} #}}"]
    for name, value in values.items():
        entries = value.get("properties", value).items()
        lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(entry)}" for key, entry in entries)
        macros.append(
            f"{{% macro {name}() %}}{{% set text %}}{{\n{lines}\n}}{{% endset %}}"
            "{{ return(fromjson(text)) }}{% endmacro %}"
        )
    return "\n\n".join(macros) + "\n"


def _ruled_out_columns() -> dict[str, str]:
    """As the models give them for the bookshop."""
    variables = yaml.safe_load((PROJECT_FOLDER / "examples/own_data/vars.yml").read_bytes())
    for entry in variables["audit_inputs"].values():
        entry["path"] = str(PROJECT_FOLDER / entry["path"])
    with as_call(Call()), temporary_connection() as connection:
        warehouse = Warehouse(connection, variables)
        warehouse.rules = {}
        tables = {name: warehouse.table(name) for name in RULES}
        return {
            name: ", ".join(
                f'"{own}" {kind}' for own, kind in zip(rows.columns, rows.types, strict=True)
            )
            for name, rows in tables.items()
        }


def _without_prose(value: Any) -> Any:
    if isinstance(value, dict):
        return {k: _without_prose(v) for k, v in value.items() if k not in ("description", "unset")}
    return [_without_prose(entry) for entry in value] if isinstance(value, list) else value


def _editor_schema() -> Rule:
    """Fits a file of vars, and a dbt_project.yml, which has them under `vars`."""
    properties = rule_of(Settings)["properties"]
    types = {name: rule_of(model) for name, model in algorithms.TYPES.items()}
    by_type = [
        {
            "if": {"properties": {"type": {"const": name}}, "required": ["type"]},
            "then": {"$ref": f"#/$defs/{name}"},
        }
        for name in types
    ]
    properties["audit_algorithms"] |= {
        "properties": {
            name: {"if": {"required": ["type"]}, "else": {"$ref": f"#/$defs/{name}"}}
            for name in types
        },
        "patternProperties": {"": {"allOf": by_type}},
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$comment": _NOTICE,
        "title": "bias-audit settings",
        "properties": {**properties, "vars": {"$ref": "#"}},
        "$defs": types,
    }


def _reference_page() -> Iterator[str]:
    yield from (f"<!-- {_NOTICE} -->", "# Settings", "")
    yield "[Settings in a project](python.md#settings-in-a-project) says where these go, and how to check them."
    shared = rule_of(inputs.Input)["properties"]
    sections = {
        "Vars": rule_of(Settings)["properties"],
        "Each experiment": rule_of(Experiment)["properties"],
        "Policy": rule_of(Policy)["properties"],
        "Each input": shared,
        "Single inputs": {
            f"{name}.{key}": rule
            for name, section in rule_of(inputs.Inputs)["properties"].items()
            for key, rule in section["properties"].items()
            if name == "movielens" or key not in shared
        },
        "Each re-ranker": rule_of(algorithms.Reranker)["properties"],
    }
    for title, rules in sections.items():
        yield from ("", f"## {title}", "", "| Key | Default | Meaning |", "|---|---|---|")
        yield from _rows(rules)


def _rows(rules: dict[str, Rule], prefix: str = "") -> Iterator[str]:
    for key, rule in rules.items():
        if "description" not in rule:
            continue
        default = rule.get("default")
        shown = rule.get("unset", "") if default in (None, {}, []) else f"`{_as_yaml(default)}`"
        values = ", ".join(f"`{value}`" for value in rule.get("enum", []))
        allowed = f" One of {values}." if values else limits(rule) and f" A number{limits(rule)}."
        yield f"| `{prefix}{key}` | {shown} | {rule['description']}{allowed} |"
        if key not in ("audit_inputs", "audit_policy"):  # These have sections of their own.
            yield from _rows(rule.get("properties", {}), f"{prefix}{key}.")


def _as_yaml(value: Any) -> str:
    return json.dumps(value).replace('"', "")


if __name__ == "__main__":
    for name, text in generated_files():
        (PROJECT_FOLDER / name).write_text(text, encoding="utf-8")
