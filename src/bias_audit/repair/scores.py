"""What is done to scores before any offset. The fit uses the same, so serving gives the lists that it saw."""

import hashlib
import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np


def rank_scores(ranks: np.ndarray) -> np.ndarray:
    return 1 / np.log2(ranks + 1)


def standardised(scores: np.ndarray, is_scored: np.ndarray) -> np.ndarray:
    """In standard deviations of each list, so that offsets mean the same for any user and any model."""
    counts = np.maximum(is_scored.sum(axis=-1, keepdims=True), 1)
    values = np.where(is_scored, scores, 0)
    deviations = (values - values.sum(axis=-1, keepdims=True) / counts) * is_scored
    spread = np.sqrt((deviations * deviations).sum(axis=-1, keepdims=True) / counts)
    return np.where(is_scored, deviations / (spread + 1e-300), scores)


def id_codes(ids: Iterable[str]) -> np.ndarray:
    return np.array([zlib.crc32(text.encode()) for text in ids], np.uint64)


def place_keys(depth: int, seed: int) -> np.ndarray:
    return np.frombuffer(hashlib.shake_128(str(seed).encode()).digest(8 * depth), "<u8") | 1


def tie_draws(item_codes: np.ndarray, keys: np.ndarray, user_codes: Any) -> np.ndarray:
    """A number from 0 to 1 for each candidate, as a multiply-shift hash of the whole list."""
    keys = keys[: item_codes.shape[-1]]
    salt = (item_codes * keys).sum(axis=-1, keepdims=True) + user_codes
    return ((salt ^ (salt >> 29)) * keys >> 11) * 2.0**-53
