"""Reaches floors and ceilings, which need an offset only where the lists would miss them."""

from collections.abc import Callable
from dataclasses import astuple

import numpy as np
import pyarrow.compute as pc
from scipy.sparse import csr_array
from scipy.special import stdtrit

from .candidates import Candidates
from .choosing import Reach
from .group import Solution
from .weighting import reach_weighted_targets, weighted_counts

_TURNS = 8


def reach_bounds(
    candidates: Candidates,
    amounts: np.ndarray,
    weights: csr_array,
    expected: np.ndarray,
    sides: np.ndarray,
    reach: Reach,
    at_strength: Callable[[np.ndarray], np.ndarray],
) -> tuple[Solution, np.ndarray]:
    """The lists, and the counts that they aimed at. `expected` is lists by categories.

    A bound is met when the whole interval is inside it, so the aim lies one margin further in. The margin
    changes with the lists, and one offset can push another category out, so both are settled in turns.
    """
    owed, is_chosen = expected.sum(axis=0), candidates.unchanged()
    counts = weighted_counts(candidates, is_chosen, amounts, weights)
    unchanged = Solution(is_chosen, np.zeros(len(owed)), 0.0, counts, np.zeros(len(owed), bool))
    rounding = max(2, 0.001 * amounts.sum())  # What the solver may miss by.
    solution, is_active, targets = unchanged, np.zeros(len(owed), bool), counts
    for _ in range(_TURNS):
        margins = _margins(candidates, solution.is_chosen, amounts, weights, expected)
        inside = owed * np.exp(sides * margins) + sides * rounding * (owed > 0)
        aims = at_strength(np.maximum(inside, 0))
        is_needed = (sides == 0) | np.where(
            is_active, sides * solution.offsets >= 0, sides * (aims - solution.counts) > 0
        )
        is_settled = np.abs(aims - targets)[is_needed].max(initial=0) <= rounding / 4
        if (is_needed == is_active).all() and is_settled:
            break
        is_active, targets, solution = is_needed, aims, unchanged
        if len(active := np.flatnonzero(is_active)):
            part = Reach(*(values[active] for values in astuple(reach)))
            found = reach_weighted_targets(
                candidates, amounts, weights[:, active], targets[active], part
            )
            offsets, is_bounded = np.zeros(len(owed)), np.zeros(len(owed), bool)
            offsets[active], is_bounded[active] = found.offsets, found.is_bounded
            counts = weighted_counts(candidates, found.is_chosen, amounts, weights)
            solution = Solution(found.is_chosen, offsets, found.tie_break, counts, is_bounded)
    return solution, np.where(is_active, targets, solution.counts)


def _margins(
    candidates: Candidates,
    is_chosen: np.ndarray,
    amounts: np.ndarray,
    weights: csr_array,
    expected: np.ndarray,
) -> np.ndarray:
    """Those that the audit will give ln(R / E). Where nothing is shown yet, slots are taken as independent."""
    users = pc.dictionary_encode(candidates.user_ids).indices.to_numpy()
    by_user = csr_array((np.ones(len(users)), (users, np.arange(len(users)))))
    slots = amounts[candidates.unchanged()], (np.nonzero(is_chosen)[0], candidates.items[is_chosen])
    shown = (by_user @ csr_array(slots, (len(users), weights.shape[0])) @ weights).toarray()
    b, e = (side / np.maximum(side.sum(axis=0), 1e-9) for side in (shown, by_user @ expected))
    variances = np.where(
        shown.any(axis=0), ((b - e) ** 2).sum(axis=0), 1 / np.maximum(expected.sum(axis=0), 1)
    )
    m = by_user @ amounts.sum(axis=1)
    size = max(m.sum() ** 2 / (m @ m), 3)
    return stdtrit(size - 1, 0.975) * np.maximum(np.sqrt(variances * size / (size - 1)), 1.5 / size)
