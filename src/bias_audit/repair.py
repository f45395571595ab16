"""Applies a group re-ranker's offsets in serving code. Imports nothing heavier than numpy."""

import hashlib
import json
import os
import random
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from .errors import AuditError
from .files import local_path
from .labels import is_missing, label_key, names_label, text_of

_FORMAT_VERSION = 1


class Repair:
    """Offsets that bring each group's lists to the audit's yardstick. Safe to share between threads."""

    def __init__(self, document: dict[str, Any]) -> None:
        """Internal: use `Repair.load()`."""
        self.list_length: int = document["list_length"]
        """How many slots the offsets were fitted for."""
        self.depth: int = document["depth"]
        """How far down the model's ranking they were fitted to reach. Nothing deeper is promoted."""
        self.groups: tuple[str, ...] = tuple(document["groups"])
        """The values of `user_group` that it knows."""
        self._attribute = document["group_attribute"]
        self._is_by_user = document["breaks_ties_by_user"]
        self._rank_scores = _rank_scores(np.arange(1, self.depth + 1))
        self._has_own_scores = document["score_basis"] == "score"
        self._keys = _place_keys(self.depth, document["seed"])
        if not (isinstance(self.list_length, int) and min(self.list_length, self.depth) > 0):
            raise ValueError("list_length and depth must be whole numbers above 0")

        ids = sorted({item for items in document["items"].values() for item in items})
        self._codes = _codes(ids)
        self._places: dict[Any, int] = {item: place for place, item in enumerate(ids)}
        members = {
            category: np.array([self._places[item] for item in items], np.intp)
            for category, items in document["items"].items()
        }
        shares = np.ones(len(ids))
        if document["overlap"] == "fractional":
            shares /= np.bincount(np.concatenate(list(members.values())))
        self._offsets: dict[str, tuple[np.ndarray, float]] = {}
        for name, group in document["groups"].items():
            bonuses = np.zeros(len(ids))
            for category, offset in group["offsets"].items():
                bonuses[members[category]] += offset
            if not np.isfinite([*group["offsets"].values(), group["tie_break"]]).all():
                raise ValueError(f"an offset of {name} is no finite number")
            self._offsets[label_key(name)] = bonuses * shares, group["tie_break"]
        for place, item in enumerate(ids):
            with suppress(ValueError):
                if str(int(item)) == item:
                    self._places[int(item)] = place

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Repair":
        """Read a file that `Result.save_repair()` or a refresh wrote."""
        try:
            document = json.loads(local_path(path).read_bytes())
            if document["format_version"] > _FORMAT_VERSION:
                raise AuditError(f"{path} is from a newer bias-audit. Upgrade bias-audit.")
            return cls(document)
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise AuditError(
                f"{path} is not a whole repair file ({error!r}). Write one with save_repair()."
            ) from None

    def rerank(
        self,
        item_ids: Iterable[Any],
        scores: Sequence[float] | np.ndarray | None = None,
        user_group: Any = ...,
        n: int | None = None,
        user_id: Any = None,
    ) -> list[Any]:
        """The ids to show, in order.

        Args:
            item_ids: One user's candidates. An item that the audit did not know keeps its place,
                and one that is repeated counts once, where it ranks best.
            scores: The model's own scores, higher first. Offsets fitted on ranks need none, and
                take the candidates in the order that would be shown.
            user_group: The user's value of the attribute, or a tuple for an intersection. None
                and NaN are the group `(unknown)`.
            n: How many ids to return; by default `list_length`. Any beyond it follow by score.
            user_id: Where many users have the same candidates, ties are drawn by lot. With the id,
                a user always draws the same.
        """
        ids = item_ids.tolist() if hasattr(item_ids, "tolist") else list(item_ids)
        n = self.list_length if n is None else _count(n)
        order, values = self._ranking(len(ids), scores)
        order, values, places = self._distinct(ids, order, values)
        known = (places >= 0).nonzero()[0]
        if ids and not len(known):
            raise AuditError(
                f"No candidate, such as {ids[0]!r}, is an item of this repair, such as "
                f"{next(iter(self._places))!r}. Write the ids as the audited logs do."
            )
        if offsets := self._offsets_of(user_group):
            bonuses, tie_break = offsets
            places = places[known]
            draws = _tie_draws(self._codes[places], self._keys, self._user_code(user_id))
            adjusted = values[known] + bonuses[places] + tie_break * draws
            is_chosen = np.zeros(len(known), bool)
            slot_count = known.searchsorted(min(n, self.list_length))
            is_chosen[(-adjusted).argsort(kind="stable")[:slot_count]] = True
            order[known] = order[known[(~is_chosen).argsort(kind="stable")]]
        return [ids[place] for place in order[:n].tolist()]

    def _distinct(
        self, ids: list[Any], order: np.ndarray, values: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The ranking without repeats, and the place of each item within the depth; below 0 if it is unknown."""
        try:
            found: list[Any] = list(map(self._places.get, ids))
        except TypeError:
            raise AuditError(
                "item_ids has rows within it. Pass one user's ids, as a flat list."
            ) from None
        if None in found:
            unknown: dict[str, int] = {}
            for index in (index for index, place in enumerate(found) if place is None):
                text = text_of(ids[index])
                found[index] = self._places.get(text, unknown.setdefault(text, -1 - index))
        places = np.array(found, np.intp)[order]
        if len(set(found)) < len(found):
            kept = np.sort(np.unique(places, return_index=True)[1])
            order, places = order[kept], places[kept]
            values = values[kept] if self._has_own_scores else values
        return order, values, places[: self.depth]

    def _ranking(self, count: int, scores: Any) -> tuple[np.ndarray, np.ndarray]:
        """The candidates' order, and the scores in that order."""
        if scores is None and not self._has_own_scores:
            return np.arange(count), self._rank_scores
        values = np.array(np.nan)
        with suppress(TypeError, ValueError):
            values = np.asarray(() if scores is None else scores, np.float64)
        if values.shape != (count,) or np.isnan(values).any():
            raise AuditError(f"Give a score that is a number for each of the {count} candidates.")
        order = (-values).argsort(kind="stable")
        if self._has_own_scores:
            return order, values[order]
        if (order != np.arange(count)).any():
            raise AuditError(
                "These offsets were fitted on ranks, and the scores disagree with the candidates' order. "
                "Pass the candidates in the order that would be shown, and no scores."
            )
        return order, self._rank_scores

    def _offsets_of(self, user_group: Any) -> tuple[np.ndarray, float] | None:
        if self._attribute == "all":
            return self._offsets["all"]
        if user_group is ...:
            raise AuditError(
                f"Pass the user's {self._attribute} as user_group, or None if it is unknown."
            )
        user_group = user_group.tolist() if getattr(user_group, "ndim", 0) == 1 else user_group
        if user_group is not None and (key := label_key(text_of(user_group))) in self._offsets:
            return self._offsets[key]
        for name in self.groups:
            if names_label(user_group, name):
                return self._offsets[label_key(name)]
        if is_missing(user_group):
            return None
        raise AuditError(
            f"user_group is {user_group!r}, but this repair knows these values of "
            f"{self._attribute}: {', '.join(self.groups[:25])}. Pass one of them, or None."
        )

    def _user_code(self, user_id: Any) -> Any:
        if not self._is_by_user:
            return 0
        return random.getrandbits(32) if user_id is None else zlib.crc32(text_of(user_id).encode())


def _count(n: Any) -> int:
    with suppress(TypeError, ValueError, OverflowError):
        if 0 <= int(n) == n:
            return int(n)
    raise AuditError(f"n is {n!r}. Ask for a whole number of items, 0 or more.")


# The re-ranker fits with the functions below, so that serving gives the very lists that were audited.


def _rank_scores(ranks: np.ndarray) -> np.ndarray:
    return 1 / np.log2(ranks + 1)


def _codes(ids: Iterable[str]) -> np.ndarray:
    return np.array([zlib.crc32(text.encode()) for text in ids], np.uint64)


def _place_keys(depth: int, seed: int) -> np.ndarray:
    return np.frombuffer(hashlib.shake_128(str(seed).encode()).digest(8 * depth), "<u8") | 1


def _tie_draws(item_codes: np.ndarray, keys: np.ndarray, user_codes: Any) -> np.ndarray:
    """A number from 0 to 1 for each candidate, as a multiply-shift hash of the whole list."""
    keys = keys[: item_codes.shape[-1]]
    salt = (item_codes * keys).sum(axis=-1, keepdims=True) + user_codes
    return ((salt ^ (salt >> 29)) * keys >> 11) * 2.0**-53
