"""Audits the lists of a synthetic shop, which follow each user's history but push Comedy at women."""

import bias_audit
import numpy as np

data = bias_audit.demo_data(users=3000)
interactions, items, users = data["interactions"], data["items"], data["users"]

is_comedy = interactions.item_id.isin(items.item_id[items.category == "Comedy"])
is_woman = interactions.user_id.isin(users.user_id[users.gender == "F"])
luck = np.random.default_rng(0)
scores = luck.gumbel(size=len(interactions)) + 1.0 * (is_comedy & is_woman)
chosen = interactions.assign(score=scores).sort_values("score").groupby("user_id").tail(10)
served_lists = chosen[["user_id", "item_id"]].assign(score=luck.random(len(chosen)))

result = bias_audit.audit(interactions, items, served_lists, users, groups=["gender"])
print(result)
result.save_report("audit.html")
