"""The items that a `Repair` knows, and their categories."""

from contextlib import suppress
from typing import Any

import numpy as np

from ..labels import label_key, names_label, text_of


class Catalog:
    """With `own`, which is one of its labels, the categories are `other` and `own` in place of those labels."""

    def __init__(self, items: dict[str, list[str]], is_fractional: bool) -> None:
        self.ids = sorted({item for own in items.values() for item in own})
        self.places: dict[Any, int] = {item: place for place, item in enumerate(self.ids)}
        self._labels = {label: column for column, label in enumerate(items)}
        of_items: list[list[int]] = [[] for _ in self.ids]
        for column, own in enumerate(items.values()):
            for item in own:
                of_items[self.places[item]].append(column)
        for place, item in enumerate(self.ids):
            with suppress(ValueError):
                if str(int(item)) == item:
                    self.places[int(item)] = place

        # Items with the same categories share a row, which is filled up with weights of 0.
        kinds: dict[tuple[int, ...], int] = {}
        self._kinds = np.array(
            [kinds.setdefault(tuple(own), len(kinds)) for own in of_items], np.intp
        )
        shape = len(kinds), max(map(len, kinds), default=0)
        self._columns, self._weights = np.zeros(shape, np.intp), np.zeros(shape)
        for columns, row in kinds.items():
            self._columns[row, : len(columns)] = columns
            self._weights[row, : len(columns)] = 1 / len(columns) if is_fractional else 1

    def find(self, ids: list[Any]) -> np.ndarray:
        """Each id's place. An unknown one gets a number below 0, which only its repeats share."""
        found: list[Any] = list(map(self.places.get, ids))
        if None in found:
            unknown: dict[str, int] = {}
            for index in (index for index, place in enumerate(found) if place is None):
                text = text_of(ids[index])
                found[index] = self.places.get(text, unknown.setdefault(text, -1 - index))
        return np.array(found, np.intp)

    def label_of(self, value: Any) -> str:
        if (key := label_key(text_of(value))) in self._labels:
            return key
        return next((label for label in self._labels if names_label(value, label)), "")

    def sums(self, values: np.ndarray, places: np.ndarray, own: str | None) -> np.ndarray:
        """For each row of `values` and each item, the sum over the item's categories."""
        columns, weights = self._categories(places, own)
        return np.einsum("rik,ik->ri", values.take(columns, axis=1), weights)

    def totals(self, places: np.ndarray, amounts: np.ndarray, own: str | None) -> np.ndarray:
        """For each category, the sum over these items."""
        columns, weights = self._categories(places, own)
        count = len(self._labels) if own is None else 2
        return np.bincount(columns.ravel(), (weights * amounts[:, None]).ravel(), count)

    def _categories(self, places: np.ndarray, own: str | None) -> tuple[np.ndarray, np.ndarray]:
        kinds = self._kinds[places]
        columns, weights = self._columns.take(kinds, axis=0), self._weights.take(kinds, axis=0)
        if own is None:
            return columns, weights
        is_own = (columns == (self._labels[own] if own else -1)) & (weights > 0)
        return is_own.any(axis=1, keepdims=True).astype(np.intp), np.ones((len(places), 1))
