"""Tries repairs from the mildest on, and audits each, until one passes."""

import hashlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from ...database import set_aside
from ...terminal import show_progress
from ...workspace import thread_count
from ..reranking.catalog import Catalog
from ..reranking.weighting import Weighting
from .aims import Aims, aims_of, close_calls
from .fitting import Fitted, fit
from .offsets import Offsets, show
from .slates import Parts, slate_of
from .trials import Trial, Trials, with_fold

_FOLDS = 5
# In margins. The audit fails a figure that misses its looser aim by twice as much, or a little less.
_SAFE_MISS = 0.4
# The checks that another mix of categories can mend.
_MENDABLE = {
    "disparity",
    "regression",
    "moved_share",
    "taste_slope",
    "top_slots",
    "hidden_split",
    "evidence",
}


@dataclass(frozen=True)
class Attempt:
    trial: Trial
    failures: list[dict[str, Any]]
    attributes: tuple[str, ...] = ()
    fits: tuple[Offsets, ...] = ()
    """One for each fold of users, which it did not see. There are none for the lists as they are."""
    for_serving: Offsets | None = None
    """Fitted on everyone."""

    @classmethod
    def of(cls, trial: Trial, *fields: Any) -> "Attempt":
        return cls(trial, trial.rows("int_audit__judged", "gate_reason is not null"), *fields)


class Search:
    def __init__(
        self, trials: Trials, logged: pa.Table, parts: Parts, catalog: Catalog, weighting: Weighting
    ) -> None:
        """`logged` are the lists as they are, and `parts` their candidates."""
        self.trials, self.parts, self.catalog, self.weighting = trials, parts, catalog, weighting
        self.original = Attempt.of(trials.audit(logged))
        self.is_reordered = any(own.is_reordered for _, own in parts)
        self._splits: set[tuple[str, str]] = set()
        self._empty_lists = logged.filter(logged["item_id"].is_null())
        self.slate, self.layout = slate_of(
            parts, catalog, weighting, self.original.trial, trials.models
        )

    def best(self, may_keep: bool, may_use: list[str] | None) -> Attempt:
        """The first that passes with room to spare, or else the first of those that fail least."""
        if may_keep and not _mendable(self.original):
            return self.original
        best, last, is_strict = self.original if may_keep else None, self.original, False
        attributes: tuple[str, ...] = ()
        while True:
            last = self._attempt(last.trial, attributes, is_strict)
            faults = _mendable(last)
            # Stricter aims may be all that the evidence lacks.
            named = [row for row in faults if is_strict or row["check_name"] != "evidence"]
            attribute = self._next_attribute(
                named if faults else close_calls(last.trial), last, may_use
            )
            if not (last.failures or attribute):
                return last
            if not best or _badness(last) < _badness(best):
                best = last
            if attribute and (faults or not last.failures):
                attributes += (attribute,)
            elif faults and not is_strict:
                is_strict = True
            else:
                return best

    def _next_attribute(
        self, rows: list[dict[str, Any]], attempt: Attempt, may_use: list[str] | None
    ) -> str | None:
        """Of those that these rows name, or that are a part of one, that which says least of a person."""
        of_lists, known = (
            set(attempt.trial.warehouse.templates["list_attributes"]()),
            self.layout.attributes,
        )
        counts = Counter(
            name
            for row in rows
            for name, columns in known.items()
            if name not in attempt.attributes
            and (may_use is None or name in may_use or set(columns) <= set(may_use))
            and set(columns) <= set(known.get(row["group_attribute"], ()))
        )
        return min(
            counts, key=lambda own: (len(set(known[own]) - of_lists), -counts[own]), default=None
        )

    def _attempt(self, last: Trial, attributes: tuple[str, ...], is_strict: bool) -> Attempt:
        show_progress(f"Repairing {self.trials.base}, by {', '.join(attributes) or 'no attribute'}")
        aims = aims_of(last, self.layout.groups, self.catalog.categories, self._splits, is_strict)
        set_aside(last.warehouse.connection)
        folds = _user_folds(self.parts)
        with ThreadPoolExecutor(thread_count()) as pool:
            # No user is in the last fold, so its fit sees everyone.
            *fits, whole = pool.map(
                lambda own: self._fit(aims, attributes, folds != own), range(_FOLDS + 1)
            )
        attempt = self._audited(attributes, tuple(own.offsets for own in fits), whole.offsets)
        if not attempt.failures and whole.miss > _SAFE_MISS:
            # The folds' errors cancel, and those of the fit that will be served do not.
            served = self._audited(attributes, (whole.offsets,) * _FOLDS, whole.offsets)
            return served if served.failures else attempt
        return attempt

    def _audited(
        self, attributes: tuple[str, ...], fits: tuple[Offsets, ...], whole: Offsets
    ) -> Attempt:
        lists = [with_fold(rows, fold) for fold, rows in self.lists(fits, self.parts)]
        trial = self.trials.audit(pa.concat_tables([*lists, self._empty_lists]))
        self._splits |= set(
            trial.relation("hidden_splits").select("group_attribute, category").fetchall()
        )
        return Attempt.of(trial, attributes, fits, whole)

    def _fit(self, aims: Aims, attributes: tuple[str, ...], is_seen: np.ndarray) -> Fitted:
        names = np.array([name for name, _ in self.layout.groups])
        used = [np.flatnonzero(names == own) for own in attributes]
        return fit(self.slate, aims, used, np.flatnonzero(is_seen), self.weighting.is_by_place)

    def lists(self, fits: tuple[Offsets, ...], parts: Parts) -> list[tuple[int | None, pa.Table]]:
        """Each user's, under the fit that did not see them. Other `parts` are the same users under another seed."""
        if not fits:
            return [
                (fold, own.lists_table(own.unchanged(), self.catalog.item_ids))
                for fold, own in parts
            ]
        slate = self.slate
        if parts is not self.parts:
            arguments = self.catalog, self.weighting, self.original.trial, self.trials.models
            slate = slate_of(parts, *arguments, self.layout)[0]
        places, folds = np.zeros(slate.amounts.shape, np.int32), _user_folds(parts)
        for number, offsets in enumerate(fits):
            rows = np.flatnonzero(folds == number)
            places[rows] = show(slate, offsets, rows).places
        tables, start = [], 0
        for fold, own in parts:
            part, start = places[start : start + len(own.items)], start + len(own.items)
            marks, (rows, slots) = np.zeros(own.items.shape, np.int32), np.nonzero(part >= 0)
            marks[rows, part[rows, slots]] = slots + 1
            tables.append((fold, own.lists_table(marks, self.catalog.item_ids)))
        return tables


def _mendable(attempt: Attempt) -> list[dict[str, Any]]:
    return [row for row in attempt.failures if row["check_name"] in _MENDABLE]


def _badness(attempt: Attempt) -> tuple[int, int]:
    return sum(row["gate_reason"] == "breach" for row in attempt.failures), len(attempt.failures)


def _user_folds(parts: Parts) -> np.ndarray:
    ids = (user for _, own in parts for user in own.user_ids.to_pylist())
    return np.array(
        [int.from_bytes(hashlib.sha256(own.encode()).digest()[:4]) % _FOLDS for own in ids]
    )
