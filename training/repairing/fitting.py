"""Fits a repair by dual ascent: each offset is the price of an aim, and moves only while that aim is missed."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from .aims import Aims, Band
from .offsets import Offsets, Slate, show

_STEPS, _LATE_STEPS = 60, 15
# In standard deviations of a list's scores. No two of 200 candidates are further apart than 20.
LARGEST_OFFSET = 40.0
_LARGEST_ORDERING = 3.0
_DEAR = 2.0


@dataclass(frozen=True)
class Fitted:
    offsets: Offsets
    miss: float
    """By how many margins it misses its looser aims, at most, on the lists that it saw."""


@dataclass
class _Prices:
    """Each moves by a step of its own, which grows while its direction holds (Riedmiller and Braun, 1993)."""

    band: Band
    duties: tuple[np.ndarray, np.ndarray]
    """Pairs of a group that has prices, and one whose aims those prices serve."""
    largest: float
    unit: float = 1.0

    def __post_init__(self) -> None:
        self.values, self.signs = np.zeros((2, *self.band.low.shape))
        self.has_aim = np.isfinite(self.band.low) | np.isfinite(self.band.high)
        self.steps = np.full(self.values.shape, 0.05 * self.unit)

    def move(self, figures: np.ndarray, progress: float) -> np.ndarray:
        """Returns by how many margins the figures missed the looser aims."""
        band, (payers, served) = self.band, self.duties
        prices, figures = self.values[payers] / (_DEAR * self.unit), figures[served]
        with np.errstate(invalid="ignore"):
            low = band.low[served] + np.clip(prices, 0, 1) * (band.dear_low - band.low)[served]
            high = band.high[served] + np.clip(-prices, 0, 1) * (band.dear_high - band.high)[served]
            misses = [low - figures, figures - high]
            misses += [band.dear_low[served] - figures, figures - band.dear_high[served]]
        # In margins, the worst of the groups that each price serves. What has no end, or no lists, misses nothing.
        worst = np.full((4, *self.values.shape), -1e9)
        distinct, starts = np.unique(payers, return_index=True)
        worst[:, distinct] = np.maximum.reduceat(
            np.fmax(misses / band.margin[served], -1e9), starts, axis=1
        )
        is_under, is_over = worst[:2] > 0
        is_met = ~(is_under | is_over)
        # Where groups pull both ways, it keeps both as far from failing as it can.
        towards = np.where(is_under & is_over, np.sign(worst[2] - worst[3]), is_under * 1 - is_over)
        signs = np.where(is_met, -np.sign(self.values), towards)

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
        return np.maximum(worst[2:].max(axis=0), 0).ravel()


def fit(
    slate: Slate, aims: Aims, used: list[np.ndarray], rows: np.ndarray, is_by_place: bool
) -> Fitted:
    """From the lists `rows` alone. `used` has the groups of each attribute that may have offsets.

    `is_by_place` says that the audit itself weighs slots by their place.
    """
    is_used = np.isin(np.arange(slate.memberships.shape[1]), np.concatenate([[0], *used]))
    rows = rows[slate.amounts[rows].any(axis=1)]
    rows = rows[slate.profiles[rows].argsort(kind="stable")]
    sizes = slate.amounts.sum(axis=1, keepdims=True)
    top_sizes = slate.top_amounts.sum(axis=1, keepdims=True)
    with np.errstate(invalid="ignore", divide="ignore"):
        total, top_total = (slate.sums(csr_array(own), rows) for own in (sizes, top_sizes))
        expected = slate.sums(slate.expected, rows) / total
        emphasis = np.where(sizes > 0, top_sizes / sizes, 0)
        top_expected = slate.sums(csr_array(slate.expected.multiply(emphasis)), rows) / top_total
        squares = slate.sums(csr_array(slate.expected.multiply(slate.tastes)), rows).sum(axis=1)
        spread = squares - total[:, 0] * (expected**2).sum(axis=1)

    duties = _duties(slate.memberships, is_used)
    choosing = _Prices(aims.shares, duties, LARGEST_OFFSET)
    ordering = _Prices(aims.top_shares, duties, _LARGEST_ORDERING)
    # Tastes differ by about a tenth, so it takes a larger pull to move a score as far.
    for_all = np.zeros(len(is_used), int), np.arange(len(is_used))
    pull = _Prices(aims.slopes, for_all, 10 * LARGEST_OFFSET, unit=5.0)
    mean_taste = np.nan_to_num(expected[0]) * (slate.tastes.nnz > 0)

    def centred(prices: _Prices) -> np.ndarray:
        """A group that is too small for a price, or that serving does not know, gets the mean of the others'."""
        values = prices.values.copy()
        for own in used:
            weights = total[own] * prices.has_aim[own]
            mean = (weights * values[own]).sum(axis=0) / np.maximum(weights.sum(axis=0), 1e-9)
            values[own] = (values[own] - mean) * prices.has_aim[own]
            values[0] += mean
        return values

    def offsets() -> Offsets:
        chosen, strength = centred(choosing), pull.values[0, 0]
        chosen[0, aims.is_banned] = -10 * LARGEST_OFFSET
        if is_by_place:
            return Offsets(chosen, chosen, strength, strength, mean_taste)
        return Offsets(chosen, centred(ordering), strength, 0.0, mean_taste)

    late: list[tuple[float, Fitted]] = []
    for step in range(_STEPS):
        tried, progress = offsets(), step / _STEPS
        shown = show(slate, tried, rows)
        with np.errstate(invalid="ignore", divide="ignore"):
            slopes = (shown.products - (expected * shown.counts).sum(axis=1)) / spread
            misses = np.concatenate(
                [
                    choosing.move(shown.counts / total - expected, progress),
                    ordering.move(shown.top_counts / top_total - top_expected, progress),
                    pull.move(slopes[:, None], progress),
                ]
            )
        if step >= _STEPS - _LATE_STEPS:
            late.append((misses @ misses, Fitted(tried, misses.max())))
    # Where many lists switch at once, the prices never come to rest.
    return min(reversed(late), key=lambda own: own[0])[1]


def _duties(memberships: csr_array, is_used: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A group without prices of its own is served by those of the groups that hold it whole, or else by everyone's."""
    shared = (memberships.T @ memberships).tocoo()
    payers, served = shared.row, shared.col
    holds = is_used[payers] & (shared.data == shared.diagonal()[served])
    is_held = np.isin(served, served[holds & (payers > 0)])
    is_duty = np.where(is_used[served], payers == served, holds & ((payers > 0) | ~is_held))
    order = payers[is_duty].argsort(kind="stable")
    return payers[is_duty][order], served[is_duty][order]
