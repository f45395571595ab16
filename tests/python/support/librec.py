"""The audit of LibRec's own lists, which several suites compare against."""


def librec_variables(outside):
    return {
        "audit_inputs": {
            "movielens": {"path": str(outside("data/ml-1m"))},
            "served_lists": {"path": str(outside("reference/librec_action_romance.csv"))},
        },
        "audit_experiments": {
            "x": {
                "categories": ["Action", "Romance"],
                "overlap": "exclude",
                "min_interactions": 90,
                "groups": ["gender"],
            }
        },
    }
