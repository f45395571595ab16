"""The repair on real models: whether it passes, what it costs, and whether it holds when it is served."""

import sys
import tempfile
import time
import timeit
from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import Any

import bias_audit
import numpy as np
import pandas as pd
from harness import WORK, measure, side_by_side
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

MODELS = ("ALS", "EASE", "ItemKNN", "BPR", "MostPopular")
_SETTINGS: dict[str, Any] = {
    "groups": ["gender", "age"],
    "bands": {"age": [25, 45]},
    "split": {"method": "given"},
}


def read_movielens(folder: Path) -> dict[str, pd.DataFrame]:
    """With a random fifth of the ratings held out."""

    def read(name: str, separator: str, **options: Any) -> pd.DataFrame:
        return pd.read_csv(
            folder / name,
            sep=separator,
            header=None,
            encoding="latin-1",
            engine="python",
            **options,
        )

    pairs: dict[str, Any] = {"usecols": [0, 1], "names": ["user_id", "item_id"]}
    if (folder / "u.data").exists():
        log, users = (
            read("u.data", "\t", **pairs),
            read("u.user", "|", usecols=[0, 1, 2], names=["user_id", "age", "gender"]),
        )
        flags = (
            read("u.item", "|", index_col=0)
            .iloc[:, 4:]
            .set_axis(read("u.genre", "|")[0], axis=1)
            .stack()
        )
        items = flags[flags == 1].index.to_frame(index=False, name=["item_id", "category"])
    else:
        log, users = (
            read("ratings.dat", "::", **pairs),
            read("users.dat", "::", usecols=[0, 1, 2], names=["user_id", "gender", "age"]),
        )
        items = read("movies.dat", "::", usecols=[0, 2], names=["item_id", "category"])
        items = items.assign(category=items.category.str.split("|")).explode("category")
    is_test = np.random.default_rng(0).random(len(log)) < 0.2
    return {"interactions": log.assign(is_test=is_test), "items": items, "users": users}


def candidates(log: pd.DataFrame, model: str, seed: int, share: float = 1) -> pd.DataFrame:
    """Each user's best 200, from a model that saw this share of the history."""
    history = log[~log.is_test]
    shape = log.user_id.max() + 1, log.item_id.max() + 1
    seen = history.sample(frac=share, random_state=seed)
    with threadpool_limits(1):
        scores = _scores(
            csr_matrix((np.ones(len(seen), "f4"), (seen.user_id, seen.item_id)), shape), model, seed
        )
    scores[history.user_id, history.item_id] = -np.inf
    scores[:, ~np.isin(np.arange(shape[1]), history.item_id)] = -np.inf
    best = np.argsort(-scores[1:], axis=1, kind="stable")[:, :200]
    return pd.DataFrame(
        {
            "user_id": np.repeat(np.arange(1, shape[0]), 200),
            "item_id": best.ravel(),
            "rank": np.tile(np.arange(1, 201), len(best)),
            "score": np.take_along_axis(scores[1:], best, axis=1).ravel(),
        }
    )


def _scores(chosen: csr_matrix, model: str, seed: int) -> np.ndarray:
    from implicit.cpu.als import AlternatingLeastSquares
    from implicit.cpu.bpr import BayesianPersonalizedRanking

    if model in ("ALS", "BPR"):
        fit = (
            AlternatingLeastSquares(factors=32, regularization=10, random_state=seed)
            if model == "ALS"
            else BayesianPersonalizedRanking(factors=32, random_state=seed, num_threads=1)
        )
        fit.fit(chosen, show_progress=False)
        return fit.user_factors @ fit.item_factors.T
    together = (chosen.T @ chosen).toarray().astype(float)
    counts = together.diagonal().copy()
    if model == "MostPopular":
        return np.tile(counts, (chosen.shape[0], 1))
    if model == "EASE":
        precision = np.linalg.inv(together + 400 * np.eye(len(counts)))
        return chosen @ (np.eye(len(counts)) - precision / precision.diagonal())
    cosines = (together - np.diag(counts)) / np.sqrt(np.maximum(np.outer(counts, counts), 1))
    return chosen @ np.where(cosines >= np.sort(cosines, axis=0)[-50], cosines, 0)


def _served(
    repair: bias_audit.Repair, data: dict[str, pd.DataFrame], lists: pd.DataFrame
) -> dict[int, list]:
    log, users = data["interactions"], data["users"].set_index("user_id").to_dict("index")
    histories = log[~log.is_test].groupby("user_id").item_id.agg(list)
    return {
        user: repair.rerank(own.item_id, own.score, users[user], history=histories[user])
        for user, own in lists.groupby("user_id")
    }


def _saved(fixed: bias_audit.Result) -> bias_audit.Repair:
    with tempfile.TemporaryDirectory() as folder:
        fixed.save_repair("served_repaired", path := Path(folder, "repair.json"))
        return bias_audit.Repair.load(path)


def on_model(data: dict[str, pd.DataFrame], model: str) -> str:
    def audit(lists: Any) -> bias_audit.Result:
        return bias_audit.audit(**data, served_lists=lists, **_SETTINGS)

    lists = candidates(data["interactions"], model, 0)
    start = time.perf_counter()
    result = audit(lists)
    audited = time.perf_counter()
    fixed = result.repair()
    ratio = (time.perf_counter() - audited) / (audited - start)
    repair, row = _saved(fixed), fixed.repairs.query("group_attribute == 'all'").iloc[0]
    reseeded, retrained = (candidates(data["interactions"], model, 1, share) for share in (1, 0.95))
    passes = {
        "repaired": fixed.passed,
        "served one by one": audit(_served(repair, data, lists)).passed,
        "another seed": audit(_served(repair, data, reseeded)).passed,
        "and 5% less data": audit(_served(repair, data, retrained)).passed,
    }
    return (
        f"{len(result.findings)} findings; {', '.join(f'{k} {v}' for k, v in passes.items())}; "
        f"{row.ndcg_loss_share:.1%} of nDCG, {row.changed_share:.0%} of slots, by {repair.attributes}; "
        f"{ratio:.1f} times the audit's {audited - start:.1f} s"
    )


def real_models(options: Namespace) -> None:
    if not options.movielens:
        print("  Needs --movielens, beside ml-100k.")
        return
    for folder in (options.movielens.with_name("ml-100k"), options.movielens):
        data = read_movielens(folder)
        for model in MODELS:
            print(f"  {folder.name}, {model}: {on_model(data, model)}", flush=True)


def serving(options: Namespace) -> None:
    data = bias_audit.demo_data(2000, 5000)
    repair = _saved(
        bias_audit.audit(
            **data, groups=["gender"], algorithms={"served": {"type": "item_knn"}}
        ).repair()
    )
    generator = np.random.default_rng(0)
    ids, history = (generator.choice(5000, count, replace=False) + 1 for count in (200, 150))
    scores, group = generator.random(200), {"gender": "F"}
    times = timeit.repeat(
        lambda: repair.rerank(ids, scores, group, history=history), number=2000, repeat=5
    )
    print(
        f"  200 candidates and a history of 150: {np.median(times) / 2000 * 1e6:.0f} microseconds"
    )


def large(options: Namespace) -> None:
    """100,000 users with 200 candidates each, in files."""
    folder = WORK / "repair"
    if not folder.exists():
        measure([sys.executable, __file__, folder])
    script = (
        f"import bias_audit; result = bias_audit.audit(*[f'{folder}/{{name}}.parquet' for name in "
        "('interactions', 'items', 'lists', 'users')], groups=['gender'])"
    )
    runs = {"the audit": script, "with its repair": f"{script}; assert result.repair().passed"}
    side_by_side(
        options,
        {label: partial(measure, [sys.executable, "-c", own]) for label, own in runs.items()},
    )


def _write_large(folder: Path) -> None:
    """Scores follow each user's taste too little, and push one category."""
    data, generator = bias_audit.demo_data(100_000, 5000), np.random.default_rng(0)
    log, first = data["interactions"], data["items"].groupby("item_id").category.first()
    kinds = np.append(0, pd.factorize(first)[0])
    tastes = pd.crosstab(log.user_id, kinds[log.item_id], normalize="index").to_numpy()
    items = (generator.integers(5000, size=(100_000, 1)) + 7 * np.arange(200)) % 5000 + 1
    liking = np.log(np.take_along_axis(tastes, kinds[items], axis=1) + 0.05)
    scores = liking / 2 + 0.7 * (kinds[items] == 0) + generator.gumbel(size=items.shape)
    users = np.repeat(np.arange(1, 100_001), 200)
    data["lists"] = pd.DataFrame(
        {"user_id": users, "item_id": items.ravel(), "score": scores.ravel()}
    )
    folder.mkdir()
    for name, rows in data.items():
        rows.to_parquet(folder / f"{name}.parquet")


if __name__ == "__main__":
    _write_large(Path(sys.argv[1]))
