"""Finds the names within a typo or two of a given one, without comparing it with them all.

A name that allows k edits is cut into k + 1 pieces, of which a near spelling must hold one unchanged
(Li, Deng, Wang and Feng, 2011). A letter is left between pieces, so that a swap spoils only one.
"""

from collections import defaultdict
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from .spelling import marks_of

_SHORTEST, _SHORTEST_FOR_TWO = 4, 15


class TypoIndex:
    def __init__(self) -> None:
        self._names: dict[tuple[str, int, int, str], list[str]] = defaultdict(list)

    def add(self, words: list[str]) -> None:
        name, marks = "".join(words), marks_of(words)
        for start, end in _pieces(len(name)):
            self._names[marks, len(name), start, name[start:end]].append(name)

    def near(self, words: list[str]) -> list[tuple[str, int]]:
        """Names with the same numbers in them, each with how many edits away it is."""
        name, marks = "".join(words), marks_of(words)
        candidates: list[str] = []
        for length, start, own_start, own_end in _probes(len(name)):
            candidates += self._names.get((marks, length, start, name[own_start:own_end]), ())
        found = process.extract(name, candidates, scorer=OSA.distance, score_cutoff=2, limit=None)
        return [(near, int(edits)) for near, edits, _ in found if edits <= _allowed(len(near))]


def _allowed(length: int) -> int:
    return (length >= _SHORTEST) + (length >= _SHORTEST_FOR_TWO)


@cache
def _pieces(length: int) -> list[tuple[int, int]]:
    count = _allowed(length) + 1
    edges = [(length + 1) * number // count for number in range(count + 1)]
    return [(edges[number], edges[number + 1] - 1) for number in range(count)]


@cache
def _probes(own_length: int) -> list[tuple[int, int, int, int]]:
    """Where each piece of a near name would lie in a name of this length: moved by the edits before it."""
    return [
        (length, start, start + shift, end + shift)
        for length in range(max(_SHORTEST, own_length - 2), own_length + 3)
        for number, (start, end) in enumerate(_pieces(length))
        for shift in range(-number, number + 1)
        if abs(own_length - length - shift) <= _allowed(length) - number
    ]
