"""What is wanted from one input, and how the user's column names meet ours."""

import re
import unicodedata
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from ..errors import AuditError

_RECBOLE_TYPE = re.compile(r":(token|token_seq|float|float_seq)\s*$")
# Used only when the file has no column of our own name.
_USUAL_NAMES = {"occurred_at": "timestamp", "served_at": "timestamp"}


@dataclass(frozen=True)
class Column:
    target: str
    """Its name in the prepared table."""
    name: str
    """What the user calls it in `columns`."""
    kind: str


@dataclass
class Request:
    input_name: str
    options: dict[str, Any]
    columns: list[Column]
    required: set[str]
    notes: list[dict[str, Any]] = field(default_factory=list)

    @property
    def key(self) -> str:
        return f"audit_inputs.{self.input_name}"

    def note(self, problem: str, count: int, description: str, example: str) -> None:
        """Record a repair for input_problems."""
        for earlier in self.notes:
            if earlier["problem"] == problem:
                earlier["problem_count"] += count
                return
        self.notes.append(
            {
                "input_name": self.input_name,
                "problem": problem,
                "problem_count": count,
                "description": description,
                "examples": example,
            }
        )

    def candidates(self, column: Column, header: list[str]) -> list[int]:
        mapped = self.options.get("columns", {}).get(column.name)
        wanted = mapped or column.name
        exact = [position for position, name in enumerate(header) if name.strip() == wanted]
        for spelling in (wanted, wanted if mapped else _USUAL_NAMES.get(wanted, wanted)):
            near = [
                position for position, name in enumerate(header) if fold(name) == fold(spelling)
            ]
            if exact or near:
                return exact or near
        return []

    def match_count(self, header: list[str]) -> int:
        return sum(bool(self.candidates(column, header)) for column in self.columns)

    def match(self, header: list[str], path: Path) -> dict[str, int]:
        """The position in `header` of each of our columns that it has."""
        positions = {}
        for column in self.columns:
            found = self.candidates(column, header)
            mapped = self.options.get("columns", {}).get(column.name)
            if len(found) > 1:
                names = " and ".join(repr(header[position]) for position in found)
                raise AuditError(
                    f"{path} has the columns {names}, and either could be {column.name}. "
                    f"Rename one, or name the right one in {self.key}.columns."
                )
            if found:
                positions[column.target] = found[0]
            elif mapped or column.target in self.required:
                raise self._missing(column.name, mapped or column.name, header, path)
        if self.input_name == "served_lists" and not positions.keys() & {"rank", "score"}:
            raise self._missing("rank", "rank or score", header, path)
        return positions

    def _missing(self, ours: str, wanted: str, header: list[str], path: Path) -> AuditError:
        by_fold = {fold(name): name.strip() for name in header}
        nearest = get_close_matches(fold(wanted), by_fold, n=1, cutoff=0.5)
        hint = f' Did you mean "{by_fold[nearest[0]]}"?' if nearest else ""
        listed = ", ".join(name.strip()[:40] for name in header[:25])
        return AuditError(
            f'{path} has no column "{wanted}". It has: {listed}.{hint} Map it in {self.key} with '
            f"columns: {{{ours}: NAME}}, or give `names` if the file has no header."
        )


def fold(name: str) -> str:
    """`User ID`, `userId` and RecBole's `user_id:token` all fold to `userid`."""
    plain = unicodedata.normalize("NFKC", _RECBOLE_TYPE.sub("", name)).casefold()
    return re.sub(r"[\W_]", "", plain) or plain


def is_recbole(header: list[str]) -> bool:
    return all(_RECBOLE_TYPE.search(name) for name in header)
