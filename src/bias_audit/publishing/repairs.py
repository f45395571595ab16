"""The file that `Repair` loads, made from the published tables."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

from ..database import rows_where
from ..errors import AuditError
from ..reports.read.data import Audit, Row, distinct, fetch
from ..reports.summary import verdicts


def repair_document(audit: Audit, algorithm: str, experiment: str | None) -> dict[str, Any]:
    known = _repairs(audit)
    fitting = [own for own, name in known if name == algorithm and experiment in (None, own)]
    if len(fitting) != 1:
        choices = ", ".join(f"{name} in {own}" for own, name in known) or "none"
        raise AuditError(
            f"Name a repair or a re-ranker with `method: group`, and its experiment if it has several. "
            f"You named {algorithm!r}; this audit has: {choices}."
        )
    [experiment] = fitting
    rows = fetch(
        rows_where(audit.marts["rerank_offsets"], experiment=experiment, algorithm=algorithm)
    )
    first, options = rows[0], audit.settings["experiments"][experiment]
    if first["depth"] is None:
        raise AuditError(
            "This audit did not store how deep the repair looks. Refresh it, and then save the repair."
        )
    if first["depth"] <= options["list_length"]:
        raise AuditError(
            f"{algorithm} had no candidates beyond the {options['list_length']} that were shown, so its "
            "offsets would undo any repair in use. Log more candidates than you show."
        )
    listed = rows_where(audit.marts["rerank_items"], experiment=experiment)
    items = dict(
        listed.aggregate("category, list(item_id order by item_id)").order("category").fetchall()
    )
    own_column = options.get("own_column")
    document = {
        **{
            key: first[key]
            for key in ("experiment", "algorithm", "depth", "score_basis", "breaks_ties_by_user")
        },
        "list_length": options["list_length"],
        "overlap": "full" if own_column else options["overlap"],
        "seed": audit.run["seed"],
    }
    rows = [row for row in rows if row["fold"] == first["fold"]]
    if account := audit.repair(experiment, algorithm):
        return {
            "format_version": 2,
            **document,
            "is_passed": verdicts.of_system(audit, experiment, algorithm) == verdicts.PASSES,
            **_of_a_repair(rows, account, options),
            "items": items,
        }
    groups = _by_group(rows)[first["group_attribute"]]
    # Each group's own items are those with its label, so one offset on that label does the same.
    for label, group in groups.items() if own_column else ():
        offset = group["offsets"].get("own", 0) - group["offsets"].get("other", 0)
        group["offsets"] = {label.lower(): offset} if label.lower() in items else {}
    keys = {key: first[key] for key in ("fold", "group_attribute")}
    return {"format_version": 1, **document, **keys, "groups": groups, "items": items}


def _of_a_repair(rows: list[Row], account: Row, options: dict[str, Any]) -> dict[str, Any]:
    return {
        **{key: account[key] for key in ("is_unchanged", "pull", "ordering_pull")},
        "history_weight": options["history_weight"],
        "own_attribute": options.get("own_column"),
        "mean_taste": {row["category"]: row["mean_taste"] for row in rows},
        "attributes": _by_group(rows),
    }


def _by_group(rows: list[Row]) -> dict[str, dict[str, Any]]:
    attributes: dict[str, dict[str, Any]] = {}
    for row in rows:
        group = attributes.setdefault(row["group_attribute"], {}).setdefault(
            row["user_group"], {"tie_break": row["tie_break"], "offsets": {}}
        )
        group["offsets"][row["category"]] = row["score_offset"]
        if row["ordering_offset"] is not None:
            group.setdefault("ordering", {})[row["category"]] = row["ordering_offset"]
    return attributes


def can_replace(document: dict[str, Any]) -> bool:
    """One on ranks adds to the repair in use, and one that changes nothing may owe its pass to it."""
    return document["score_basis"] == "score" and not document.get("is_unchanged")


def as_text(document: dict[str, Any]) -> str:
    return json.dumps(document, separators=(",", ":")) + "\n"


def write_repairs(audit: Audit, folder: Path) -> None:
    """Each repair under past/ by its day and content, and under a name that stays if it can replace the last."""
    for experiment, algorithm in _repairs(audit):
        try:
            document = repair_document(audit, algorithm, experiment)
        except AuditError:
            continue  # The summary says that it had no candidates.
        name = f"{_file_name(experiment)}.{_file_name(algorithm)}"
        (folder / "past").mkdir(parents=True, exist_ok=True)
        text = as_text(document)
        paths = [f"past/{name}.{audit.run['run_at']:%Y-%m-%d}.{_digest(text)}.json"]
        is_sound = document.get("is_passed", True)  # A group's offsets aim at no pass.
        if is_sound and can_replace(document) and not audit.has_doubtful_input(experiment):
            paths.append(f"{name}.json")
        for path in paths:
            (folder / path).write_text(text, encoding="utf-8")


def _repairs(audit: Audit) -> list[tuple[str, str]]:
    if not audit.settings["rerankers"]:
        return []
    return distinct(
        audit.marts["rerank_offsets"].select("experiment, algorithm").order("all").fetchall()
    )


def _file_name(name: str) -> str:
    plain = re.sub("[^a-z0-9_-]+", "-", name.lower())[:60]
    return name if plain == name else f"{plain}-{_digest(name)}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]
