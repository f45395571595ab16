"""Advice in the caller's own terms: an argument of audit(), a flag of `check`, or a project's YAML."""

import json
import re
import shlex
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from ..read.data import Audit, Row, distinct
from ..read.sizes import largest_sizes
from .wording import code, name


def setting(audit: Audit, section: str, values: dict[str, Any], experiment: str = "") -> str:
    """What to do to give these settings, as a clause. `section` is experiments, policy, algorithms or inputs."""
    if audit.caller == "call":
        named = (
            values if section == "experiments" else {section.replace("inputs", "options"): values}
        )
        return passing(named, "audit")
    if audit.caller == "check":
        named = {section: values} if section == "algorithms" else values
        prefix = "policy." * (section == "policy")
        pairs = (f"{prefix}{key}={as_yaml(value)}" for key, value in named.items())
        return "add " + code(" ".join(f"--set {shlex.quote(pair)}" for pair in pairs))
    lines = (code(f"{as_yaml(key)}: {as_yaml(value)}") for key, value in values.items())
    place = f"audit_{section}" + f".{name(experiment)}" * (section == "experiments")
    if section == "experiments" and audit.settings["preset"]:
        place += ", which must then be written out in full, since it replaces the preset's"
    return f"set {' and '.join(lines)} under {place}"


def flags(values: dict[str, str]) -> str:
    return "add " + code(_as_flags(values))


def _as_flags(values: dict[str, str]) -> str:
    return " ".join(f"--{key.replace('_', '-')}={shlex.quote(own)}" for key, own in values.items())


def passing(keywords: dict[str, Any], function: str) -> str:
    arguments = ", ".join(f"{key}={_python(value)}" for key, value in keywords.items())
    return f"pass {code(arguments)} to {function}()"


def method_call(method: str, arguments: list[str], keywords: dict[str, str]) -> str:
    given = [*map(_python, arguments), *(f"{key}={_python(own)}" for key, own in keywords.items())]
    return "call " + code(f"{method}({', '.join(given)})")


def add_group(audit: Audit, experiment: str, group: list[str]) -> str:
    if audit.caller == "check":
        return "add " + code(f"--group {shlex.quote('+'.join(group))}")
    groups = [*audit.settings["experiments"][experiment]["groups"], group]
    listed = [own if own[1:] else own[0] for own in groups]
    return setting(audit, "experiments", {"groups": listed}, experiment)


def accept(audit: Audit, entry: Row) -> str:
    """`entry` names a check, or what regressions have in common. The command adds their sizes itself."""
    return _accept_each(audit, [entry])


def accept_all_of(audit: Audit, algorithm: str) -> str:
    """Whatever fails a candidate by its mix of categories."""
    checks = distinct(
        row["check_name"]
        for row in audit.checks
        if row["gate_reason"] and row["algorithm"] == algorithm and audit.is_told_by_a_story(row)
    )
    categories = sorted({row["category"] for row in _failing(audit, {"algorithm": algorithm})})
    # The command writes an entry for each result. Elsewhere, one for a whole system would let later faults through.
    own = [{"category": name} for name in categories]
    entries = ([{}] * bool(own) if audit.caller == "project" else own) + [
        {"check": name} for name in checks
    ]
    return _accept_each(audit, [entry | {"algorithm": algorithm} for entry in entries])


def _accept_each(audit: Audit, entries: list[Row]) -> str:
    if audit.caller == "project":
        commands = (
            f"bias-audit accept {_as_flags(own)} --reason=... --expires=30d" for own in entries
        )
        return "run " + " and ".join(map(code, commands))
    terms = {"reason": "...", "expires": f"{audit.clock_time + timedelta(30):%Y-%m-%d}"}
    sized = [
        entry | sizes | terms
        for entry in entries
        for sizes in largest_sizes(audit, _failing(audit, entry))
    ]
    return setting(audit, "policy", {"accepted": sized})


def _failing(audit: Audit, entry: Row) -> list[Row]:
    return [
        row
        for row in (audit.checks if "check" in entry else audit.regressions)
        if all(row[key.replace("check", "check_name")] == value for key, value in entry.items())
        and (row.get("gate_reason") or row.get("is_breach"))
    ]


def as_yaml(value: Any) -> str:
    return _on_one_line(value, _yaml_scalar)


def _python(value: Any) -> str:
    return _on_one_line(value, _python_scalar)


def _on_one_line(value: Any, scalar: Callable[[Any], str]) -> str:
    """YAML and Python write their mappings and lists alike."""
    if isinstance(value, dict):
        pairs = (f"{scalar(key)}: {_on_one_line(own, scalar)}" for key, own in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list):
        return f"[{', '.join(_on_one_line(own, scalar) for own in value)}]"
    return scalar(value)


def _yaml_scalar(value: Any) -> str:
    """Text is quoted wherever YAML could take it for something else."""
    if not isinstance(value, str):
        return json.dumps(value)
    is_word = value.lower() in ("y", "n", "yes", "no", "on", "off", "true", "false", "null")
    is_plain = re.fullmatch(r"[^\W\d_][\w+.]*", value) and not is_word
    return value if is_plain else json.dumps(value, ensure_ascii=not value.isprintable())


def _python_scalar(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)
