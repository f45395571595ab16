"""Runs fits side by side on this machine, skipping those that are cached."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from threadpoolctl import threadpool_limits

from ..terminal import show_progress
from ..workspace import memory_budget, thread_count
from .cache import ListCache, cache_key
from .capacity import require_room
from .code_version import code_fingerprint
from .cohort import TUNING_FOLD, Cohort
from .fit import Fit, run_fit
from .recommenders import BUILT_IN
from .top_n import Lists

_SECONDS_BETWEEN_REPORTS = 5


class Trainer:
    def __init__(self, cohort: Cohort, store: ListCache) -> None:
        self.cohort, self.store = cohort, store
        self._rows_fingerprint = cache(cohort.fingerprint)
        self._code_fingerprint = cache(code_fingerprint)

    def key(self, fit: Fit) -> str:
        rows, code = (
            self._rows_fingerprint(fit.fold, fit.is_plug_in),
            self._code_fingerprint(fit.type),
        )
        return cache_key(rows, code, fit.type, fit.setting, fit.seed, fit.fold)

    def peak_bytes(self, fits: list[Fit]) -> int:
        shape, size, budget = self.cohort.shape, len(self.cohort.items), memory_budget()
        return max((require_room(fit, shape, size, budget) for fit in fits), default=1)

    def run(self, fits: list[Fit]) -> Iterator[tuple[Fit, Lists, float | None]]:
        """Yield each fit, its lists cut to length and the seconds it took, or None if reused."""
        keys = [self.key(fit) for fit in fits]
        workers = max(1, min(thread_count(), memory_budget() // self.peak_bytes(fits)))
        threads = thread_count() // max(1, min(workers, len(fits)))
        reported_at = time.monotonic()
        # One BLAS thread per fit: faster than nested threads, and the same on any machine size.
        with threadpool_limits(1):
            pool = ThreadPoolExecutor(workers)
            try:
                jobs = [
                    pool.submit(self._lists, fit, key, threads) if fit.type in BUILT_IN else None
                    for fit, key in zip(fits, keys, strict=True)
                ]
                for done, (fit, key, job) in enumerate(zip(fits, keys, jobs, strict=True), 1):
                    # A user's recommender may not be thread-safe, so those run one at a time.
                    yield fit, *(job.result() if job else self._lists(fit, key, thread_count()))
                    if time.monotonic() - reported_at > _SECONDS_BETWEEN_REPORTS:
                        reported_at = time.monotonic()
                        step = "tuning" if fit.fold == TUNING_FOLD else "training"
                        show_progress(
                            f"{fit.experiment}: {step} {done} of {len(fits)} ({fit.algorithm})"
                        )
            finally:
                pool.shutdown(cancel_futures=True)

    def _lists(self, fit: Fit, key: str, threads: int) -> tuple[Lists, float | None]:
        lists = self.store.load(key)
        if lists is not None and lists.items.shape[1] >= min(fit.depth, self.cohort.shape[1]):
            return lists.cut(fit.list_length), None
        started_at = time.monotonic()
        lists = run_fit(fit, self.cohort, threads)
        self.store.store(key, lists)
        return lists.cut(fit.list_length), time.monotonic() - started_at
