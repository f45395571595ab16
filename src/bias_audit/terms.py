"""How each way in spells a setting. A path is a project's, such as ["audit_inputs", "items", "sheet"].

Messages take their spelling from here. macros/settings/terms.sql has a project's, for a host with no Python.
"""

from collections.abc import Sequence
from typing import ClassVar, Literal

Caller = Literal["call", "check", "project"]
Keys = Sequence[str | int]

# Options that one input alone has need no name for it.
OWN_OPTIONS = {
    "category_separator": "items",
    "bands": "users",
    **dict.fromkeys(
        ("match", "list_separator", "padding", "ranks", "min_match_share"), "served_lists"
    ),
}


def _dotted(first: str | int, *rest: str | int) -> str:
    return str(first) + "".join(f"[{key}]" if type(key) is int else f".{key}" for key in rest)


class Terms:
    """A project's YAML."""

    caller: ClassVar[Caller] = "project"

    def setting_name(self, path: Keys) -> str:
        return _dotted(*path)


class CallTerms(Terms):
    """The arguments of audit(). The other methods stand in for the macros of their names."""

    caller: ClassVar[Caller] = "call"

    def setting_name(self, path: Keys) -> str:
        match path:
            case ["audit_experiments", "main"]:
                return "The audit"
            case ["audit_experiments", "main", *keys]:
                return _dotted(*keys)
            case ["audit_inputs", str(name)]:
                return self._input(name)
            case ["audit_inputs", str(name), "path", *keys]:
                return _dotted(self._input(name), *keys)
            case ["audit_inputs", str(name), str(key), *keys]:
                is_own = key == "columns" or OWN_OPTIONS.get(key) == name
                return _dotted(key if is_own else self._option(name, key), *keys)
            case ["audit_policy" | "audit_algorithms" | "audit_seed" as section, *keys]:
                return _dotted(str(section).removeprefix("audit_"), *keys)
        return _dotted(*path)

    def _input(self, name: str) -> str:
        return name

    def _option(self, name: str, key: str) -> str:
        return f'options["{name}"]["{key}"]'

    def set_setting(self, path: Keys, value: str) -> str:
        name = self.setting_name(path)
        return (
            f"pass {name}={value} to audit()" if name.isidentifier() else f"set {name} to {value}"
        )

    def give_input(self, name: str) -> str:
        return f"Pass {name} too."

    def map_column(self, input_name: str, ours: str) -> str:
        return f'Map it with columns={{"{ours}": NAME}}'

    def yaml_hint(self, text: str) -> str:
        return ""


class CommandTerms(CallTerms):
    """The flags of `bias-audit check`."""

    caller: ClassVar[Caller] = "check"

    def _input(self, name: str) -> str:
        return "--" + name.replace("_", "-")

    def _option(self, name: str, key: str) -> str:
        return f"{name}.{key}"

    def setting_name(self, path: Keys) -> str:
        if path[0] == "audit_inputs" and list(path[2:]) == ["columns"]:
            return "--column"
        if list(path) == ["audit_experiments", "main", "groups"]:
            return "--group"
        return super().setting_name(path)

    def set_setting(self, path: Keys, value: str) -> str:
        quoted = f"'{value}'" if value.startswith("{") else value
        return f"add --set {self.setting_name(path)}={quoted}"

    def give_input(self, name: str) -> str:
        return f"Add {self._input(name)}."

    def map_column(self, input_name: str, ours: str) -> str:
        return f"Map it with --column {ours}=NAME"

    def yaml_hint(self, text: str) -> str:
        return text


MACROS = ("setting_name", "set_setting", "give_input", "map_column", "yaml_hint")
