"""Audits files with no project, and can write the project that would repeat it."""

import json
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

import yaml

from ..api.arguments import INPUTS, Arguments
from ..api.call import run
from ..api.result import Result
from ..errors import AuditError
from ..files import ADDRESS, local_path
from ..publishing.acceptances import read_acceptances
from ..terminal import say
from ..terms import CommandTerms
from .project import create_project, refresh_command, require_free


def check(options: Namespace) -> int:
    folder = options.write_project and local_path(options.write_project)
    report = options.report and local_path(options.report)
    if folder:
        require_free(folder)
    if options.repair_algorithm and not options.repair:
        raise AuditError("--repair-algorithm needs --repair FILE.")
    arguments = _arguments(options)
    result, applied = run(arguments)
    if options.repair:
        result = result.repair(options.repair_algorithm)
        say(_save_repair(result, local_path(options.repair)), sys.stderr)
    if report:
        result.save_report(report)
        say(f"Report: {report}", sys.stderr)
    if folder:
        create_project(folder, _for_every_night(arguments.variables, applied))
        say(f"Repeat this audit with: {refresh_command(folder)}", sys.stderr)
    texts = {
        "table": result.__repr__,
        "markdown": lambda: result.to_markdown().rstrip(),
        "brief": lambda: result.to_brief().rstrip(),
        "json": lambda: json.dumps(result.to_dict(), indent=2),
    }
    say(texts[options.format](), sys.stdout)
    return int(not result.passed)


def _save_repair(result: Result, file: Path) -> str:
    """The file may be the one in use."""
    repairs = result.repairs
    if not result.passed:
        return f"The repair does not pass, so {file} was not written."
    if repairs.is_unchanged.all() and file.exists():
        return f"The lists need no repair, so {file} is left as it is."
    result.save_repair(repairs.algorithm[0], file)
    return f"Repair: {file}"


def _arguments(options: Namespace) -> Arguments:
    keywords: dict[str, Any] = {"groups": options.group} if options.group else {}
    policy: dict[str, Any] = {}
    by_input: dict[str, dict[str, Any]] = {}
    for key, text in _pairs(options.set, "--set", "KEY=VALUE"):
        *owners, name = key.split(".")
        section = by_input if owners and owners[0] in INPUTS else keywords
        if owners == ["policy"]:
            section, owners = policy, []
        for outer in owners:
            if not isinstance(section := section.setdefault(outer, {}), dict):
                raise AuditError(f"--set gives both {outer} and {key}. Keep one of them.")
        old, value = section.get(name), _value(name, text)
        section[name] = old | value if isinstance(old, dict) and isinstance(value, dict) else value
    if options.accepted:
        if not isinstance(stated := policy.get("accepted", []), list):
            raise AuditError("--set policy.accepted is not a list. Write it in brackets.")
        policy["accepted"] = stated + _accepted(local_path(options.accepted))
    inputs = {name: getattr(options, name) for name in INPUTS}
    columns = dict(_pairs(options.column, "--column", "OURS=YOURS"))
    algorithms = keywords.pop("algorithms", None)
    return Arguments.read(
        CommandTerms(),
        inputs,
        columns,
        by_input,
        None,
        keywords,
        policy=policy,
        algorithms=algorithms,
    )


def _accepted(file: Path) -> list[dict[str, Any]]:
    """The command has one experiment, which stands for the project's, whatever that is called."""
    if not file.is_file():
        raise AuditError(
            f"--accepted is {file}, which is not a file. Name a project's accepted.yml."
        )
    entries = read_acceptances(file)
    names = sorted({entry["experiment"].lower() for entry in entries if "experiment" in entry})
    if len(names) < 2:
        return [{k: v for k, v in entry.items() if k != "experiment"} for entry in entries]
    if "main" not in names:
        raise AuditError(
            f"{file} has entries for the experiments {', '.join(names)}, and check runs only one. "
            "Give it a file with the entries of that one."
        )
    return [entry for entry in entries if entry.get("experiment", "main").lower() == "main"]


def _pairs(texts: list[str], flag: str, form: str) -> list[tuple[str, str]]:
    for text in texts:
        if "=" not in text:
            raise AuditError(f"{flag} is {text!r}. Write it as {flag} {form}.")
    return [text.partition("=")[::2] for text in texts]


def _value(name: str, text: str) -> Any:
    """YAML, except where the value can only be text, such as | or 0."""
    is_text = name.endswith(
        ("separator", "delimiter", "padding", "decimal", "date_format", "sheet", "compare_to")
    )
    if is_text and not text.startswith("{"):
        return text
    try:
        return yaml.safe_load(text)
    except yaml.YAMLError:
        raise AuditError(
            f"--set {name} is {text!r}, which is not valid YAML. Check its brackets and quotes."
        ) from None


def _for_every_night(variables: dict[str, Any], applied: dict[str, Any]) -> dict[str, Any]:
    inputs = {}
    for name, entry in variables["audit_inputs"].items():
        paths = [p if ADDRESS.match(p) else str(local_path(p).absolute()) for p in entry["path"]]
        own = {
            **entry,
            "path": paths if paths[1:] else paths[0],
            "columns": applied[name]["columns"] or None,
        }
        inputs[name] = {key: value for key, value in own.items() if value is not None}
    return {**variables, "audit_inputs": inputs}
