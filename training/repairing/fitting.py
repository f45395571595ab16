"""Fits a repair by dual ascent: each offset is the price of an aim, and moves only while that aim is missed."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from .aims import Aims, Band
from .offsets import Offsets, Slate, show

_STEPS = 100
# In standard deviations of a list's scores. No two of 200 candidates are further apart than 20.
LARGEST_OFFSET = 40.0
_LARGEST_ORDERING = 3.0
_DEAR = 2.0


@dataclass
class _Prices:
    """Each moves by a step of its own, which grows while its direction holds (Riedmiller and Braun, 1993)."""

    band: Band
    is_used: np.ndarray
    """The groups that have prices of their own. Everyone's prices serve the others."""
    largest: float
    unit: float = 1.0

    def __post_init__(self) -> None:
        self.values, self.signs = np.zeros((2, *self.band.low.shape))
        self.steps = np.full(self.values.shape, 0.05 * self.unit)

    def move(self, figures: np.ndarray, progress: float) -> None:
        band, is_shared = self.band, ~self.is_used
        prices = np.where(is_shared[:, None], self.values[0], self.values) / (_DEAR * self.unit)
        with np.errstate(invalid="ignore"):
            low = band.low + np.clip(prices, 0, 1) * (band.dear_low - band.low)
            high = band.high + np.clip(-prices, 0, 1) * (band.dear_high - band.high)
            # In margins. What has no end, or no lists, misses nothing.
            under, over = np.fmax(np.stack([low - figures, figures - high]) / band.margin, 0)
        for miss in (under, over):
            miss[0] = np.maximum(miss[0], miss[is_shared].max(axis=0, initial=0))
            miss[is_shared] = 0
        is_met = (under == 0) & (over == 0)
        signs = np.where(is_met, -np.sign(self.values), np.sign(under - over))

        self.steps *= np.choose((signs * self.signs).astype(int) + 1, [0.5, 1.0, 1.25])
        widest = (
            self.unit
            * np.maximum(0.2, np.abs(self.values) / self.unit / 3)
            * min(1, 3 * (1 - progress))
        )
        self.steps = np.clip(self.steps, widest / 100, widest)
        steps = np.where(is_met, np.minimum(self.steps, np.abs(self.values)), self.steps)
        self.values = np.clip(self.values + signs * steps, -self.largest, self.largest)
        self.signs = signs


def fit(
    slate: Slate, aims: Aims, is_used: np.ndarray, rows: np.ndarray, is_by_place: bool
) -> Offsets:
    """From the lists `rows` alone. `is_by_place` says that the audit itself weighs slots by their place."""
    rows = rows[slate.amounts[rows].any(axis=1)]
    sizes = slate.amounts.sum(axis=1, keepdims=True)
    top_sizes = slate.top_amounts.sum(axis=1, keepdims=True)
    with np.errstate(invalid="ignore", divide="ignore"):
        total, top_total = (slate.sums(csr_array(own), rows) for own in (sizes, top_sizes))
        expected = slate.sums(slate.expected, rows) / total
        emphasis = np.where(sizes > 0, top_sizes / sizes, 0)
        top_expected = slate.sums(csr_array(slate.expected.multiply(emphasis)), rows) / top_total
        squares = slate.sums(csr_array(slate.expected.multiply(slate.tastes)), rows).sum(axis=1)
        spread = squares - total[:, 0] * (expected**2).sum(axis=1)

    choosing = _Prices(aims.shares, is_used, LARGEST_OFFSET)
    ordering = _Prices(aims.top_shares, is_used, _LARGEST_ORDERING)
    # Tastes differ by about a tenth, so it takes a larger pull to move a score as far.
    pull = _Prices(aims.slopes, np.arange(len(is_used)) == 0, 10 * LARGEST_OFFSET, unit=5.0)
    mean_taste = np.nan_to_num(expected[0]) * (slate.tastes.nnz > 0)

    def offsets() -> Offsets:
        chosen, strength = choosing.values.copy(), pull.values[0, 0]
        chosen[0, aims.is_banned] = -10 * LARGEST_OFFSET
        if is_by_place:
            return Offsets(chosen, chosen, strength, strength, mean_taste)
        return Offsets(chosen, ordering.values, strength, 0.0, mean_taste)

    for step in range(_STEPS):
        shown, progress = show(slate, offsets(), rows), step / _STEPS
        with np.errstate(invalid="ignore", divide="ignore"):
            slopes = (shown.products - (expected * shown.counts).sum(axis=1)) / spread
            choosing.move(shown.counts / total - expected, progress)
            ordering.move(shown.top_counts / top_total - top_expected, progress)
            pull.move(slopes[:, None], progress)
    return offsets()
