"""Tunes and trains every algorithm of every experiment."""

import math
from collections.abc import Callable, Iterator
from typing import Any, Protocol

from ..errors import AuditError
from ..terminal import show_progress
from ..workspace import work_folder
from .cache import ListCache
from .cohort import TUNING_FOLD, Cohort
from .fit import Fit, lists_table
from .plan import Plan, plan_experiment
from .recommenders import is_deterministic
from .trainer import Trainer
from .tuning import validation_ndcgs


class Runner(Protocol):
    def __call__(self, fits: list[Fit]) -> Iterator[tuple[Fit, float, dict[str, Any]]]:
        """Yield each fit, its validation nDCG if it is a trial, and its part of the ledger row."""
        ...


def train(settings: dict[str, Any], read_cohort: Callable[[str], Cohort]) -> list[dict[str, Any]]:
    """One ledger row per fit, naming the Parquet file of its lists."""
    store, rows = ListCache(work_folder("training")), []
    for experiment in settings["experiments"]:
        cohort = read_cohort(experiment)
        trainer = Trainer(cohort, store)
        plans = plan_experiment(settings, experiment, cohort.shape[0], cohort.has_ratings)
        trainer.peak_bytes([fit for plan in plans for fit in [*plan.trials(), plan.template]])
        rows += tune_and_fit(plans, _local_runner(trainer))
    store.prune()
    if rows:
        trained = sum(row["was_trained"] for row in rows)
        show_progress(f"Trained {trained} models; {len(rows) - trained} were unchanged and reused.")
    return rows


def tune_and_fit(plans: list[Plan], run: Runner) -> list[dict[str, Any]]:
    trials = list(run([fit for plan in plans for fit in plan.trials()]))
    rows, final_fits = [], []
    for plan in plans:
        own = [trial for trial in trials if trial[0].algorithm == plan.template.algorithm]
        chosen = _best_setting(plan, {fit.setting_text: ndcg for fit, ndcg, _ in own})
        final_fits += plan.final_fits(chosen)
        for fit, _, row in own:
            flags = {"is_chosen": fit.setting == chosen, "is_eligible": fit.setting in plan.grid}
            rows.append({**_ledger_row(fit, "trial"), **flags, **row})
    return rows + [{**_ledger_row(fit, "audited"), **row} for fit, _, row in run(final_fits)]


def _best_setting(plan: Plan, scores: dict[str, float]) -> dict[str, Any]:
    """The earlier setting wins a tie."""
    if len(plan.grid) == 1:
        return plan.grid[0]
    scored = [fit for fit in plan.trials() if not math.isnan(scores[fit.setting_text])]
    eligible = [fit for fit in scored if fit.setting in plan.grid]
    if not eligible:
        raise AuditError(
            f"Experiment {plan.template.experiment} has too few rows to tune "
            f"{plan.template.algorithm}. Give each of its settings a single value."
        )
    return max(eligible, key=lambda fit: scores[fit.setting_text]).setting


def _ledger_row(fit: Fit, role: str) -> dict[str, Any]:
    return {
        "experiment": fit.experiment,
        "algorithm": fit.algorithm,
        "role": role,
        "variant": fit.setting_text,
        "fold": fit.fold,
        "seed": None if is_deterministic(fit.type) else fit.seed,
    }


def _local_runner(trainer: Trainer) -> Runner:
    def run(fits: list[Fit]) -> Iterator[tuple[Fit, float, dict[str, Any]]]:
        for fit, lists, seconds in trainer.run(fits):
            table = lists_table(lists, trainer.cohort)
            key = trainer.key(fit)
            path = trainer.store.export(table, key, fit.list_length)
            ndcg = math.nan
            if fit.fold == TUNING_FOLD:
                scores = validation_ndcgs(lists, trainer.cohort, fit.list_length)
                ndcg = scores.mean() if len(scores) else math.nan
            row = {"was_trained": seconds is not None, "seconds": seconds}
            yield fit, ndcg, {**row, "cache_key": key, "lists_path": path}

    return run
