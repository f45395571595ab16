"""Decides which fits an experiment needs."""

from dataclasses import dataclass, replace
from typing import Any

from ..settings.candidates import DEFAULT_CANDIDATES
from .cohort import TUNING_FOLD
from .fit import Fit
from .recommenders import NEEDS_RATINGS, is_deterministic
from .tuning import expand_grid

# Up to this size candidates are always kept, so that adding a re-ranker later trains nothing.
_CHEAP_USER_COUNT = 20_000


@dataclass(frozen=True)
class Plan:
    """One algorithm in one experiment."""

    template: Fit
    grid: list[dict[str, Any]]
    extra_trials: list[dict[str, Any]]
    """Settings that are tried and reported, but never chosen."""
    folds: list[int | None]
    seeds: list[int]
    """Settings are tuned under the first."""

    def trials(self) -> list[Fit]:
        settings = self.grid + self.extra_trials
        trial = replace(self.template, fold=TUNING_FOLD, depth=self.template.list_length)
        return [replace(trial, setting=setting) for setting in settings if len(settings) > 1]

    def final_fits(self, setting: dict[str, Any]) -> list[Fit]:
        return [
            replace(self.template, setting=setting, fold=fold, seed=seed)
            for seed in self.seeds
            for fold in self.folds
        ]


def candidate_count(reranker: dict[str, Any], list_length: int) -> int:
    return max(list_length, reranker.get("candidates") or max(DEFAULT_CANDIDATES, 2 * list_length))


def plan_experiment(
    settings: dict[str, Any], experiment: str, user_count: int, has_ratings: bool
) -> list[Plan]:
    options = settings["experiments"][experiment]
    length, fold_count = options["list_length"], options["split"]["fold_count"]
    plans = []
    for name, algorithm in settings["algorithms"].items():
        kind = algorithm["type"]
        if kind in NEEDS_RATINGS and settings["has_default_algorithms"] and not has_ratings:
            continue
        rerankers = [entry for entry in settings["rerankers"].values() if entry["base"] == name]
        rerankers += [{}] if user_count <= _CHEAP_USER_COUNT else []
        depth = max((candidate_count(entry, length) for entry in rerankers), default=length)
        grid = expand_grid(algorithm["settings"])
        extras = expand_grid({**grid[0], **algorithm["also_try"]})
        plans.append(
            Plan(
                Fit(experiment, name, kind, grid[0], None, settings["seed"], length, depth),
                grid,
                [setting for setting in extras if setting not in grid],
                list(range(fold_count)) or [None],
                settings["seeds"][: 1 if is_deterministic(kind) else None],
            )
        )
    return plans
