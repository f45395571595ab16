import numpy as np
import pyarrow as pa


def clustered_splits(users=60, items=40, seed=0):
    """Even users choose and like even items, and odd users odd ones."""
    generator = np.random.default_rng(seed)
    is_match = np.add.outer(np.arange(users), np.arange(items)) % 2 == 0
    user, item = np.nonzero(generator.random((users, items)) < np.where(is_match, 0.6, 0.15))
    folds = generator.integers(5, size=len(user))
    return pa.table(
        {
            "user_id": user.astype(str),
            "item_id": item.astype(str),
            "rating": np.where(is_match[user, item], 5.0, 1.0),
            "fold": folds,
            "is_validation": (folds != 0) & (generator.random(len(user)) < 0.2),
        }
    )
