"""One algorithm's rounds. Each is a file, so a run that was stopped goes on from the last one."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ..cache import ListCache, cache_key
from ..code_version import code_fingerprint
from ..cohort import Cohort
from ..fit import Fit, run_fit
from ..plan import candidate_count
from ..reranking.candidates import trained_candidates
from ..reranking.catalog import Catalog
from ..reranking.folds import FoldReranker
from ..reranking.weighting import Weighting
from ..top_n import Lists
from .users import Organic, accepted_slots

CONTROL = "organic"


@dataclass(frozen=True)
class Stage:
    """What all loops of an experiment share."""

    settings: dict[str, Any]
    experiment: str
    cohort: Cohort
    catalog: Catalog
    weighting: Weighting
    store: ListCache


class Loop:
    def __init__(self, stage: Stage, name: str, chosen: dict[str, str], members: pa.Table) -> None:
        """`chosen` has each trained algorithm's tuned setting, and `members` a re-ranker's groups."""
        settings, options = stage.settings, stage.settings["experiments"][stage.experiment]
        self.stage, self.name, self.members = stage, name, members
        self.rule, self.length = options["feedback"], options["list_length"]
        self.reranker = settings["rerankers"].get(name)
        self.positions = stage.catalog.positions(stage.cohort.item_ids)
        weights = stage.catalog.weights[self.positions]
        self.fit: Fit | None = None
        if name == CONTROL:
            self.organic = Organic(stage.cohort, weights)
        else:
            base = self.reranker["base"] if self.reranker else name
            depth = candidate_count(self.reranker, self.length) if self.reranker else self.length
            kind, setting = settings["algorithms"][base]["type"], json.loads(chosen[base])
            self.fit = Fit(
                stage.experiment, base, kind, setting, None, settings["seed"], self.length, depth
            )
        self.is_plug_in = bool(self.fit and self.fit.is_plug_in)
        arrays = (
            weights.indptr,
            weights.indices,
            weights.data,
            stage.cohort.amounts,
            stage.weighting.place_weights,
        )
        self.key = cache_key(
            stage.cohort.fingerprint(None, self.is_plug_in),
            code_fingerprint(self.fit.type if self.fit else "random"),
            self.fit and (self.fit.type, self.fit.setting, self.fit.depth, self.length),
            [settings["seed"], self.rule["decay"], self.rule["accepted"]],
            [cache_key(np.asarray(array).tobytes().hex()) for array in arrays],
            self.reranker
            and [self.reranker, options["user_weight"], settings["policy"]["min_group_size"]],
            members.sort_by("user_id").select(["user_id", "user_group"]).to_pydict()
            if self.reranker
            else None,
        )

    def rounds(self, repeat: int) -> Iterator[dict[str, Any]]:
        """A ledger row for each round, as it ends."""
        cohort, store = self.stage.cohort, self.stage.store
        for number in range(1, self.rule["rounds"] + 1):
            path = store.path(self.key, repeat, number)
            try:
                slots, was_trained = pq.ParquetFile(path).read(), False
                path.touch()
            except (OSError, pa.ArrowException):  # Missing or damaged: play it.
                slots, was_trained = self._play(cohort, repeat, number), True
                store.export(slots, self.key, repeat, number)
            accepted = slots.filter(slots["is_accepted"])
            cohort = cohort.with_pairs(
                pc.index_in(accepted["user_id"], value_set=cohort.user_ids).to_numpy(),
                pc.index_in(accepted["item_id"], value_set=cohort.item_ids).to_numpy(),
            )
            yield {
                "experiment": self.stage.experiment,
                "algorithm": self.name,
                "role": "feedback",
                "repeat_number": repeat,
                "round": number,
                "was_trained": was_trained,
                "feedback_path": str(path),
            }

    def _play(self, cohort: Cohort, repeat: int, number: int) -> pa.Table:
        # Every algorithm meets the same luck, so their differences are their own.
        generator = np.random.default_rng([self.stage.settings["seed"], repeat, number])
        if self.fit:
            lists = run_fit(replace(self.fit, seed=int(generator.integers(2**32))), cohort)
            lists = (
                self._reranked(lists, cohort, self.reranker, self.fit.depth)
                if self.reranker
                else lists
            )
            is_accepted = accepted_slots(
                lists, self.rule["decay"], self.rule["accepted"], generator
            )
        else:
            lists = self.organic.choose(cohort, self.rule["accepted"], generator)
            is_accepted = lists.items >= 0
        users, places = np.nonzero(lists.items >= 0)
        return pa.table(
            {
                "user_id": cohort.user_ids.take(users),
                "item_id": cohort.item_ids.take(lists.items[users, places]),
                "rank": (places + 1).astype(np.int32),
                "is_accepted": is_accepted[users, places],
            }
        )

    def _reranked(self, lists: Lists, cohort: Cohort, entry: dict[str, Any], depth: int) -> Lists:
        stage = self.stage
        candidates = trained_candidates(lists, cohort.user_ids, self.positions, self.length, depth)
        reranker = FoldReranker(
            candidates, cohort, None, stage.catalog, stage.weighting, stage.settings
        )
        marks = reranker.choose(entry["method"], self.members, entry["strength"])[0]
        order = np.where(marks, marks, np.inf).argsort(axis=1, kind="stable")[:, : self.length]
        items = np.take_along_axis(np.where(marks, lists.items, -1), order, axis=1)
        return Lists(items, np.take_along_axis(lists.scores, order, axis=1))
