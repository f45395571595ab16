"""`Repair`, which loads a repair's file and re-ranks one user's candidates."""

import json
import os
import random
import zlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from ..errors import AuditError
from ..files import local_path
from ..labels import is_missing, text_of
from .catalog import Catalog
from .groups import Groups, Terms
from .scores import id_codes, place_keys, rank_scores, standardised, tie_draws

FORMAT_VERSION = 2
# Libraries fill a short list with the lowest number, and the audit leaves such rows out.
_PADDING_SCORE = -3.4e38


class Repair:
    """Re-ranks one user's candidates, so that lists meet the audit's yardstick. Safe to share between threads."""

    def __init__(self, document: dict[str, Any]) -> None:
        """Internal: use `Repair.load()`."""
        # A group re-ranker has offsets for one attribute, on the scores as they are, and keeps their order.
        self._is_auto = document["format_version"] > 1
        attributes = (
            document["attributes"]
            if self._is_auto
            else {document["group_attribute"]: document["groups"]}
        )
        self.list_length: int = document["list_length"]
        """How many slots the offsets were fitted for."""
        self.depth: int = document["depth"]
        """How far down the model's ranking they were fitted to reach. Nothing deeper is promoted."""
        self._own_attribute: str | None = document.get("own_attribute")
        self._columns = ["other", "own"] if self._own_attribute else list(document["items"])
        terms = {
            attribute: {label: self._terms(label, group) for label, group in groups.items()}
            for attribute, groups in attributes.items()
        }
        self._groups = Groups(terms, self._own_attribute, self._is_auto)
        self.attributes: tuple[str, ...] = self._groups.attributes
        """What `user_group` must tell."""
        self.groups: tuple[str, ...] = tuple(
            label for own in self.attributes or ["all"] for label in attributes.get(own, ())
        )
        """The values of `user_group` that it knows."""
        self._is_by_user = document["breaks_ties_by_user"]
        self._rank_scores = rank_scores(np.arange(1, self.depth + 1))
        self._has_own_scores = document["score_basis"] == "score"
        self._keys = place_keys(self.depth, document["seed"])
        if not (isinstance(self.list_length, int) and min(self.list_length, self.depth) > 0):
            raise ValueError("list_length and depth must be whole numbers above 0")

        self._catalog = Catalog(document["items"], document["overlap"] == "fractional")
        self._codes = id_codes(self._catalog.ids)
        self._pulls = np.array([[document.get(key, 0)] for key in ("pull", "ordering_pull")], float)
        self._has_pull = bool(self._pulls.any())
        self._mean_taste = self._by_column(document.get("mean_taste", {}))
        self._counts_repeats = document.get("history_weight", "pairs") != "pairs"
        if not np.isfinite([*self._pulls[:, 0], *self._mean_taste]).all():
            raise ValueError("the pull or a mean taste is no finite number")

    def _by_column(self, values: dict[str, float]) -> np.ndarray:
        if unknown := values.keys() - set(self._columns):
            raise KeyError(min(unknown))
        return np.array([values.get(name, 0) for name in self._columns], float)

    def _terms(self, label: str, group: dict[str, Any]) -> Terms:
        offsets = np.stack(
            [self._by_column(own) for own in (group["offsets"], group.get("ordering", {}))]
        )
        if not (np.isfinite(offsets).all() and np.isfinite(group["tie_break"])):
            raise ValueError(f"an offset of {label} is no finite number")
        return Terms(offsets, group["tie_break"])

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Repair":
        """Read a file that `Result.save_repair()` or a refresh wrote."""
        try:
            document = json.loads(local_path(path).read_bytes())
            if document["format_version"] > FORMAT_VERSION:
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
        *,
        history: Iterable[Any] | Mapping[Any, float] | None = None,
    ) -> list[Any]:
        """The ids to show, in order.

        Args:
            item_ids: One user's candidates. An item that the audit did not know keeps its place,
                and one that is repeated counts once, where it ranks best.
            scores: The model's own scores, higher first. Offsets fitted on ranks need none, and
                take the candidates in the order that would be shown.
            user_group: The user's value of each of `attributes`, such as `{"gender": "F", "age": 34}`.
                For one attribute its value will do, or a tuple for an intersection. None and NaN are
                the group `(unknown)`.
            n: How many ids to return; by default `list_length`. Any beyond it follow by score.
            user_id: Where many users have the same candidates, ties are drawn by lot. With the id,
                a user always draws the same.
            history: The ids that the user chose, which the audit would count; `[]` for a new user.
                Under `history_weight: weight`, `{id: weight}`.
        """
        ids = item_ids.tolist() if hasattr(item_ids, "tolist") else list(item_ids)
        n = self.list_length if n is None else _count(n)
        order, values = self._ranking(len(ids), scores)
        order, values, places = self._distinct(ids, order, values)
        known = (places >= 0).nonzero()[0]
        if len(order) and not len(known):
            raise AuditError(
                f"No candidate, such as {ids[0]!r}, is an item of this repair, such as "
                f"{next(iter(self._catalog.places))!r}. Write the ids as the audit's items have them."
            )
        offsets, tie_break = np.zeros((2, len(self._columns))), 0.0
        own = self._own_label(user_group)
        for terms in self._groups.terms_of(user_group):
            offsets, tie_break = offsets + terms.offsets, max(tie_break, terms.tie_break)
        if self._has_pull:
            offsets += self._pulls * self._taste(history, own)

        places, values = places[known], values[known]
        values = standardised(values, np.isfinite(values)) if self._is_auto else values
        values = values + tie_break * tie_draws(
            self._codes[places], self._keys, self._user_code(user_id)
        )
        choosing, ordering = values + self._catalog.sums(offsets, places, own)
        slot_count = known.searchsorted(
            self.list_length if self._is_auto else min(n, self.list_length)
        )
        is_chosen = np.zeros(len(known), bool)
        is_chosen[(-choosing).argsort(kind="stable")[:slot_count]] = True
        chosen, rest = is_chosen.nonzero()[0], (~is_chosen).nonzero()[0]
        if self._is_auto:
            chosen = chosen[(-ordering[chosen]).argsort(kind="stable")]
        order[known] = order[known[np.concatenate([chosen, rest])]]
        return [ids[place] for place in order[:n].tolist()]

    def _taste(self, history: Any, own: str | None) -> np.ndarray | float:
        """How far each category's share of the history is from everyone's."""
        if history is None or isinstance(history, str | bytes):
            raise AuditError(
                "This repair follows each person's taste. Pass the ids that the user chose as history, "
                "or [] if there are none."
            )
        try:
            ids = history.tolist() if hasattr(history, "tolist") else list(history)
            places = self._catalog.find(
                ids if self._counts_repeats or isinstance(history, Mapping) else list(set(ids))
            )
            amounts = _amounts(history) if isinstance(history, Mapping) else np.ones(len(places))
        except (TypeError, ValueError):
            raise AuditError(
                "Pass history as a flat list of ids, or as {id: weight} with no weight under 0."
            ) from None
        is_known = places >= 0
        places, amounts = places[is_known], amounts[is_known]
        if not (total := amounts.sum()):
            return 0.0
        return self._catalog.totals(places, amounts, own) / total - self._mean_taste

    def _distinct(
        self, ids: list[Any], order: np.ndarray, values: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The ranking without repeats, and the place of each item within the depth; below 0 if it is unknown."""
        try:
            places = self._catalog.find(ids)[order]
        except TypeError:
            raise AuditError(
                "item_ids has rows within it. Pass one user's ids, as a flat list."
            ) from None
        if len(set(places.tolist())) < len(places):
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
            order = order[: (values > _PADDING_SCORE).sum()] if self._is_auto else order
            return order, values[order]
        if (order != np.arange(count)).any():
            raise AuditError(
                "These offsets were fitted on ranks, and the scores disagree with the candidates' order. "
                "Pass the candidates in the order that would be shown, and no scores."
            )
        return order, self._rank_scores

    def _own_label(self, user_group: Any) -> str | None:
        """Where the categories are own and other, the label that makes an item this user's own; "" if there is none."""
        if not self._own_attribute:
            return None
        value = self._groups.value_of(self._own_attribute, user_group)
        return "" if is_missing(value) else self._catalog.label_of(value)

    def _user_code(self, user_id: Any) -> Any:
        if not self._is_by_user:
            return 0
        return random.getrandbits(32) if user_id is None else zlib.crc32(text_of(user_id).encode())


def _amounts(history: Mapping[Any, float]) -> np.ndarray:
    amounts = np.fromiter(history.values(), float, len(history))
    if not (np.isfinite(amounts) & (amounts >= 0)).all():
        raise ValueError
    return amounts


def _count(n: Any) -> int:
    with suppress(TypeError, ValueError, OverflowError):
        if 0 <= int(n) == n:
            return int(n)
    raise AuditError(f"n is {n!r}. Ask for a whole number of items, 0 or more.")
