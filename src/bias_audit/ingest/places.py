"""Matches a pattern on a disk or in an object store, and lists no more than it must."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path, PurePath
from typing import Any

from ..errors import AuditError
from ..files import local_path

WILDCARD = re.compile(r"[*?\[]")


class Place(ABC):
    key: PurePath
    """The path or pattern that the user gave."""

    def __init__(self) -> None:
        self._children: dict[PurePath, list[tuple[str, bool]]] = {}

    @abstractmethod
    def locate(self, key: PurePath) -> Any:
        """The path or the address that a file is read from."""

    @abstractmethod
    def is_one_file(self) -> bool: ...

    @abstractmethod
    def start(self) -> PurePath:
        """The deepest folder that the key names outright."""

    @abstractmethod
    def read(self, key: PurePath) -> bytes: ...

    @abstractmethod
    def files_under(self, folder: PurePath) -> Iterator[PurePath]: ...

    @abstractmethod
    def _list(self, folder: PurePath) -> list[tuple[str, bool]]: ...

    def children(self, folder: PurePath) -> list[tuple[str, bool]]:
        """Each name in a folder, and whether it is a folder. A missing folder has none."""
        if folder not in self._children:
            self._children[folder] = self._list(folder)
        return self._children[folder]

    def matching(self, folder: PurePath, pattern: tuple[str, ...]) -> Iterator[PurePath]:
        """The files that match. A folder that matches stands for its files, as Spark's `x.parquet/` does."""
        if not pattern or pattern[0] == "**":
            for file in self.files_under(folder):
                if _matches(file.relative_to(folder).parts, pattern):
                    yield file
        elif pattern[1:] and not WILDCARD.search(pattern[0]):
            yield from self.matching(folder / pattern[0], pattern[1:])
        else:
            for name, is_folder in self.children(folder):
                if _fits(name, pattern[0]) and is_folder:
                    yield from self.matching(folder / name, pattern[1:])
                elif _fits(name, pattern[0]) and not pattern[1:]:
                    yield folder / name


class Disk(Place):
    def __init__(self, pattern: str) -> None:
        super().__init__()
        self.key = local_path(pattern).absolute()

    def locate(self, key: PurePath) -> Path:
        return Path(key)

    def is_one_file(self) -> bool:
        return Path(self.key).is_file()

    def start(self) -> PurePath:
        return next(folder for folder in (self.key, *self.key.parents) if Path(folder).is_dir())

    def read(self, key: PurePath) -> bytes:
        return Path(key).read_bytes()

    def files_under(self, folder: PurePath) -> Iterator[PurePath]:
        for name, is_folder in self.children(folder):
            if not is_folder:
                yield folder / name
            elif not name.startswith("."):
                yield from self.files_under(folder / name)

    def _list(self, folder: PurePath) -> list[tuple[str, bool]]:
        """Python's glob would pass over a folder that it may not read, and a link to nothing."""
        try:
            with os.scandir(folder) as entries:
                return [(entry.name, entry.is_dir()) for entry in entries]
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            raise AuditError(
                f"Cannot list {folder} ({error.strerror}). Let this user read it, or name a path without it."
            ) from None


def _fits(name: str, pattern: str) -> bool:
    """Only a pattern that starts with a dot matches such a name."""
    return fnmatch(name, pattern) and (pattern.startswith(".") or not name.startswith("."))


def _matches(parts: tuple[str, ...], pattern: tuple[str, ...]) -> bool:
    if not pattern:
        return not any(part.startswith(".") for part in parts)
    if not parts:
        return False
    if pattern[0] == "**":
        return _matches(parts, pattern[1:]) or (
            _fits(parts[0], "*") and _matches(parts[1:], pattern)
        )
    return _fits(parts[0], pattern[0]) and _matches(parts[1:], pattern[1:])
