"""Runs every re-ranker of every experiment, at its own strength and at those to compare."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from threadpoolctl import threadpool_limits

from ...errors import AuditError
from ...terminal import show_progress
from ...workspace import thread_count, work_folder
from ..cache import ListCache
from ..cohort import Cohort
from ..plan import candidate_count
from .candidates import Candidates, served_candidates, trained_candidates
from .catalog import Catalog
from .folds import FoldReranker
from .weighting import Weighting

Reader = Callable[..., pa.Table]
"""Given a table's name and values that its columns must have, returns those rows."""


def rerank(
    settings: dict[str, Any],
    fits: list[dict[str, Any]],
    read: Reader,
    read_cohort: Callable[[str], Cohort],
) -> list[dict[str, Any]]:
    """One ledger row per set of lists. `fits` are training's rows."""
    rows: list[dict[str, Any]] = []
    with threadpool_limits(1):
        for experiment in settings["experiments"]:
            job = _Experiment(settings, experiment, fits, read, read_cohort(experiment))
            for name in settings["rerankers"]:
                show_progress(f"{experiment}: re-ranking {name}")
                rows += job.run(name)
    return rows


class _Experiment:
    def __init__(
        self,
        settings: dict[str, Any],
        experiment: str,
        fits: list[dict[str, Any]],
        read: Reader,
        cohort: Cohort,
    ) -> None:
        self.settings, self.experiment = settings, experiment
        self.fits = [
            fit for fit in fits if (fit["experiment"], fit["role"]) == (experiment, "audited")
        ]
        self.read = partial(read, experiment=experiment)
        self.store = ListCache(work_folder("training"))
        self.cohort = cohort
        self.catalog = Catalog.from_table(self.read("categories")).with_audiences(
            self.read("fixed_shares"), self.read("own_items"), len(read("audiences")) + 1
        )
        self.weighting = Weighting.from_table(self.read("experiments"))

    def run(self, name: str) -> list[dict[str, Any]]:
        entry = self.settings["rerankers"][name]
        members = self.read("members", group_attribute=entry["attribute"])
        strength, rows = float(entry["strength"]), []
        with ThreadPoolExecutor(thread_count()) as pool:
            for fold, seed, candidates in self._candidates(entry):
                reranker = FoldReranker(
                    candidates, self.cohort, fold, self.catalog, self.weighting, self.settings
                )
                row = {
                    "experiment": self.experiment,
                    "algorithm": name,
                    "base": entry["base"],
                    "fold": fold,
                    "seed": seed,
                }
                # Other strengths are compared, and offsets published, for the first seed alone.
                is_first = seed in (None, self.settings["seed"])
                strengths = {strength, *map(float, entry["compare_strengths"] if is_first else [])}
                jobs = {
                    own: pool.submit(
                        self._at_strength, row, reranker, members, own, is_first and own == strength
                    )
                    for own in sorted(strengths)
                }
                if entry["method"] == "group" and is_first:
                    lists = reranker.unseen_lists(members, strength)
                    rows.append(self._with_lists({**row, "role": "unseen"}, strength, lists))
                rows += [job.result() for job in jobs.values() if is_first]
                rows.append({**jobs[strength].result(), "role": "audited"})
        return rows

    def _candidates(
        self, entry: dict[str, Any]
    ) -> Iterator[tuple[int | None, int | None, Candidates]]:
        length = self.settings["experiments"][self.experiment]["list_length"]
        depth = candidate_count(entry, length)
        if entry["base"] in self.settings["algorithms"]:
            positions = self.catalog.positions(self.cohort.item_ids)
            for fit in (fit for fit in self.fits if fit["algorithm"] == entry["base"]):
                if (lists := self.store.load(fit["cache_key"])) is None:
                    raise AuditError(f"The lists of {entry['base']} are gone. Run a whole build.")
                yield (
                    fit["fold"],
                    fit["seed"],
                    trained_candidates(lists, self.cohort.user_ids, positions, length, depth),
                )
            return
        served = self.read("served", algorithm=entry["base"])
        for fold in pc.unique(served["fold"]).to_pylist():
            own = served if fold is None else served.filter(pc.equal(served["fold"], fold))
            yield (
                fold,
                None,
                served_candidates(
                    own, self.catalog.item_ids, length, depth, entry.get("score_basis")
                ),
            )

    def _at_strength(
        self,
        row: dict[str, Any],
        reranker: FoldReranker,
        members: pa.Table,
        strength: float,
        keeps_offsets: bool,
    ) -> dict[str, Any]:
        entry = self.settings["rerankers"][row["algorithm"]]
        is_chosen, offsets = reranker.choose(entry["method"], members, strength)
        lists = reranker.candidates.lists_table(is_chosen, self.catalog.item_ids)
        row = self._with_lists({**row, "role": "sweep"}, strength, lists)
        if offsets and keeps_offsets:
            table = pa.Table.from_pylist(
                [{**o, "group_attribute": entry["attribute"]} for o in offsets]
            )
            row["offsets_path"] = self.store.export(table, row["lists_path"], "offsets")
        return row

    def _with_lists(self, row: dict[str, Any], strength: float, lists: pa.Table) -> dict[str, Any]:
        row = {**row, "variant": str(strength), "strength": strength}
        return {**row, "lists_path": self.store.export(lists, row)}
