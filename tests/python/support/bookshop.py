"""40 users each chose one Art and one Biz item, and are shown nine Art and one Biz. Art's excess is +0.8."""

import bias_audit
import pandas as pd

USERS = list(range(40))
CATEGORIES = {item: "Art" if item < 20 else "Biz" for item in range(40)}
CHOSEN = {user: [10 + user % 10, 30 + user % 10] for user in USERS}
# Below the ten that count lie ten of Biz, so a list that is read backwards gives -1.
SHOWN = {user: [*range(1, 10), *range(20, 30), 30 + (user + 1) % 10] for user in USERS}


def rows(lists, **columns):
    slots = [(user, item, rank) for user, own in lists.items() for rank, item in enumerate(own, 1)]
    return pd.DataFrame(slots, columns=["user_id", "item_id", "rank"]).assign(**columns)


def inputs():
    return {
        "interactions": rows(CHOSEN).drop(columns="rank"),
        "items": pd.DataFrame(CATEGORIES.items(), columns=["item_id", "category"]),
        "served_lists": rows(SHOWN),
    }


def audit(**changes):
    return bias_audit.audit(**inputs() | changes)


def excess(result, category="Art"):
    cells = result.bias_disparity.query("user_group == 'all'")
    return cells.set_index("category").excess_disparity[category]


def problems(result):
    return dict(result.input_problems[["problem", "problem_count"]].values)
