"""Ready sets of vars. A var that the user sets replaces the preset's whole var."""

from typing import Any

from .algorithms import PAPERS_EIGHT

_PAPER_DESIGN = {
    "overlap": "exclude",
    "groups": ["gender"],
    "split": {"method": "kfold", "folds": 5},
}
_COHORTS = {
    "action_romance": {
        **_PAPER_DESIGN,
        "categories": ["Action", "Romance"],
        "min_interactions": 90,
    },
    "crime_scifi": {**_PAPER_DESIGN, "categories": ["Crime", "Sci-Fi"], "min_interactions": 50},
}
_PAPER_POLICY = {"min_group_size": 10, "allow_drift": False}
_WHOLE = {"split": {"method": "none"}}
# The cohort has enough women for 90% of 300 users, and no more.
_MIXES = {
    f"women_{percent}_draw_{draw}": {
        **_COHORTS["action_romance"],
        **_WHOLE,
        "sample": {
            "users": 300,
            "shares": {"gender": {"F": percent / 100, "M": (100 - percent) / 100}},
            "draw": draw,
        },
    }
    for percent in (10, 30, 50, 70, 90)
    for draw in range(4)
}
# Barely trained, the rating models rank like popularity and would win the tuning.
_CONVERGED = {
    "factors": [10, 20, 40],
    "regularization": [0.01, 0.1],
    "epochs": 100,
    "also_try": {"epochs": [5, 20]},
}

PRESETS: dict[str, Any] = {
    "demo": {
        "audit_publish_user_level": True,
        "audit_experiments": {"synthetic_demo": {"groups": ["gender"]}},
        "audit_algorithms": {
            **PAPERS_EIGHT,
            "user_knn": {"neighbors": [20, 80]},
            "random": {},
            "ease": {},
            "item_knn_by_group": {"type": "rerank", "base": "item_knn", "attribute": "gender"},
            "item_knn_repaired": {"type": "rerank", "base": "item_knn", "method": "auto"},
        },
    },
    "paper": {
        "audit_publish_user_level": True,
        "audit_inputs": {"movielens": {"download": "ml-1m"}},
        "audit_experiments": _COHORTS,
        "audit_algorithms": {
            "most_popular": {},
            "user_knn": {"neighbors": [20, 50, 100, 200, 400]},
            "item_knn": {"neighbors": [10, 20, 50, 100, 200]},
            "bpr": {"factors": [16, 32], "epochs": [50, 100], "regularization": [0.003, 0.01]},
            "rank_als": {"factors": [5, 10, 20], "support_weights": [False, True]},
            "biased_mf": _CONVERGED,
            "svdpp": _CONVERGED,
            "wrmf": {"factors": [8, 16, 32], "regularization": [1, 10, 30], "alpha": [0.5, 2]},
        },
        "audit_policy": _PAPER_POLICY,
    },
    "dynamics": {
        "audit_inputs": {"movielens": {"download": "ml-1m"}},
        "audit_experiments": {
            **{name: {**cohort, **_WHOLE, "feedback": {}} for name, cohort in _COHORTS.items()},
            **_MIXES,
        },
        "audit_algorithms": {
            **PAPERS_EIGHT,
            "user_knn_fair": {
                "type": "rerank",
                "base": "user_knn",
                "attribute": "gender",
                "compare_strengths": [],
            },
        },
        "audit_policy": _PAPER_POLICY,
    },
}
