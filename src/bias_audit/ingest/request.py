"""What is wanted from one input, as far as unpacking it needs to know."""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from ..errors import AuditError
from ..workspace import setting_name

_RECBOLE_TYPE = re.compile(r":(token|float)(_seq)?\s*$")


class EmptyFileError(AuditError):
    """Among other files, such a one is skipped."""

    def __init__(self, path: object) -> None:
        super().__init__(f"{path} is empty. Check the export that made it.")


@dataclass
class Request:
    input_name: str
    options: dict[str, Any]
    columns: list[dict[str, Any]]
    """Each has a name, a kind, usual_names and is_required."""
    row_limit: int | None = None
    """Set when only the first rows are wanted, to check the columns."""
    notes: dict[str, dict[str, Any]] = field(default_factory=dict)

    def setting(self, *keys: str) -> str:
        """The name of this input, or of one of its options, for a message."""
        return setting_name("audit_inputs", self.input_name, *keys)

    def note(self, problem: str, count: int, description: str, example: str) -> None:
        """Record a repair for input_problems."""
        first = {"problem": problem, "description": description, "examples": example}
        self.notes.setdefault(problem, {**first, "problem_count": 0})["problem_count"] += count

    def adopt(self, notes: dict[str, dict[str, Any]]) -> None:
        for problem, note in notes.items():
            self.note(problem, note["problem_count"], note["description"], note["examples"])

    def spelling(self, column: dict[str, Any]) -> str:
        return self.options.get("columns", {}).get(column["name"], column["name"])

    def candidates(self, column: dict[str, Any], header: list[str]) -> list[str]:
        """The names in a header that could be this column. Staging makes the choice."""
        folded = [fold(name) for name in header]
        for spelling in (self.spelling(column), column["name"], *column["usual_names"]):
            if fold(spelling) in folded:
                return [name for name in header if fold(name) == fold(spelling)]
        return []

    def match_count(self, header: list[str]) -> int:
        return sum(bool(self.candidates(column, header)) for column in self.columns)


@lru_cache(4096)
def fold(name: str) -> str:
    """`User ID`, `userId` and RecBole's `user_id:token` all fold to `userid`."""
    plain = unicodedata.normalize("NFKC", _RECBOLE_TYPE.sub("", name)).casefold()
    return re.sub(r"[\W_]", "", plain) or plain


def is_recbole(header: list[str]) -> bool:
    return all(_RECBOLE_TYPE.search(name) for name in header)


def distinct_names(header: list[str]) -> list[str]:
    """SQL needs distinct names. Trailing spaces leave a repeated one as ambiguous as it was."""
    names: dict[str, str] = {}
    for position, name in enumerate(header, 1):
        name = name.strip() or f"(column {position})"
        while name.lower() in names:
            name += " "
        names[name.lower()] = name
    return list(names.values())


def is_total(text: object) -> bool:
    return bool(re.fullmatch(r"(?i)\s*(grand |sub)?totals?\s*(:.*|rows.*|\(.*\))?\s*", str(text)))


TOTAL_NOTE = ("total_row", 1, "last rows that start with Total were left out")
