"""Turns the call's arguments into the vars of a project."""

import copy
import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

from ..errors import AuditError
from ..terms import OWN_OPTIONS, Terms

INPUTS = ("interactions", "items", "served_lists", "users")
_COLUMNS = {
    "interactions": ("user_id", "item_id", "rating", "occurred_at", "weight", "is_test"),
    "items": ("item_id", "category", "title", "available_from", "available_until"),
    "served_lists": (
        "user_id",
        "item_id",
        "rank",
        "score",
        "algorithm",
        "served_at",
        "experiment",
        "fold",
        "list_id",
    ),
}


@dataclass
class Arguments:
    variables: dict[str, Any]
    terms: Terms
    frames: dict[str, Any] = field(default_factory=dict)
    shared_columns: set[str] = field(default_factory=set)

    @classmethod
    def read(
        cls,
        terms: Terms,
        inputs: dict[str, Any],
        columns: Mapping[str, str] | None,
        options: Mapping[str, Mapping[str, Any]] | None,
        settings: Mapping[str, Any] | None,
        keywords: dict[str, Any],
        **variables: Any,
    ) -> "Arguments":
        given = {name: data for name, data in inputs.items() if data is not None}
        if settings is None and not given:
            raise AuditError(
                "Pass interactions and items, or settings. For the demo, pass settings={}."
            )
        for name, value in {"columns": columns, "options": options, "settings": settings}.items():
            if not isinstance(value, Mapping | None):
                raise AuditError(f"{name} is a {type(value).__name__}. Pass a dict.")
        own = cls(_plain(settings or {}), terms)
        for key in own.variables:
            if not str(key).startswith("audit_"):
                raise AuditError(
                    f"settings has the key {key!r}. Its keys are a project's vars, such as audit_inputs."
                )
        if settings is None:
            # There is no history to compare with, and a pass must mean that something was checked.
            own.variables["audit_policy"] = {"fail_on": "any", "require_evidence": True}
        for key, value in variables.items():
            if value is not None:
                own._merge([f"audit_{key}"], _plain(value))
        for name, data in given.items():
            own._add_input(name, data)
        for name, entry in (options or {}).items():
            own._merge(["audit_inputs", name], _plain(entry))
        for key, value in _plain(keywords).items():
            own._add_keyword(key, value)
        own._share(_plain(columns or {}))
        is_one_attribute = _has_one_value_each(given.get("users"))
        own._read_frames()
        if (
            is_one_attribute
            and settings is None
            and not ("groups" in keywords or own._label_columns()["users"])
        ):
            own._add_keyword("groups", own.frames["users"].column_names[1:])
        if (
            settings is None
            and "compare_to" in keywords
            and "fail_on" not in (variables["policy"] or {})
        ):
            own._merge(["audit_policy", "fail_on"], "regression")
        own.variables["audit_standalone"] = True
        return own

    def _merge(self, path: list[str], value: Any) -> None:
        parent = self.variables
        for key in path[:-1]:
            parent[key] = parent[key] if isinstance(parent.get(key), dict) else {}
            parent = parent[key]
        old = parent.get(path[-1])
        parent[path[-1]] = (
            {**old, **value} if isinstance(old, dict) and isinstance(value, dict) else value
        )

    def _add_input(self, name: str, data: Any) -> None:
        paths = data if isinstance(data, list) and data else [data]
        if all(isinstance(path, str | os.PathLike) for path in paths):
            path = _plain(data)
        else:
            self.frames[name], path = data, f"({name}, in memory)"
        self._merge(["audit_inputs", name], {"path": path, "ref": None, "source": None})

    def _add_keyword(self, key: str, value: Any) -> None:
        if key in OWN_OPTIONS:
            self._merge(["audit_inputs", OWN_OPTIONS[key], key], value)
            return
        if key in ("keep", "drop", "missing_values"):
            option = self.terms.setting_name(["audit_inputs", "interactions", key])
            raise AuditError(f"{key} is an option of one input. Give it as {option}.")
        if "audit_preset" in self.variables and not self.variables.get("audit_experiments"):
            raise AuditError(
                f"{key} would replace the preset's experiments. Give them whole, in settings."
            )
        for name in list(self.variables.get("audit_experiments") or ["main"]):
            is_one_group = key == "groups" and isinstance(value, str)
            self._merge(["audit_experiments", name, key], [value] if is_one_group else value)

    def _label_columns(self) -> dict[str, list[str]]:
        """The columns of users and of items that the experiments name."""
        experiments = [
            e
            for e in (self.variables.get("audit_experiments") or {"main": {}}).values()
            if isinstance(e, dict)
        ]
        labels: dict[str, list[str]] = {"users": [], "items": []}
        for experiment in experiments:
            taxonomy = experiment.get("category_by") or "category"
            derived = taxonomy if isinstance(taxonomy, dict) else {"": taxonomy}
            labels["items"] += map(str, derived.values())
            labels["users"] += [str(derived["own"])] if "own" in derived else []
            for entry in _entries(experiment.get("unavailable")):
                if isinstance(entry, dict):
                    labels["users"] += [str(name) for name in entry if name != "category"]
            labels["users"] += [
                str(name)
                for group in _entries(experiment.get("groups"))
                for joined in (group if isinstance(group, list) else [group])
                for name in (joined, *str(joined).split("+"))
            ]
        return labels

    def _read_frames(self) -> None:
        for name, data in self.frames.items():
            from ..ingest.frames import as_table  # Arrow is slow to import.

            mapped = self.variables["audit_inputs"][name].get("columns")
            mapped = {k: str(v) for k, v in mapped.items()} if isinstance(mapped, dict) else {}
            labels = set(self._label_columns().get(name, [])) - {"activity", "popularity", "all"}
            # Where no column is named, the values of {id: value} are not read, and any name will do.
            label = "" if len(labels) > 1 else min(labels, default="group")
            self.frames[name] = as_table(data, name, mapped.values(), mapped.get(label, label))

    def _share(self, columns: dict[str, str]) -> None:
        attributes, taxonomies = self._label_columns().values()
        wanted = {
            "interactions": _COLUMNS["interactions"],
            "served_lists": (*_COLUMNS["served_lists"], *attributes),
            "items": (*_COLUMNS["items"], *taxonomies),
            "users": ("user_id", *attributes),
        }
        entries = self.variables.get("audit_inputs") or {}
        for ours, theirs in columns.items():
            known = sorted({str(name) for names in wanted.values() for name in names})
            if ours not in known:
                hint = "".join(
                    f' Did you mean "{name}"?' for name in get_close_matches(str(ours), known, 1)
                )
                hint = " Write our name first, and yours second." if theirs in known else hint
                argument = self.terms.setting_name(["audit_inputs", "items", "columns"])
                raise AuditError(
                    f'{argument} maps "{ours}", which is not one of: {", ".join(known)}.{hint}'
                )
            for name, names in wanted.items():
                if (
                    ours in names
                    and name in entries
                    and ours not in ((entries[name] or {}).get("columns") or {})
                ):
                    self._merge(["audit_inputs", name, "columns", ours], theirs)
                    self.shared_columns.add(ours)


def _has_one_value_each(users: Any) -> bool:
    """A Series, or {id: value}."""
    if isinstance(users, Mapping):
        return all(
            isinstance(value, str) or not isinstance(value, Collection) for value in users.values()
        )
    return getattr(users, "ndim", None) == 1 and hasattr(users, "to_frame")


def _entries(value: Any) -> list[Any]:
    """What is no list is refused with the settings."""
    return value if isinstance(value, list) else []


def _plain(value: Any) -> Any:
    """A copy that holds only what YAML can."""
    if isinstance(value, Mapping):
        return {key: _plain(entry) for key, entry in value.items()}
    if isinstance(value, set | frozenset):
        return _plain(sorted(value, key=str))
    if isinstance(value, list | tuple | range):
        return [_plain(entry) for entry in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, type):  # A user's recommender.
        return f"{value.__module__}:{value.__qualname__}"
    return value.tolist() if hasattr(value, "tolist") else copy.copy(value)
