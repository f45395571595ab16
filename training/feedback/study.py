"""Runs every loop of every experiment that asks for feedback, side by side."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

from threadpoolctl import threadpool_limits

from ...terminal import show_progress
from ...workspace import memory_budget, thread_count, work_folder
from ..cache import ListCache
from ..capacity import require_room
from ..cohort import Cohort
from ..reranking.catalog import Catalog
from ..reranking.study import Reader
from ..reranking.weighting import Weighting
from .loop import CONTROL, Loop, Stage

_SECONDS_BETWEEN_REPORTS = 5


def simulate(
    settings: dict[str, Any],
    fits: list[dict[str, Any]],
    read: Reader,
    read_cohort: Callable[[str], Cohort],
) -> list[dict[str, Any]]:
    """One ledger row per algorithm, repeat and round. `fits` are training's rows."""
    rows = []
    for experiment, options in settings["experiments"].items():
        if "feedback" not in options:
            continue
        stage = Stage(
            settings,
            experiment,
            read_cohort(experiment),
            Catalog.from_table(read("categories", experiment=experiment)),
            Weighting.from_table(read("experiments", experiment=experiment)),
            ListCache(work_folder("training")),
        )
        chosen = {
            fit["algorithm"]: fit["variant"]
            for fit in fits
            if (fit["experiment"], fit["role"]) == (experiment, "audited") and "base" not in fit
        }
        attributes = dict.fromkeys([CONTROL, *chosen], "all")
        attributes |= {
            n: entry["attribute"]
            for n, entry in settings["rerankers"].items()
            if entry["base"] in chosen and entry["method"] != "auto"
        }
        loops = [
            Loop(
                stage,
                name,
                chosen,
                read("members", experiment=experiment, group_attribute=attribute),
            )
            for name, attribute in attributes.items()
        ]
        rows += _run(stage, loops, options["feedback"])
    return rows


def _run(stage: Stage, loops: list[Loop], rule: dict[str, Any]) -> list[dict[str, Any]]:
    shape, budget = stage.cohort.shape, memory_budget()
    size = len(stage.cohort.items) + shape[0] * rule["rounds"] * rule["accepted"]
    peak = max(
        (require_room(loop.fit, shape, size, budget) for loop in loops if loop.fit), default=1
    )
    rows: list[dict[str, Any]] = []
    total, is_stopped, reported_at = (
        len(loops) * rule["repeats"] * rule["rounds"],
        threading.Event(),
        time.monotonic(),
    )

    def report() -> None:
        nonlocal reported_at
        if time.monotonic() - reported_at > _SECONDS_BETWEEN_REPORTS:
            reported_at = time.monotonic()
            show_progress(f"{stage.experiment}: feedback round {len(rows)} of {total}")

    def play(loop: Loop, repeat: int) -> None:
        for row in loop.rounds(repeat):
            rows.append(row)
            if is_stopped.is_set():
                break
            if loop.is_plug_in:
                report()

    runs = [(loop, repeat) for loop in reversed(loops) for repeat in range(rule["repeats"])]
    with threadpool_limits(1):
        pool = ThreadPoolExecutor(max(1, min(thread_count(), budget // peak)))
        try:
            jobs = [pool.submit(play, loop, repeat) for loop, repeat in runs if not loop.is_plug_in]
            # A user's recommender may not be thread-safe, so those run here, one at a time.
            for loop, repeat in runs:
                if loop.is_plug_in:
                    play(loop, repeat)
            for job in jobs:
                while not wait([job], timeout=1).done:
                    report()
                job.result()
        finally:
            is_stopped.set()
            pool.shutdown(cancel_futures=True)
    played = sum(row["was_trained"] for row in rows)
    show_progress(
        f"{stage.experiment}: played {played} feedback rounds; {total - played} were reused."
    )
    return rows
