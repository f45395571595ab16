"""Greedy per-user calibration (Steck, 2018)."""

import numpy as np
from scipy.sparse import csr_array

from ..kernels import kernel
from .candidates import Candidates

_SMOOTHING = 0.01
# Steck's largest weight. At 1, scores would not even decide among items of the same categories.
_FULL_WEIGHT = 0.99


def calibrate(
    candidates: Candidates,
    splits: csr_array,
    tastes: np.ndarray,
    strength: float,
    amounts: np.ndarray | None = None,
) -> np.ndarray:
    """Mark the candidates that greedily maximise (1 - w) * mean score - w * KL(taste || list).

    `splits` shares each item evenly among its categories; `tastes` is each list's user's mean of
    those. Scores are scaled to 0..1 within a list, so a strength means the same for any model.
    With `amounts`, what each slot counts, order matters: each mark is then the slot to fill, from 1.
    """
    if strength == 0:
        return candidates.unchanged()
    is_item = candidates.items >= 0
    below_best = np.where(is_item, candidates.scores[:, :1] - candidates.scores, 0)
    spread = below_best.max(axis=1, keepdims=True)
    scaled = 1 - below_best / np.where(spread > 0, spread, 1)
    is_chosen = np.zeros(is_item.shape, np.int32)
    categories = (splits.indptr, splits.indices, splits.data)
    weight = _FULL_WEIGHT * strength
    slots = np.ones(is_item.shape) if amounts is None else amounts
    _greedy(
        candidates.items,
        scaled,
        candidates.slot_counts,
        categories,
        tastes,
        weight,
        slots,
        is_chosen,
    )
    return is_chosen > 0 if amounts is None else is_chosen


@kernel
def _greedy(
    items: np.ndarray,
    scores: np.ndarray,
    slot_counts: np.ndarray,
    categories: tuple,
    tastes: np.ndarray,
    weight: float,
    amounts: np.ndarray,
    is_chosen: np.ndarray,
) -> None:
    starts, columns, shares = categories
    for row in range(len(items)):
        taste, counts = tastes[row], np.zeros(tastes.shape[1])
        size = 1e-300  # The first slots may count nothing.
        for slot in range(slot_counts[row]):
            amount = amounts[row, slot]
            size += amount
            best_place, best_gain = -1, -np.inf
            for place in range(items.shape[1]):
                item = items[row, place]
                if item < 0 or is_chosen[row, place]:
                    continue
                # Only the item's own categories differ between candidates.
                gain = (1 - weight) * scores[row, place] / slot_counts[row]
                for entry in range(starts[item], starts[item + 1]):
                    p = taste[columns[entry]]
                    if p > 0:
                        before = (1 - _SMOOTHING) * counts[columns[entry]] / size + _SMOOTHING * p
                        added = (1 - _SMOOTHING) * amount * shares[entry] / size
                        gain += weight * p * np.log(1 + added / before)
                if gain > best_gain:
                    best_place, best_gain = place, gain
            is_chosen[row, best_place] = slot + 1
            item = items[row, best_place]
            for entry in range(starts[item], starts[item + 1]):
                counts[columns[entry]] += amount * shares[entry]
