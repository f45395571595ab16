"""Compilation settings and the random numbers that compiled loops share."""

import numba
import numpy as np

from ..workspace import cache_folder
from .simd import padded

if not numba.config.CACHE_DIR:  # type: ignore[attr-defined]
    numba.config.CACHE_DIR = str(cache_folder())  # type: ignore[attr-defined]

# Kernels are serial and release the GIL: fits run side by side, so no result depends on threads.
kernel = numba.njit(nogil=True, cache=True, error_model="numpy")


def starting_factors(
    generator: np.random.Generator, row_count: int, factor_count: int, deviation: float
) -> np.ndarray:
    """Random factors, padded to whole SIMD registers with zeros that SGD leaves at zero."""
    factors = np.zeros((row_count, padded(factor_count)), dtype=np.float32)
    factors[:, :factor_count] = generator.normal(0.0, deviation, (row_count, factor_count))
    return factors


@kernel
def draw_below(state: np.uint64, limit: int) -> tuple[np.uint64, int]:
    """The next state of a 64-bit linear congruential generator, and a draw from 0..limit-1."""
    state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return state, int(((state >> np.uint64(32)) * np.uint64(limit)) >> np.uint64(32))
