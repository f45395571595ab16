"""Files in an object store. They are copied to this machine, and then read as any others are."""

import hashlib
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path, PurePath, PurePosixPath
from typing import Any

from ..errors import AuditError
from ..files import ADDRESS, replacing
from ..workspace import output_folder
from .places import WILDCARD, Place

_SCHEMES = {"s3": "s3", "s3a": "s3", "gs": "gs", "gcs": "gs", "abfs": "abfs", "abfss": "abfss"}
_REQUESTS_AT_ONCE = 8


class Bucket(Place):
    """A key is a path from the bucket. Arrow finds the credentials, so they never pass through here."""

    def __init__(self, address: str) -> None:
        from pyarrow.fs import FileSystem  # Slow to import.

        super().__init__()
        self.name, self.key = _split(address)
        # An empty file may mark the folder of the same name.
        self._is_folder = address.endswith("/")
        with _reading(address):
            self._store, root = FileSystem.from_uri(self.name)
        self._root = PurePosixPath(root)

    def locate(self, key: PurePath) -> str:
        return f"{self.name}/{key}"

    def is_one_file(self) -> bool:
        with _reading(self.locate(self.key)):
            return (
                not self._is_folder
                and self._store.get_file_info(str(self._root / self.key)).is_file
            )

    def start(self) -> PurePath:
        return PurePosixPath(*takewhile(lambda part: not WILDCARD.search(part), self.key.parts))

    def read(self, key: PurePath) -> bytes:
        with _reading(self.locate(key)), self._store.open_input_file(str(self._root / key)) as file:
            return file.read()

    def files_under(self, folder: PurePath) -> Iterator[PurePath]:
        """One request lists every level, so no folder below is asked for again."""
        below: dict[PurePath, set[tuple[str, bool]]] = {}
        for info in self._infos(folder, is_deep=True):
            key = PurePosixPath(info.path).relative_to(self._root)
            below.setdefault(key.parent, set()).add((key.name, not info.is_file))
            if info.is_file:
                yield key
        self._children.update({parent: list(names) for parent, names in below.items()})

    def _list(self, folder: PurePath) -> list[tuple[str, bool]]:
        return [(info.base_name, not info.is_file) for info in self._infos(folder, is_deep=False)]

    def _infos(self, folder: PurePath, is_deep: bool) -> list[Any]:
        from pyarrow.fs import FileSelector

        selector = FileSelector(str(self._root / folder), allow_not_found=True, recursive=is_deep)
        with _reading(self.locate(folder)):
            found = self._store.get_file_info(selector)
        for info in (info for info in found if info.is_file and "//" in info.path):
            raise AuditError(
                f"The key {info.path} has two slashes in a row, so it is no path. Rename it."
            )
        return found

    def version(self, key: PurePosixPath) -> list[Any] | None:
        """Times are kept to the second, so they alone would miss a quick rewrite."""
        path = str(self._root / key)
        with (
            _reading(self.locate(key)),
            suppress(FileNotFoundError),
            self._store.open_input_file(path) as file,
        ):
            facts = {name.lower(): value.decode() for name, value in file.metadata().items()}
            return [file.size(), *map(facts.get, ("etag", "last-modified"))]
        return None

    def fetch(self, key: PurePosixPath, copy: Path) -> None:
        copy.parent.mkdir(parents=True, exist_ok=True)
        with (
            _reading(self.locate(key)),
            self._store.open_input_stream(str(self._root / key), compression=None) as source,
            replacing(copy) as partial,
            partial.open("wb") as target,
        ):
            shutil.copyfileobj(source, target, 2**24)


def versions_of(addresses: Iterable[str]) -> dict[str, Any]:
    return _for_each(list(addresses), lambda bucket, key, _: bucket.version(key))


def copy_files(versions: dict[str, Any]) -> dict[str, Path]:
    """Each file's copy, whose path ends as its address does. Only what has changed is fetched again."""
    folder = _copies_folder()
    copies = {}
    for address, version in versions.items():
        digest = hashlib.sha256(repr([address, version]).encode()).hexdigest()[:32]
        copies[address] = folder / digest / address.replace("://", "/", 1)
    used = {copy.relative_to(folder).parts[0] for copy in copies.values()}
    for old in folder.glob("*"):
        if old.name not in used:
            shutil.rmtree(old, ignore_errors=True)
    lacking = [
        address
        for address, copy in copies.items()
        if not (
            versions[address] and copy.is_file() and copy.stat().st_size == versions[address][0]
        )
    ]
    _for_each(lacking, lambda bucket, key, address: bucket.fetch(key, copies[address]))
    return copies


def with_addresses(text: object) -> str:
    """Names each copy in a message as the user does."""
    return re.sub(re.escape(str(_copies_folder())) + r".\w{32}.(\w+).", r"\1://", str(text))


def _copies_folder() -> Path:
    return output_folder() / "work" / "copies"


def _for_each(
    addresses: list[str], work: Callable[[Bucket, PurePosixPath, str], Any]
) -> dict[str, Any]:
    places = {address: _split(address) for address in addresses}
    buckets = {name: Bucket(name) for name in {name for name, _ in places.values()}}
    pool = ThreadPoolExecutor(_REQUESTS_AT_ONCE)
    try:
        jobs = {a: pool.submit(work, buckets[name], key, a) for a, (name, key) in places.items()}
        return {address: job.result() for address, job in jobs.items()}
    finally:
        pool.shutdown(cancel_futures=True)


def _split(address: str) -> tuple[str, PurePosixPath]:
    [(scheme, rest)] = ADDRESS.findall(address)
    if scheme.lower() not in _SCHEMES:
        raise AuditError(
            f"An input's address starts with {scheme}://, which is no object store. Use s3:// or gs://, "
            "or save the file on this machine and name its path."
        )
    bucket, _, key = rest.partition("/")
    if not bucket or WILDCARD.search(bucket) or ".." in rest.split("/"):
        raise AuditError(f"{address} names no single bucket and key. Write {scheme}://bucket/key.")
    if scheme.lower().startswith("abfs") and "@" not in bucket:
        raise AuditError(
            f"{address} names no storage account. Write abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/PATH."
        )
    return f"{_SCHEMES[scheme.lower()]}://{bucket}", PurePosixPath(key.lstrip("/"))


@contextmanager
def _reading(address: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, NotImplementedError) as error:
        raise AuditError(
            f"Cannot read {address}: {str(error).rstrip('. ')}. Check the address, the credentials that the "
            "store's own tools would use, and that this machine has room for a copy."
        ) from None
