"""Files in an object store. They are copied to this machine, and then read as any others are."""

import hashlib
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any

from ..errors import AuditError
from ..files import ADDRESS, replacing
from ..workspace import output_folder

_SCHEMES = {"s3": "s3", "s3a": "s3", "gs": "gs", "gcs": "gs", "abfs": "abfs", "abfss": "abfss"}
_REQUESTS_AT_ONCE = 8


class Bucket:
    """A key is a path from the bucket. Arrow finds the credentials, so they never pass through here."""

    def __init__(self, address: str) -> None:
        from pyarrow.fs import FileSystem  # Slow to import.

        self.name, self.key = _split(address)
        with _reading(address):
            self._store, root = FileSystem.from_uri(self.name)
        self._root = PurePosixPath(root)

    def locate(self, key: PurePosixPath) -> str:
        return f"{self.name}/{key}"

    def is_file(self, key: PurePosixPath) -> bool:
        with _reading(self.locate(key)):
            return self._store.get_file_info(str(self._root / key)).is_file

    def glob(self, folder: PurePosixPath, pattern: str) -> list[PurePosixPath]:
        """The files that match, as paths from the folder."""
        from pyarrow.fs import FileSelector

        start = self._root / folder
        is_deep = "/" in pattern or pattern == "**"
        selector = FileSelector(str(start), allow_not_found=True, recursive=is_deep)
        with _reading(self.locate(folder)):
            found = self._store.get_file_info(selector)
        for info in (info for info in found if info.is_file and "//" in info.path):
            raise AuditError(
                f"The key {info.path} has two slashes in a row, so it is no path. Rename it."
            )
        names = (PurePosixPath(info.path).relative_to(start) for info in found if info.is_file)
        return sorted(name for name in names if _matches(name.parts, tuple(pattern.split("/"))))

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
            f"An input's address starts with {scheme}://, which is no object store. Use s3://, gs:// or "
            "abfs://, or save the file on this machine and name its path."
        )
    bucket, _, key = rest.partition("/")
    if not bucket or re.search(r"[*?\[]", bucket) or ".." in rest.split("/"):
        raise AuditError(f"{address} names no single bucket and key. Write {scheme}://bucket/key.")
    return f"{_SCHEMES[scheme.lower()]}://{bucket}", PurePosixPath(key.lstrip("/"))


def _matches(parts: tuple[str, ...], pattern: tuple[str, ...]) -> bool:
    """As on a disk, only a pattern that starts with a dot matches such a name."""
    if not (parts and pattern):
        return parts == pattern
    is_hidden = parts[0].startswith(".") and not pattern[0].startswith(".")
    if pattern[0] == "**":
        return _matches(parts, pattern[1:] or ("*",)) or (
            not is_hidden and _matches(parts[1:], pattern)
        )
    return not is_hidden and fnmatchcase(parts[0], pattern[0]) and _matches(parts[1:], pattern[1:])


@contextmanager
def _reading(address: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, NotImplementedError) as error:
        raise AuditError(
            f"Cannot read {address}: {str(error).rstrip('. ')}. Check the address, the credentials that the "
            "store's own tools would use, and that this machine has room for a copy."
        ) from None
