"""Turns the schema into plain JSON Schema, with the fix for a wrong value beside each rule."""

from typing import Any

from pydantic import BaseModel

Rule = dict[str, Any]


def rule_of(model: type[BaseModel]) -> Rule:
    schema = model.model_json_schema()
    return _plain(schema, schema.pop("$defs", {}))


def _plain(rule: Rule, definitions: dict[str, Rule]) -> Rule:
    """Without references, titles and nulls, which the checker in SQL would have to follow."""
    rule = {key: value for key, value in rule.items() if key != "title" and value is not None}
    if choices := [choice for choice in rule.pop("anyOf", []) if choice != {"type": "null"}]:
        choices = [_plain(choice, definitions) for choice in choices]
        return {**choices[0], **rule} if len(choices) == 1 else {**rule, "anyOf": choices}
    if reference := rule.pop("$ref", None):
        return _plain({**definitions[reference.rpartition("/")[2]], **rule}, definitions)
    if "properties" in rule:
        rule["properties"] = {k: _plain(v, definitions) for k, v in rule["properties"].items()}
    for key in ("items", "additionalProperties"):
        if isinstance(rule.get(key), dict):
            rule[key] = _plain(rule[key], definitions)
    if fix := _fix(rule):
        rule["errorMessage"] = fix
    return rule


def _fix(rule: Rule) -> str | None:
    if rule.get("format") == "moment":
        return "Write a date as 2026-03-31, or a UTC time as 2026-03-31 18:00:00."
    if rule.get("format") == "value":
        return 'Give a value or a list of values. "" stands for an empty one.'
    if rule["type"] in ("integer", "number"):
        return f"Use a {'whole' if rule['type'] == 'integer' else 'decimal'} number{limits(rule)}."
    if rule["type"] == "string" and "enum" not in rule:
        return "It must be text, so put it in quotes."
    return "Use true or false, without quotes." if rule["type"] == "boolean" else None


def limits(rule: Rule) -> str:
    words = {"exclusiveMinimum": "above", "minimum": "from", "maximum": "to"}
    return "".join(f" {word} {rule[key]}" for key, word in words.items() if key in rule)
