"""Runs a `group` or `calibrated` re-ranker, at its own strength and at those to compare."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ...errors import AuditError
from ...settings.candidates import MOST_LOGGED_CANDIDATES
from ...workspace import thread_count, work_folder
from ..cache import ListCache
from ..cohort import Cohort
from ..plan import candidate_count
from .candidates import Candidates, served_candidates, trained_candidates
from .catalog import Catalog
from .folds import FoldReranker
from .weighting import Weighting

Reader = Callable[..., pa.Table]
"""Given a table's name, perhaps a condition, and values that its columns must have, returns those rows."""


OFFSET_COLUMNS = pa.schema(
    {
        **dict.fromkeys(("group_attribute", "user_group", "category", "score_basis"), pa.string()),
        **dict.fromkeys(
            ("score_offset", "ordering_offset", "mean_taste", "tie_break"), pa.float64()
        ),
        **dict.fromkeys(("depth", "slot_count"), pa.int64()),
        **dict.fromkeys(("breaks_ties_by_user", "is_bounded", "has_too_few_users"), pa.bool_()),
        **{
            f"{own}_ratio": pa.float64()
            for own in ("target", "reached", "lowest_reachable", "highest_reachable")
        },
    }
)
_ROWS_IN_A_PIECE = 2_000_000


class Experiment:
    """What all re-rankers of an experiment share. `fits` are the ledger's rows so far."""

    def __init__(
        self,
        settings: dict[str, Any],
        experiment: str,
        fits: list[dict[str, Any]],
        read: Reader,
        read_cohort: Callable[[str], Cohort],
    ) -> None:
        self.settings, self.name = settings, experiment
        self.fits = [
            fit for fit in fits if (fit["experiment"], fit["role"]) == (experiment, "audited")
        ]
        self.read, self.read_cohort = partial(read, experiment=experiment), read_cohort
        self.store = ListCache(work_folder("training"))
        self.length: int = settings["experiments"][experiment]["list_length"]
        self.catalog = Catalog.from_table(self.read("categories")).with_audiences(
            self.read("fixed_shares"), self.read("own_items"), len(read("audiences")) + 1
        )
        self.weighting = Weighting.from_table(self.read("experiments"))

    def run(self, name: str) -> list[dict[str, Any]]:
        entry, cohort = self.settings["rerankers"][name], self.read_cohort(self.name)
        members = self.read("members", group_attribute=entry["attribute"])
        strength, rows = float(entry["strength"]), []
        with ThreadPoolExecutor(thread_count()) as pool:
            for fold, seed, candidates in self.candidates(entry):
                reranker = FoldReranker(
                    candidates, cohort, fold, self.catalog, self.weighting, self.settings
                )
                row = {
                    "experiment": self.name,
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

    def candidates(
        self, entry: dict[str, Any], is_of_everyone: bool = False, closes_gaps: bool = False
    ) -> Iterator[tuple[int | None, int | None, Candidates]]:
        """Those of each fold and seed. Everyone's, also from outside the cohort, come in pieces to spare memory."""
        base, depth = entry["base"], candidate_count(entry, self.length)
        if base in self.settings["algorithms"]:
            cohort = self.read_cohort(self.name)
            positions = self.catalog.positions(cohort.item_ids)
            for fit in (fit for fit in self.fits if fit["algorithm"] == base):
                if (lists := self.store.load(fit["cache_key"])) is None:
                    raise AuditError(f"The lists of {base} are gone. Run a whole build.")
                own = trained_candidates(lists, cohort.user_ids, positions, self.length, depth)
                yield fit["fold"], fit["seed"], own
            return
        basis, pieces = entry.get("score_basis"), ["is_member"]
        if is_of_everyone:
            depth = entry["candidates"] or max(depth, MOST_LOGGED_CANDIDATES)
            sizes = self.read("served_sizes", algorithm=base).to_pydict()
            count = -(-sum(sizes["row_count"]) // _ROWS_IN_A_PIECE)
            pieces = [f"user_key % {count} = {number}" for number in range(count)]
            basis = basis or (None if all(sizes["is_scored"]) else "rank")
        for piece in pieces:
            served = self.read("served", piece, algorithm=base)
            for fold in pc.unique(served["fold"]).to_pylist():
                rows = served if fold is None else served.filter(pc.equal(served["fold"], fold))
                own = served_candidates(
                    rows, self.catalog.item_ids, self.length, depth, basis, closes_gaps
                )
                if is_of_everyone:  # One repair serves them all.
                    basis, depth = "score" if own.has_own_scores else "rank", own.depth
                yield fold, None, own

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
                [{**o, "group_attribute": entry["attribute"]} for o in offsets], OFFSET_COLUMNS
            )
            row["offsets_path"] = self.store.export(table, row["lists_path"], "offsets")
        return row

    def _with_lists(self, row: dict[str, Any], strength: float, lists: pa.Table) -> dict[str, Any]:
        row = {**row, "variant": str(strength), "strength": strength}
        return {**row, "lists_path": self.store.export(lists, row)}
