"""Trains a model of RecTools on synthetic data, audits its lists, and repairs them. Needs `pip install rectools`."""

import bias_audit
from rectools.dataset import Dataset
from rectools.models import EASEModel

data = bias_audit.demo_data()
chosen = data["interactions"].rename(columns={"occurred_at": "datetime"}).assign(weight=1)
dataset = Dataset.construct(chosen)
model = EASEModel().fit(dataset)

# A hundred candidates for each user. The audit cuts them to ten; the repair may reach further.
lists = model.recommend(chosen.user_id.unique(), dataset, k=100, filter_viewed=True)

result = bias_audit.audit(**data, served_lists=lists, groups=["gender"])
print(result)
print(f"\nAfter the repair:\n{result.repair()}")
