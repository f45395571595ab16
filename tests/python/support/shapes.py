"""The same lists, as different systems write them. Each gives `served_lists` and its options."""

import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
from scipy.sparse import csr_array


def _text(folder, lines, name="lists.txt"):
    (folder / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    return folder / name


def _frame(lists):
    return pd.DataFrame({"user_id": list(lists), "item_id": list(lists.values())})


def _scores(items):
    return [1 / place for place in range(1, len(items) + 1)]


def _wide(lists):
    rows = pd.DataFrame(list(lists.values()), index=pd.Index(list(lists), name="user_id"))
    return rows.rename(columns=lambda place: f"rec_{place + 1}")


def _saved(frame, path, **options):
    {".csv": frame.to_csv, ".parquet": frame.to_parquet}[path.suffix](path, **options)
    return path


def _records(lists):
    rows = [
        [{"item_id": i, "rating": s} for i, s in zip(own, _scores(own), strict=True)]
        for own in lists.values()
    ]
    return pd.DataFrame({"user_id": list(lists), "recommendations": rows})


def _personalize(lists, folder):
    rows = [
        {
            "input": {"userId": user},
            "output": {"recommendedItems": own, "scores": _scores(own)},
            "error": None,
        }
        if own
        else {"input": {"userId": user}, "output": None, "error": "Internal error"}
        for user, own in lists.items()
    ]
    return _text(folder, map(json.dumps, rows), "batch.json.out")


def _workbook(lists, folder):
    book = openpyxl.Workbook()
    book.active.append(["User ID", *(f"Rec {place}" for place in range(1, 11))])
    for user, own in lists.items():
        book.active.append([user, *own])
    book.save(folder / "lists.xlsx")
    return folder / "lists.xlsx"


def _zipped(path):
    with zipfile.ZipFile(path.with_suffix(".zip"), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(path, f"export/{path.name}")
        archive.writestr("__MACOSX/export/._lists", "")
    return path.with_suffix(".zip")


def _implicit(lists):
    width = max(map(len, lists.values()))
    return np.array(list(lists)), np.array(
        [[*own, *[-1] * (width - len(own))] for own in lists.values()]
    )


def _by_score(lists, kind):
    """Worst first, so that the order of insertion is no guide."""
    return {
        user: kind(dict(reversed(list(zip(own, _scores(own), strict=True)))))
        for user, own in lists.items()
    }


def _pairs(lists):
    return _by_score(lists, lambda scores: list(scores.items()))


def _sparse(lists):
    scores = pd.DataFrame(_by_score(lists, dict), dtype=float).T.fillna(0)
    return scores.index, scores.columns, csr_array(scores.to_numpy())


def _masked(lists):
    """What `implicit` returns when it runs out of items."""
    width, filler = max(map(len, lists.values())), next(iter(lists.values()))[0]
    items = [own + [filler] * (width - len(own)) for own in lists.values()]
    scores = [_scores(own) + [np.finfo("f4").min] * (width - len(own)) for own in lists.values()]
    return np.array(list(lists)), np.array(items), np.array(scores, "f4")


def _ranking(lists, folder):
    rows = [
        {"input": {"userId": user, "itemList": own[::-1]}, "output": {"recommendedItems": own}}
        for user, own in lists.items()
    ]
    return _text(folder, map(json.dumps, rows), "ranking.json.out")


def _flat(lists):
    return [u for u, own in lists.items() for _ in own], [i for own in lists.values() for i in own]


def _half_floats(lists):
    scores = np.array([score for own in lists.values() for score in _scores(own)], "f2")
    return pd.DataFrame(dict(zip(["userID", "itemID"], _flat(lists), strict=True))).assign(
        prediction=scores
    )


# These have no row for a user with an empty list.
SLOTS_ONLY = ("TREC", "flat arrays", "a sparse matrix", "float16", "float16 in Parquet")
SHAPES = {
    "scores by item": lambda lists, folder: _by_score(lists, dict),
    "a Series of scores": lambda lists, folder: _by_score(lists, pd.Series),
    "a Series of items": lambda lists, folder: {u: pd.Series(own) for u, own in lists.items()},
    "pairs": lambda lists, folder: _pairs(lists),
    "pairs in a frame": lambda lists, folder: _frame(_pairs(lists)),
    "scores in JSON": lambda lists, folder: _text(folder, [json.dumps(_by_score(lists, dict))]),
    "pairs in JSON": lambda lists, folder: _text(folder, [json.dumps(_pairs(lists))]),
    "a dict of text": lambda lists, folder: (
        {user: " ".join(map(str, own)) for user, own in lists.items()},
        {"list_separator": " "},
    ),
    "flat arrays": lambda lists, folder: _flat(lists),
    "a sparse matrix": lambda lists, folder: _sparse(lists),
    "implicit out of items": lambda lists, folder: _masked(lists),
    "Personalize's ranking": _ranking,
    "float16": lambda lists, folder: _half_floats(lists),
    "float16 in Parquet": lambda lists, folder: _saved(
        _half_floats(lists), folder / "lists.parquet"
    ),
    "pandas": lambda lists, folder: _frame(lists),
    "a series": lambda lists, folder: _frame(lists).set_index("user_id").item_id,
    "Polars": lambda lists, folder: pl.from_pandas(
        _frame(lists).assign(score=list(map(_scores, lists.values())))
    ),
    "Parquet": lambda lists, folder: _saved(_frame(lists), folder / "lists.parquet"),
    "lists in CSV": lambda lists, folder: _saved(_frame(lists), folder / "lists.csv", index=False),
    "arrays in CSV": lambda lists, folder: _saved(
        _frame({user: np.array(own) for user, own in lists.items()}), folder / "lists.csv"
    ),
    "Spark ALS": lambda lists, folder: _saved(_records(lists), folder / "lists.parquet"),
    "records in JSON": lambda lists, folder: _text(
        folder, [_records(lists).to_json(orient="records")]
    ),
    "coursework": lambda lists, folder: (
        _text(folder, (f'{user}\t"{", ".join(map(str, own))}"' for user, own in lists.items())),
        {"list_separator": ","},
    ),
    "Kaggle": lambda lists, folder: (
        _text(
            folder,
            ["user_id,item_list", *(f"{u},{' '.join(map(str, own))}" for u, own in lists.items())],
        ),
        {"list_separator": " "},
    ),
    "Personalize": _personalize,
    "a cache dump": lambda lists, folder: _text(folder, [json.dumps(lists)]),
    "a dict": lambda lists, folder: lists,
    "wide CSV": lambda lists, folder: _saved(_wide(lists), folder / "lists.csv"),
    "a wide frame": lambda lists, folder: _wide(lists),
    "a workbook": _workbook,
    "TREC": lambda lists, folder: _text(
        folder,
        (
            f"{u} Q0  {i}\t{len(own) - n} {1 / n} served"
            for u, own in lists.items()
            for n, i in enumerate(own, 1)
        ),
    ),
    "implicit": lambda lists, folder: _implicit(lists),
    "zipped CSV": lambda lists, folder: _zipped(
        _saved(_frame(lists), folder / "lists.csv", index=False)
    ),
    "zipped Parquet": lambda lists, folder: _zipped(
        _saved(_frame(lists), folder / "lists.parquet")
    ),
}


def written(shape, lists, folder):
    result = SHAPES[shape](lists, folder)
    return result if isinstance(result, tuple) and isinstance(result[1], dict) else (result, {})
