"""One experiment's interactions as sorted arrays, and the training rows of each fold."""

import hashlib
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array, issparse

from .context import Context
from .protocol import TrainingData

TUNING_FOLD = -1
"""Trains on fold 0's training rows less the validation rows. The SQL uses the same number."""

_NEVER_HELD_OUT = -2


@dataclass(frozen=True)
class Cohort:
    user_ids: pa.Array
    item_ids: pa.Array
    users: np.ndarray
    items: np.ndarray
    ratings: np.ndarray
    folds: np.ndarray
    is_validation: np.ndarray
    amounts: np.ndarray | None = None
    """How much each pair counts in the audit. Re-rankers follow it; recommenders do not."""
    times: np.ndarray | None = None
    context: Context | None = None

    @classmethod
    def from_table(
        cls, splits: pa.Table, item_ids: pa.Array | None = None, context: Context | None = None
    ) -> "Cohort":
        """From user_id, item_id, rating, fold and is_validation, in any row order."""
        user_ids, users = encode(splits["user_id"])
        item_ids, items = encode(splits["item_id"], item_ids)
        order = np.argsort(users.astype(np.int64) * len(item_ids) + items)
        return cls(
            user_ids,
            item_ids,
            users[order],
            items[order],
            splits["rating"].cast(pa.float64()).to_numpy().astype(np.float32)[order],
            splits["fold"].cast(pa.int32()).fill_null(_NEVER_HELD_OUT).to_numpy()[order],
            splits["is_validation"].to_numpy()[order],
            splits["amount"].to_numpy()[order] if "amount" in splits.column_names else None,
            _seconds(splits["occurred_at"])[order] if context else None,
            context,
        )

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.user_ids), len(self.item_ids)

    @property
    def has_ratings(self) -> bool:
        return not np.isnan(self.ratings).all()

    def with_pairs(self, users: np.ndarray, items: np.ndarray) -> "Cohort":
        """With new pairs, a day after the last. Each has its user's mean rating and amount."""
        order = np.lexsort((items, users))
        users, items, width = users[order], items[order], np.int64(len(self.item_ids))
        places = np.searchsorted(self.users * width + self.items, users * width + items)

        def means(values: np.ndarray) -> np.ndarray:
            is_known = ~np.isnan(values)
            sums, counts = (
                np.bincount(self.users[is_known], own, self.shape[0])
                for own in (values[is_known], None)
            )
            return (sums / np.where(counts > 0, counts, np.nan))[users]

        added = {"users": users, "items": items, "ratings": means(self.ratings)}
        added |= {"folds": np.array(_NEVER_HELD_OUT), "is_validation": np.array(False)}
        if self.amounts is not None:
            added["amounts"] = means(self.amounts)
        if self.times is not None:
            added["times"] = np.fmax.reduce(self.times) + 86400
        grown: dict[str, Any] = {
            name: np.insert(getattr(self, name), places, new) for name, new in added.items()
        }
        return replace(self, **grown)

    def is_training(self, fold: int | None) -> np.ndarray:
        if fold is None:
            return np.ones(len(self.folds), bool)
        if fold == TUNING_FOLD:
            return (self.folds != 0) & ~self.is_validation
        return self.folds != fold

    def matrix(self, is_kept: np.ndarray, values: np.ndarray | None = None) -> csr_array:
        lengths = np.bincount(self.users[is_kept], minlength=len(self.user_ids))
        starts = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)
        entries = np.ones(starts[-1], np.float32) if values is None else values[is_kept]
        return csr_array((entries, self.items[is_kept], starts), shape=self.shape)

    def training_data(
        self, fold: int | None, seed: int, threads: int = 1, is_plug_in: bool = False
    ) -> TrainingData:
        is_training = self.is_training(fold)
        is_rated = is_training & ~np.isnan(self.ratings)
        fold_seed = np.random.SeedSequence([seed, (fold or 0) - TUNING_FOLD])
        return TrainingData(
            interactions=self.matrix(is_training),
            ratings=self.matrix(is_rated, self.ratings) if is_rated.any() else None,
            seed=int(fold_seed.generate_state(1)[0]),
            user_ids=tuple(self.user_ids.to_pylist()),
            item_ids=tuple(self.item_ids.to_pylist()),
            threads=threads,
            **(self._side_data(is_training) if is_plug_in else {}),
        )

    def _side_data(self, is_training: np.ndarray) -> dict[str, Any]:
        fields = self.context.fields(self.user_ids, self.item_ids) if self.context else {}
        if self.times is not None and not np.isnan(self.times[is_training]).all():
            fields["times"] = self.matrix(is_training, self.times)
        return fields

    def fingerprint(self, fold: int | None, is_plug_in: bool = False) -> str:
        """Changes when anything that a model of this fold can see changes."""
        digest = hashlib.sha256(repr((self.user_ids.tolist(), self.item_ids.tolist())).encode())
        is_training = self.is_training(fold)
        for column in (self.users, self.items, self.ratings):
            digest.update(column[is_training].data)
        for name, value in self._side_data(is_training).items() if is_plug_in else ():
            if issparse(value):
                value = value.indptr.tobytes(), value.indices.tobytes(), value.data.tobytes()
            elif isinstance(value, dict):
                value = {key: labels.tolist() for key, labels in value.items()}
            digest.update(repr((name, value)).encode())
        return digest.hexdigest()


def _seconds(times: pa.ChunkedArray) -> np.ndarray:
    return times.cast(pa.timestamp("us")).cast(pa.int64()).to_numpy() / 1e6


def encode(labels: pa.ChunkedArray, known: pa.Array | None = None) -> tuple[pa.Array, np.ndarray]:
    """The distinct labels in order as text, and each row's position among them."""
    labels = labels.cast(pa.string())
    distinct = pc.unique(labels).sort() if known is None else known
    return distinct, pc.index_in(labels, value_set=distinct).to_numpy()
