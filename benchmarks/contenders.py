"""One library's fit and top-10 for all users, on one thread. Run by algorithms.py."""

import json
import sys
import time
import warnings
from collections.abc import Callable

import numpy as np
import pyarrow.parquet as pq
from bias_audit.training.cohort import Cohort
from bias_audit.training.protocol import TrainingData
from bias_audit.training.recommenders import BUILT_IN
from bias_audit.training.top_n import recommend
from harness import REFERENCE_SETTINGS, WORK
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

# A hundred epochs of Surprise's SVD++ would take over twenty minutes.
_SETTINGS = {**REFERENCE_SETTINGS, "svdpp": {**REFERENCE_SETTINGS["svdpp"], "epochs": 2}}

Job = Callable[[], np.ndarray]
"""Fits and returns the lists. Converting the data to the library's format is not timed."""


def ours(name: str, data: TrainingData) -> Job:
    model = BUILT_IN[name](**_SETTINGS[name])
    return lambda: recommend(model.fit(data), data.interactions, 10).items


def implicit(name: str, data: TrainingData) -> Job:
    from implicit.cpu.als import AlternatingLeastSquares
    from implicit.cpu.bpr import BayesianPersonalizedRanking
    from implicit.nearest_neighbours import CosineRecommender

    history = csr_matrix(data.interactions)
    shared = {"num_threads": 1, "random_state": 0, "regularization": 0.01}

    def job() -> np.ndarray:
        model = {
            "item_knn": CosineRecommender(K=50, num_threads=1),
            "bpr": BayesianPersonalizedRanking(20, learning_rate=0.01, iterations=50, **shared),
            "wrmf": AlternatingLeastSquares(20, alpha=2, iterations=20, **shared),
        }[name]
        model.fit(
            csr_matrix(data.ratings, dtype=float) if name == "item_knn" else history,
            show_progress=False,
        )
        seen = history.astype(float) if name == "item_knn" else history
        return model.recommend(np.arange(history.shape[0]), seen, N=10)[0]

    return job


def cornac(name: str, data: TrainingData) -> Job:
    from cornac import models
    from cornac.data import Dataset

    rows = data.ratings.tocoo()  # type: ignore[union-attr]
    users, items = ({index: index for index in range(size)} for size in rows.shape)
    triples = (rows.row.astype(int), rows.col.astype(int), rows.data.astype(float))
    train = Dataset(*rows.shape, users, items, triples, seed=0)

    def job() -> np.ndarray:
        model = {
            "most_popular": lambda: models.MostPop(),
            "bpr": lambda: models.BPR(
                k=20, max_iter=50, learning_rate=0.01, lambda_reg=0.01, seed=0
            ),
            "biased_mf": lambda: models.MF(
                k=20, max_iter=100, learning_rate=0.002, lambda_reg=0.01, seed=0
            ),
        }[name]().fit(train)
        return _top_ten(lambda user: np.array(model.score(user), float).ravel(), data)

    return job


def surprise(name: str, data: TrainingData) -> Job:
    import pandas as pd
    from surprise import SVD, Dataset, Reader, SVDpp

    rows = data.ratings.tocoo()  # type: ignore[union-attr]
    frame = pd.DataFrame({"user": rows.row, "item": rows.col, "rating": rows.data})
    train = Dataset.load_from_df(frame, Reader()).build_full_trainset()
    items = [train.to_raw_iid(item) for item in train.all_items()]
    shared = {
        "n_factors": 20,
        "n_epochs": _SETTINGS[name]["epochs"],
        "lr_all": 0.002,
        "reg_all": 0.01,
        "init_std_dev": 0.001,
        "random_state": 0,
    }

    def job() -> np.ndarray:
        model = SVD(**shared) if name == "biased_mf" else SVDpp(cache_ratings=True, **shared)
        model.fit(train)

        def score(user: int) -> np.ndarray:
            inner, scores = train.to_inner_uid(user), np.full(rows.shape[1], -np.inf)
            taste = model.pu[inner]
            if name == "svdpp":
                rated = [item for item, _ in train.ur[inner]]
                taste = taste + model.yj[rated].sum(axis=0) / np.sqrt(len(rated))
            scores[items] = model.qi @ taste + model.bi
            return scores

        return _top_ten(score, data)

    return job


def _top_ten(score: Callable[[int], np.ndarray], data: TrainingData) -> np.ndarray:
    """Quicker than these peers' own ranking calls, which is in their favour."""
    history, lists = data.interactions, []
    for user in range(history.shape[0]):
        scores = score(user)
        scores[history.indices[history.indptr[user] : history.indptr[user + 1]]] = -np.inf
        best = np.argpartition(-scores, 10)[:10]
        lists.append(best[np.argsort(-scores[best])])
    return np.array(lists)


if __name__ == "__main__":
    library, algorithm = sys.argv[1:]
    warnings.simplefilter("ignore")
    cohort = Cohort.from_table(pq.read_table(WORK / "movielens_splits.parquet"))
    run = globals()[library](algorithm, cohort.training_data(0, 0))
    times: list[float] = []
    with threadpool_limits(1):
        while len(times) < 3 and sum(times) < 15:
            start = time.perf_counter()
            listed = run()
            times.append(time.perf_counter() - start)
    np.save(WORK / "lists" / f"{library}_{algorithm}.npy", listed)
    print(json.dumps({"first": times[0], "best": min(times)}))
