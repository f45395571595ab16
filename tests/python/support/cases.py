"""Small synthetic audits."""

import random
from datetime import datetime

_GROUPS = ["gender", "age", ["gender", "age"]]
EXPERIMENTS = {
    name: {"split": {"method": "kfold", "folds": 3}, **options}
    for name, options in {
        "full": {"groups": _GROUPS, "list_length": 3, "split": {"method": "kfold", "folds": 2}},
        "fractional": {
            "groups": ["gender"],
            "overlap": "fractional",
            "list_length": 20,
            "min_rating": 3,
        },
        "pair": {
            "categories": ["a", "B"],
            "overlap": "exclude",
            "min_interactions": 2,
            "groups": ["age"],
        },
        "ten": {"groups": _GROUPS},
        "week": {"exclude_categories": ["C"], "window": {"served_days": 2, "history_days": 5}},
    }.items()
}
WEIGHTED_EXPERIMENTS = {
    name: {"groups": ["gender"], "split": {"method": "kfold", "folds": 3}, **options}
    for name, options in {
        "events": {
            "history_weight": "events",
            "position_weight": "log",
            "min_rating": 2,
            "compare_to": "live",
        },
        "spend": {
            "history_weight": "weight",
            "position_weight": {"geometric": 0.85},
            "overlap": "fractional",
        },
        "equal": {
            "user_weight": "equal",
            "position_weight": [1, 0.6, 0, 0.4],
            "list_length": 4,
            "compare_to": "lab",
        },
        "brand": {"category_by": "brand", "groups": ["activity", ["gender", "activity"]]},
        "popular": {
            "category_by": "popularity",
            "min_interactions": 4,
            "exclude_categories": ["mid"],
        },
    }.items()
}
# A report takes seconds for each experiment, so whole builds get every setting in three.
MIXED_EXPERIMENTS = {
    "one": {
        **WEIGHTED_EXPERIMENTS["equal"],
        "history_weight": "weight",
        "overlap": "fractional",
        "history": "before_lists",
    },
    "two": {
        **WEIGHTED_EXPERIMENTS["events"],
        **WEIGHTED_EXPERIMENTS["popular"],
        "groups": [["gender", "activity"]],
        "min_interactions": 2,
    },
    "three": {
        **EXPERIMENTS["week"],
        "exclude_categories": ["z"],
        "category_by": "brand",
        "position_weight": {"geometric": 0.8},
    },
}
USERS = ["007", "7", "9007199254740993", "9007199254740992", "u'x", "f", "g", "h"]
ITEMS = ["007", "7", "a", "b", "c", "d", "e", "f", "g", "h"]


def random_inputs(seed):
    """Repeats, gaps, unknown users and items in several categories, as lists of dicts."""
    draw = random.Random(seed)

    def day(first, last):
        return datetime(2026, 1, draw.randint(first, last))

    events = [
        {
            "user_id": draw.choice(USERS),
            "item_id": draw.choice(ITEMS),
            "rating": draw.randint(1, 5),
            "occurred_at": day(1, 10),
            "weight": draw.choice([0, 0.1, 1, 2.5, 40]),
        }
        for _ in range(draw.randint(40, 70))
    ]
    users = [
        {
            "user_id": user,
            "gender": draw.choice(["F", "M", None]),
            "age": draw.choice(["old", "young"]),
        }
        for user in USERS[1:]
    ]
    items = [
        {"item_id": item, "category": category, "brand": brand}
        for item, brand, first in zip(ITEMS, "xyz" * 4, ["A", "B", "C", *[None] * 7], strict=False)
        for category in (
            [first] if first else draw.sample("ABCD", draw.choice([0, 1, 1, 2, 3])) or [None]
        )
    ]
    served = [
        {
            "algorithm": algorithm,
            "fold": fold,
            "served_at": time,
            "user_id": user,
            "item_id": draw.choice(ITEMS),
            "rank": rank,
        }
        for algorithm, fold, time in [
            ("live", None, day(6, 8)),
            ("live", None, day(9, 10)),
            ("lab", 0, None),
            ("lab", 1, None),
        ]
        for user in [*USERS, "stranger"]
        for rank in range(1, draw.randint(1, 7))
    ]
    return {
        "interactions": events,
        "users": users + users[:2],
        "items": items + items[:2],
        "served_lists": served + draw.sample(served, 5),
    }


def timed_inputs(seed):
    inputs = random_inputs(seed)
    for row in inputs["served_lists"]:
        row["served_at"] = row["served_at"] or datetime(2026, 1, 5 + len(row["user_id"]) % 3)
    return inputs


def variables_for(experiments):
    """Random lists repeat items by chance, which is not padding."""
    return {"audit_experiments": experiments, "audit_inputs": {"served_lists": {"padding": ""}}}


# A table's log, a folder of its files, and its format.
TABLE_FORMATS = [
    ("_delta_log/0.json", ".", "Delta"),
    ("_delta_log/0.json", "year=2026/month=12", "Delta"),
    ("metadata/v1.metadata.json", "data/year=2026/month=12", "Iceberg"),
    (".hoodie/hoodie.properties", ".", "Hudi"),
    (".hoodie/hoodie.properties", "year=2026/month=12", "Hudi"),
    ("2026/12/.hoodie_partition_metadata", "2026/12", "Hudi"),
]
