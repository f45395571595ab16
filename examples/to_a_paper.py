"""From a new recommender to a table and a figure for a paper. Run it in an empty folder."""

from dataclasses import dataclass

import bias_audit
import numpy as np
from bias_audit.training.protocol import TrainingData


@dataclass
class TasteAndPopularity:
    """Popular items of the categories that the user chose, with some exploration."""

    noise: float = 0.3

    def fit(self, data: TrainingData) -> None:
        assert data.item_categories is not None
        tastes = (data.interactions @ data.item_categories).toarray()
        luck = np.random.default_rng(data.seed).lognormal(0, self.noise, len(data.item_ids))
        self.scores = (tastes @ data.item_categories.T) * data.interactions.sum(axis=0) * luck

    def score(self, user_indices: np.ndarray) -> np.ndarray:
        return self.scores[user_indices]


result = bias_audit.audit(
    **bias_audit.demo_data(),
    groups=["gender", "age"],
    algorithms={"mine": {"type": TasteAndPopularity}, "bpr": {}, "item_knn": {}},
    compare_to="item_knn",
    seed=[0, 1, 2, 3, 4],
)

table = result.query(
    """select algorithm, ndcg, ndcg_ci_low, ndcg_ci_high, difference, q_value
    from accuracy
    left join (from accuracy_comparisons where measure = 'ndcg') using (algorithm, user_group)
    where user_group = 'all' order by ndcg desc"""
)
print(table)
table.to_latex("accuracy.tex", index=False, escape=True, float_format="%.3f", na_rep="")

figure = result.figure("bias_disparity", groups=["age"], categories=["Action", "Romance"])
figure.suptitle("Bias disparity by age (synthetic data)")
figure.savefig("disparity.pdf")
