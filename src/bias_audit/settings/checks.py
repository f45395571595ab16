"""The catalogue of checks. `make settings` hands it to SQL, and docs/checks.md has a heading for each name."""

from dataclasses import dataclass, replace
from typing import Literal

# The reasons of the gate. Of several, it gives the first.
Reason = Literal[
    "breach", "logs_too_old", "nothing_judged", "all_clear_withheld", "input_shrank", "not_enough_evidence"
]  # fmt: skip
KEYS = ("experiment", "algorithm", "group_attribute", "user_group", "category")


@dataclass(frozen=True)
class Check:
    fails_as: Reason | None
    """A breach fails by `fail_on`, any other reason blocks a pass, and None only informs."""
    one_for_each: str
    """The last of KEYS that tells its rows apart. An acceptance may name no later one."""
    has_history: bool = False
    needs_evidence: bool = True
    """Whether it fails only under `require_evidence`."""
    model: str | None = None
    """Its rows come from models/checks/check_audit__MODEL.sql. By default that is its own name."""
    is_of_the_system: bool = False
    """Whether it is about the recommender, and not about the data."""

    @property
    def keys(self) -> tuple[str, ...]:
        return KEYS[: KEYS.index(self.one_for_each) + 1]


_FAULT = Check("breach", "user_group", has_history=True, is_of_the_system=True)
_CAVEAT = Check("all_clear_withheld", "algorithm", model="caveats")
_REMARK = replace(_CAVEAT, fails_as=None)

CHECKS = {
    "disparity": Check("breach", "category", has_history=True, needs_evidence=False),
    "regression": Check("breach", "category", needs_evidence=False),
    "taste_slope": _FAULT,
    "moved_share": _FAULT,
    "unserved_group": _FAULT,
    "relevance": _FAULT,
    "relevance_gap": replace(_FAULT, model="relevance"),
    "hidden_split": replace(_FAULT, fails_as="all_clear_withheld", one_for_each="group_attribute", model="searches"),
    "recent_change": replace(_FAULT, fails_as="all_clear_withheld", model="searches"),
    "top_slots": Check("all_clear_withheld", "algorithm", has_history=True, model="caveats"),
    "evidence": Check("not_enough_evidence", "group_attribute", has_history=True),
    "nothing_judged": Check("nothing_judged", "experiment"),
    "input_shrank": Check("input_shrank", "experiment"),
    "logs_too_old": Check("logs_too_old", "experiment", needs_evidence=False),
    "history_follows_lists": _CAVEAT,
    "mixed_events": _CAVEAT,
    "users_without_history": _CAVEAT,
    "ties_at_the_cut": _CAVEAT,
    "reversed_scores": _CAVEAT,
    "heavy_users": _CAVEAT,
    "unknown_items": _CAVEAT,
    "unmatched_titles": _CAVEAT,
    "unavailable_shown": _CAVEAT,
    "partly_available": _CAVEAT,
    "new_items": _CAVEAT,
    "arms_served_apart": _CAVEAT,
    "arms_unlike": _CAVEAT,
    "left_out_slots": _CAVEAT,
    "low_ratings": _CAVEAT,
    "recent_history": _CAVEAT,
    "repeated_choices": _CAVEAT,
    "split_labels": _CAVEAT,
    "small_category": _REMARK,
    "unknown_users": _REMARK,
    "groups_from_history": _REMARK,
}  # fmt: skip

# An entry accepts a cell by naming no check, and nothing accepts the state of a whole experiment.
NAMED_CHECKS = [
    name for name, check in CHECKS.items() if check.one_for_each not in ("category", "experiment")
]

# How much more a group must move than everyone, or than the next group, to be told first or as the hardest hit.
CLEARLY_MORE = 1.25
