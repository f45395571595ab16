"""Trains `implicit`'s ALS on synthetic data, audits its lists, re-ranks them, and audits again."""

import bias_audit
import numpy as np
from implicit.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

data = bias_audit.demo_data()
chosen = data["interactions"]
matrix = csr_matrix((np.ones(len(chosen), np.float32), (chosen.user_id, chosen.item_id)))
user_ids = chosen.user_id.unique()

with threadpool_limits(1):
    model = AlternatingLeastSquares(factors=8, regularization=10, random_state=0)
    model.fit(matrix, show_progress=False)
    # A hundred candidates for each user. The audit cuts them to ten; the re-ranker may reach further.
    item_ids, scores = model.recommend(user_ids, matrix[user_ids], N=100, filter_items=[0])
data["served_lists"] = (user_ids, item_ids, scores)

print(bias_audit.audit(**data, groups=["gender"]))

repair = {"type": "rerank", "base": "served", "attribute": "gender", "compare_strengths": []}
both = bias_audit.audit(**data, groups=["gender"], algorithms={"repaired": repair})
data["served_lists"] = both.query(
    "select user_id, item_id, rank from recommendations where algorithm = 'repaired'"
)

# The groups' means are now right. That alone does not pass: each person's own taste is judged too.
print("\nAfter re-ranking:")
print(bias_audit.audit(**data, groups=["gender"]))
