"""Grids of settings, and the validation score that chooses among them."""

import itertools
from typing import Any

import numpy as np

from .cohort import Cohort
from .top_n import Lists


def expand_grid(settings: dict[str, Any]) -> list[dict[str, Any]]:
    """Every combination of the values given as lists, without repeats."""
    choices = [value if isinstance(value, list) else [value] for value in settings.values()]
    grid: list[dict[str, Any]] = []
    for values in itertools.product(*choices):
        if (setting := dict(zip(settings, values, strict=True))) not in grid:
            grid.append(setting)
    return grid


def validation_ndcgs(lists: Lists, cohort: Cohort, list_length: int) -> np.ndarray:
    """Each scored user's nDCG. It only chooses a setting: the SQL measures what users see."""
    items, item_count = lists.items[:, :list_length], cohort.shape[1]
    users = cohort.users[cohort.is_validation].astype(np.int64)
    relevant = users * item_count + cohort.items[cohort.is_validation]
    listed = np.arange(len(items))[:, None] * item_count + items
    discounts = 1 / np.log2(np.arange(list_length) + 2)
    # A cohort's pairs are sorted, so a binary search finds them.
    is_hit = np.append(relevant, -1)[np.searchsorted(relevant, listed)] == listed
    gains = (is_hit & (items >= 0)) @ discounts[: items.shape[1]]
    counts = np.minimum(np.bincount(users, minlength=len(items)), list_length)
    is_scored = (counts > 0) & (items[:, 0] >= 0)
    return gains[is_scored] / np.cumsum(discounts)[counts[is_scored] - 1]
