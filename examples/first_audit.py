"""Audits and repairs the lists of a synthetic shop, which follow each user's history but push Comedy at women."""

import bias_audit
import numpy as np

data = bias_audit.demo_data(users=3000)
interactions, items, users = data["interactions"], data["items"], data["users"]

is_comedy = interactions.item_id.isin(items.item_id[items.category == "Comedy"])
is_woman = interactions.user_id.isin(users.user_id[users.gender == "F"])
scores = np.random.default_rng(0).gumbel(size=len(interactions)) + 1.0 * (is_comedy & is_woman)
# Each user's candidates. The best ten are shown, and a repair may reach further.
served_lists = interactions[["user_id", "item_id"]].assign(score=scores)

result = bias_audit.audit(interactions, items, served_lists, users, groups=["gender"])
print(result)
result.save_report("audit.html")
print(result.repair())
