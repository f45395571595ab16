"""Describes the three MovieLens layouts as ordinary inputs."""

import csv
import shutil
import zipfile
import zlib
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from ..errors import AuditError
from ..files import local_path
from .decoding import encoding_of
from .download import download_movielens
from .unpacking import check_unpacked_size

# The codes are documented in MovieLens 1M's README. Each age code is the start of its band.
_AGE_STARTS = (18, 25, 35, 45, 50, 56)
_AGES = ("Under 18", "18-24", "25-34", "35-44", "45-49", "50-55", "56+")
_OCCUPATIONS = (
    "other", "academic/educator", "artist", "clerical/admin", "college/grad student",
    "customer service", "doctor/health care", "executive/managerial", "farmer", "homemaker",
    "K-12 student", "lawyer", "programmer", "retired", "sales/marketing", "scientist",
    "self-employed", "technician/engineer", "tradesman/craftsman", "unemployed", "writer",
)  # fmt: skip
_FILES = {
    "ratings.dat", "movies.dat", "users.dat",
    "u.data", "u.item", "u.user", "u.genre",
    "ratings.csv", "movies.csv",
}  # fmt: skip
_RATING_NAMES = ["user_id", "item_id", "rating", "occurred_at"]
_USER_NAMES = ("user_id", "gender", "age", "occupation")
_ITEM_NAMES = ("item_id", "title", "category")


def movielens_inputs(
    options: dict[str, Any], scratch: Path, age_edges: list[float] | None = None
) -> dict[str, dict[str, Any]]:
    """With `age_edges`, ages stay numbers, for staging to cut."""
    age = int if age_edges else _age
    if "download" in options:
        path = download_movielens(options["download"], options.get("url"))
    else:
        path = local_path(options["path"]).absolute()
    files = _locate(path, scratch)
    try:
        if files.keys() >= {"ratings.dat", "movies.dat"}:
            if not set(age_edges or ()) <= set(_AGE_STARTS):
                raise AuditError(
                    f"The bands of age are {age_edges}, but MovieLens 1M has no exact ages. "
                    f"Choose edges from {list(_AGE_STARTS)}."
                )
            return _dat_layout(files, scratch, age)
        if files.keys() >= {"u.data", "u.item", "u.user", "u.genre"}:
            return _100k_layout(files, scratch, age)
        if files.keys() >= {"ratings.csv", "movies.csv"}:
            return _csv_layout(files, scratch)
    except (ValueError, IndexError) as error:
        raise AuditError(
            f"The films or users in {path} are not as GroupLens publishes them. "
            "Download them again, or give the files as separate inputs."
        ) from error
    raise AuditError(
        f"audit_inputs.movielens.path is {path}, which holds no whole MovieLens set. Point to the "
        "folder or zip with ratings.dat and movies.dat, or u.data and its companions, or "
        "ratings.csv and movies.csv."
    )


def _locate(path: Path, scratch: Path) -> dict[str, Path]:
    if path.is_dir():
        found = [file for file in path.iterdir() if file.name in _FILES]
        found = found or [file for file in path.glob("*/*") if file.name in _FILES]
        return {file.name: file for file in found} if len({f.parent for f in found}) == 1 else {}
    if not path.exists():
        raise AuditError(
            f"audit_inputs.movielens.path is {path}, which does not exist. Correct it."
        )
    files = {}
    try:
        with zipfile.ZipFile(path) as archive:
            check_unpacked_size(path, sum(member.file_size for member in archive.infolist()))
            for member in archive.namelist():
                if (name := PurePosixPath(member).name) in _FILES:
                    files[name] = scratch / name
                    with archive.open(member) as source, files[name].open("wb") as target:
                        shutil.copyfileobj(source, target)
    except (zipfile.BadZipFile, zlib.error) as error:
        raise AuditError(f"{path} is not a sound zip file. Download it again.") from error
    return files


def _dat_layout(
    files: dict[str, Path], scratch: Path, age_of: Callable[[str], Any]
) -> dict[str, dict[str, Any]]:
    inputs = {
        "interactions": {"path": str(files["ratings.dat"]), "names": _RATING_NAMES},
        "items": _items(scratch, _rows(files["movies.dat"], "::")),
    }
    if "users.dat" in files:
        users = [
            (user, gender, age_of(age), _OCCUPATIONS[int(occupation)])
            for user, gender, age, occupation, *_ in _rows(files["users.dat"], "::")
        ]
        inputs["users"] = _write(scratch / "movielens_users.csv", _USER_NAMES, users)
    return inputs


def _100k_layout(
    files: dict[str, Path], scratch: Path, age_of: Callable[[str], Any]
) -> dict[str, dict[str, Any]]:
    genres = [row[0] for row in _rows(files["u.genre"], "|")]
    films = [
        (
            row[0],
            row[1],
            "|".join(g for g, flag in zip(genres, row[5:], strict=True) if flag == "1"),
        )
        for row in _rows(files["u.item"], "|")
    ]
    users = [
        (user, gender, age_of(age), occupation)
        for user, age, gender, occupation, *_ in _rows(files["u.user"], "|")
    ]
    return {
        "interactions": {"path": str(files["u.data"]), "names": _RATING_NAMES},
        "items": _items(scratch, films),
        "users": _write(scratch / "movielens_users.csv", _USER_NAMES, users),
    }


def _csv_layout(files: dict[str, Path], scratch: Path) -> dict[str, dict[str, Any]]:
    with files["movies.csv"].open(encoding="utf-8", newline="") as file:
        films = [row for row in csv.reader(file) if row][1:]
    return {
        "interactions": {"path": str(files["ratings.csv"]), "columns": {"item_id": "movieId"}},
        "items": _items(scratch, films),
    }


def _items(scratch: Path, films: Iterable[Sequence[str]]) -> dict[str, Any]:
    rows = [(film, title, genre) for film, title, genres in films for genre in genres.split("|")]
    options = _write(scratch / "movielens_items.csv", _ITEM_NAMES, rows)
    return {**options, "missing_values": ["(no genres listed)", "unknown"]}


def _age(years: str) -> str:
    return _AGES[bisect_right(_AGE_STARTS, int(years))]


def _rows(path: Path, delimiter: str) -> list[list[str]]:
    text = path.read_text(encoding=encoding_of(path))
    return [line.strip().split(delimiter) for line in text.split("\n") if line.strip()]


def _write(path: Path, header: Sequence[str], rows: Iterable[Sequence[str]]) -> dict[str, Any]:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return {"path": str(path)}
