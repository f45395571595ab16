"""Compilation settings and the random numbers that compiled loops share."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache

from ..workspace import cache_folder
from .simd import padded


class _ForgivingCache(FunctionCache):
    """numba's own stops at a damaged file or a full disk. Unpickling can raise anything."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with suppress(Exception):
            return super().load_overload(sig, target_context)
        with suppress(OSError):
            self.flush()
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)


def kernel(function: Callable[..., Any]) -> Any:
    """Kernels are serial and release the GIL: fits run side by side, so no result depends on threads."""
    compiled: Any = numba.njit(nogil=True, error_model="numpy")(function)
    config: Any = numba.config
    stated = config.CACHE_DIR
    if folder := stated or cache_folder():
        config.CACHE_DIR = str(folder)
        with suppress(RuntimeError):  # numba can write nowhere.
            compiled._cache = _ForgivingCache(function)
        config.CACHE_DIR = stated
    return compiled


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
