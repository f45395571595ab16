"""Finds the names within a typo or two of a given one, without comparing it with them all.

A name is cut into k + 1 pieces, of which a spelling within k edits must hold one unchanged
(Li, Deng, Wang and Feng, 2011). A letter is left between pieces, so that a swap spoils only one.
"""

from collections import defaultdict
from functools import cache
from itertools import pairwise

from rapidfuzz import process
from rapidfuzz.distance import OSA

from .spelling import marks_of

SHORTEST_FOR_EDITS = {1: 4, 2: 15}
_SHORTEST_WITHOUT_YEAR = 6


class TypoIndex:
    def __init__(self) -> None:
        self._names: dict[tuple[str, int, int, str], list[str]] = defaultdict(list)
        self._words: dict[str, list[str]] = {}

    def add(self, words: list[str]) -> None:
        name, marks = "".join(words), marks_of(words)
        self._words[name] = words
        for edits in SHORTEST_FOR_EDITS:
            for start, end in _pieces(len(name), edits):
                self._names[marks, len(name), start, name[start:end]].append(name)

    def near(self, words: list[str], edits: int) -> list[list[str]]:
        """The names within so many edits that have the same numbers in them."""
        name, marks = "".join(words), marks_of(words)
        candidates: list[str] = []
        for length, start, own_start, own_end in _probes(len(name), edits):
            candidates += self._names.get((marks, length, start, name[own_start:own_end]), ())
        found = process.extract(
            name, candidates, scorer=OSA.distance, score_cutoff=edits, limit=None
        )
        return [self._words[near] for near in sorted({near for near, _, _ in found})]


def could_be_another_work(one: list[str], other: list[str]) -> bool:
    """Women is no misspelling of Men, nor Aliens of Alien, Heart of Heat or USB-A of USB-C."""
    is_short = min(len("".join(one)), len("".join(other))) < _SHORTEST_WITHOUT_YEAR
    return (
        len(one) != len(other)
        or "".join(one).removesuffix("s") == "".join(other).removesuffix("s")
        or any(
            OSA.distance(word, own) > 1
            # Swapped or doubled letters seldom make a new word.
            or (set(word) != set(own) and (is_short or len(word) == len(own) <= 2))
            for word, own in zip(one, other, strict=True)
        )
    )


@cache
def _pieces(length: int, edits: int) -> list[tuple[int, int]]:
    edges = [(length + 1) * number // (edits + 1) for number in range(edits + 2)]
    return [
        (start, end - 1) for start, end in pairwise(edges) if length >= SHORTEST_FOR_EDITS[edits]
    ]


@cache
def _probes(own_length: int, edits: int) -> list[tuple[int, int, int, int]]:
    """Where each piece of a near name would lie in a name of this length: moved by the edits before it."""
    return [
        (length, start, start + shift, end + shift)
        for length in range(own_length - edits, own_length + edits + 1)
        for number, (start, end) in enumerate(_pieces(length, edits))
        for shift in range(-number, number + 1)
        if abs(own_length - length - shift) <= edits - number
    ]
