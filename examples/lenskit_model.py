"""A LensKit model as a recommender of your own. After `pip install lenskit`, in audit_algorithms:

lenskit_knn: {type: "examples.lenskit_model:LensKitItemKnn", max_nbrs: [20, 50]}
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from bias_audit.training.protocol import TrainingData
from lenskit.data import DatasetBuilder, ItemList, RecQuery
from lenskit.knn import ItemKNNScorer


@dataclass
class LensKitItemKnn:
    max_nbrs: int = 20

    is_deterministic = True  # So it trains once, however many seeds there are.

    def fit(self, data: TrainingData) -> None:
        self.history = data.interactions
        self.items = ItemList(item_ids=np.arange(self.history.shape[1]))
        users, items = self.history.nonzero()
        builder = DatasetBuilder()
        builder.add_interactions(
            "choice",
            pd.DataFrame({"user_id": users, "item_id": items}),
            entities=["user", "item"],
            missing="insert",
            default=True,
        )
        self.model = ItemKNNScorer(max_nbrs=self.max_nbrs, feedback="implicit")
        self.model.train(builder.build())

    def score(self, user_indices: np.ndarray) -> np.ndarray:
        histories = (ItemList(item_ids=self.history[[user]].indices) for user in user_indices)
        rows = [self.model(RecQuery(user_items=own), self.items).scores() for own in histories]
        # LensKit gives NaN where it has no evidence, and -inf is never listed.
        return np.nan_to_num(np.array(rows), nan=-np.inf)
