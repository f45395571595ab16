"""Trains `implicit`'s ALS on synthetic data, audits its lists, repairs them, and serves the repair."""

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
    # A hundred candidates for each user. The audit cuts them to ten; the repair may reach further.
    item_ids, scores = model.recommend(user_ids, matrix[user_ids], N=100, filter_items=[0])
data["served_lists"] = (user_ids, item_ids, scores)

result = bias_audit.audit(**data, groups=["gender"])
print(result)

fixed = result.repair()
print(f"\nAfter the repair:\n{fixed}")
fixed.save_repair("served_repaired", "repair.json")

# In serving code, for one user:
repair, user = bias_audit.Repair.load("repair.json"), user_ids[0]
gender = data["users"].set_index("user_id").gender[user]
shown = repair.rerank(item_ids[0], scores[0], {"gender": gender}, history=matrix[user].indices)
print(f"\nUser {user} is shown {shown}.")
