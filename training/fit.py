"""One fit: an algorithm with one setting, on one fold."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from ..errors import AuditError
from .cohort import Cohort
from .protocol import Recommender
from .recommenders import BUILT_IN, own_place, recommender_class
from .top_n import Lists, recommend


@dataclass(frozen=True)
class Fit:
    experiment: str
    algorithm: str
    type: str
    setting: dict[str, Any]
    fold: int | None
    seed: int
    list_length: int
    depth: int
    """How many candidates to keep per user; re-ranking needs more than the list."""

    @property
    def is_plug_in(self) -> bool:
        return self.type not in BUILT_IN

    @property
    def setting_text(self) -> str:
        return json.dumps(self.setting, sort_keys=True)


def run_fit(fit: Fit, cohort: Cohort, threads: int = 1) -> Lists:
    data = cohort.training_data(fit.fold, fit.seed, threads, fit.is_plug_in)
    what = f"{fit.algorithm} with {fit.setting_text} in experiment {fit.experiment}"
    if data.interactions.nnz == 0:
        raise AuditError(
            f"{what} has no training rows. Add data, or use `split: {{method: none}}`."
        )
    # Our own copy, in case the user's recommender changes the matrix that it is given.
    history = data.interactions.copy()
    try:
        with np.errstate(over="ignore", invalid="ignore"):
            model: Recommender = recommender_class(fit.type)(**fit.setting)
            model.fit(data)
            return recommend(model, history, min(fit.depth, history.shape[1]))
    except AuditError as error:
        raise AuditError(f"{what} cannot run: {error}") from error
    except Exception as error:
        place = own_place(error, fit.type)
        if isinstance(error, FloatingPointError | np.linalg.LinAlgError) and not place:
            fix = "Lower learning_rate, or raise regularization."
            fix = (
                "Have score() return numbers, or -inf for an item never to list."
                if fit.is_plug_in
                else fix
            )
            raise AuditError(f"{what} diverged: its scores are not finite. {fix}") from error
        raise AuditError(f"{what} failed{place}: {type(error).__name__}: {error}") from error


def lists_table(lists: Lists, cohort: Cohort) -> pa.Table:
    users, positions = np.nonzero(lists.items >= 0)
    return pa.table(
        {
            "user_id": cohort.user_ids.take(users),
            "item_id": cohort.item_ids.take(lists.items[users, positions]),
            "served_at": pa.nulls(len(users), pa.timestamp("us")),
            "context_key": np.zeros(len(users), np.int32),
            "rank": (positions + 1).astype(np.int32),
            "score": lists.scores[users, positions],
        }
    )
