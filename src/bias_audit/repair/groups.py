"""Finds the offsets of a user's groups, from the values that serving code passes."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..errors import AuditError
from ..labels import is_missing, label_key, names_label, text_of

_MOST_REMEMBERED = 4096


class Terms(NamedTuple):
    offsets: np.ndarray
    """By category: a row that chooses the items, and one that orders them."""
    tie_break: float


class Groups:
    def __init__(
        self,
        attributes: dict[str, dict[str, Terms]],
        own_attribute: str | None,
        allows_new_mixes: bool,
    ) -> None:
        named = [*filter(None, [own_attribute]), *(own for own in attributes if own != "all")]
        self.attributes = tuple(dict.fromkeys(named))
        self._terms, self._allows_new_mixes = attributes, allows_new_mixes
        self._matched: dict[tuple[str, str], Terms | None] = {}

    def terms_of(self, user_group: Any) -> list[Terms]:
        """Those of everyone, and of each of the user's groups that has any."""
        found = []
        for attribute in self._terms:
            value = "all" if attribute == "all" else self.value_of(attribute, user_group)
            # Matching a value to a band or a spelling is slow.
            if (key := (attribute, repr(value))) in self._matched:
                terms = self._matched[key]
            else:
                terms = self._match(attribute, value)
                if len(self._matched) < _MOST_REMEMBERED:
                    self._matched[key] = terms
            found += [terms] if terms else []
        return found

    def value_of(self, attribute: str, user_group: Any) -> Any:
        if hasattr(user_group, "keys"):  # A dict, or a row of a frame.
            given: Mapping = user_group
            parts = [attribute] if attribute in given else attribute.split("+")
            if all(part in given for part in parts):
                values = tuple(given[part] for part in parts)
                return values if values[1:] else values[0]
        if user_group is None:
            return None
        if (
            user_group is not ...
            and len(self.attributes) == 1
            and not isinstance(user_group, Mapping)
        ):
            return user_group.tolist() if getattr(user_group, "ndim", 0) == 1 else user_group
        names = dict.fromkeys(part for own in self.attributes for part in own.split("+"))
        example = ", ".join(f'"{name}": ...' for name in names)
        raise AuditError(
            f"Pass the user's {' and '.join(names)} as user_group={{{example}}}, with None for what is unknown."
        )

    def _match(self, attribute: str, value: Any) -> Terms | None:
        groups = self._terms[attribute]
        key = None if value is None else label_key(text_of(value))
        labels = [own for own in groups if label_key(own) == key]
        if labels := labels or [own for own in groups if names_label(value, own)]:
            return groups[labels[0]]
        if is_missing(value) or (self._allows_new_mixes and _is_new_mix(value, list(groups))):
            return None
        raise AuditError(
            f"user_group is {value!r}, but this repair knows these values of "
            f"{attribute}: {', '.join(list(groups)[:25])}. Pass one of them, or None."
        )


def _is_new_mix(value: Any, labels: list[str]) -> bool:
    """Values that the audit saw may meet for the first time."""
    parts = {part for label in labels for part in label.split("+")}
    return isinstance(value, tuple) and all(
        is_missing(own) or any(names_label(own, part) for part in parts) for own in value
    )
