"""An audit as a few numbers, under keys that experiment trackers accept."""

import hashlib
import re

from .data import Audit, Row, fetch

_OF_THE_AUDIT = ("passed", "problem_count")
_OF_A_SYSTEM = {
    "moved_share": ("taste_fit", "max(moved_share) filter (group_attribute = 'all')"),
    "taste_slope": ("taste_fit", "max(taste_slope) filter (group_attribute = 'all')"),
    "worst_excess": ("scorecard", "max(worst_excess)"),
    "worst_relevance_ratio": ("accuracy_gaps", "min(adjusted_ratio)"),
}
# MLflow allows these characters, and may store a key as a path of at most 250.
_PLAIN_NAME = re.compile(r"\w[\w.\- ]{0,79}")


def metrics(audit: Audit) -> dict[str, float]:
    numbers = dict(zip(_OF_THE_AUDIT, (audit.is_passed, audit.problem_count), strict=True))
    for experiment in audit.settings["experiments"]:
        for metric, (table, pick) in _OF_A_SYSTEM.items():
            rows = audit.relation(table, experiment)
            for row in fetch(rows.aggregate(f"algorithm, {pick} as value", "algorithm")):
                numbers[f"{_system(experiment, row)}/{metric}"] = row["value"]
    return {key: float(value) for key, value in numbers.items() if value is not None}


def _system(experiment: str, row: Row) -> str:
    """It hangs on no other experiment or algorithm, so a key is the same in every run."""
    names = [row["algorithm"]] if experiment == "main" else [experiment, row["algorithm"]]
    return "/".join(map(_key_part, names))


def _key_part(name: str) -> str:
    if _PLAIN_NAME.fullmatch(name) and name not in _OF_THE_AUDIT:
        return name
    return re.sub(r"\W", "_", name[:70]) + "-" + hashlib.sha256(name.encode()).hexdigest()[:6]
