"""Reads an audit that an earlier release stored, whose tables lack columns that reports now use."""

from duckdb import DuckDBPyRelation

_POLICY_TEXT = "(select arg_max(settings_json, run_at) ->> '$.policy.{}' from audit_runs)"
_POLICY = _POLICY_TEXT + "::double"
_CHOSEN_SHARE = """(select everyone.preference_ratio from input_preference_ratios as everyone
    where (everyone.experiment, everyone.category, everyone.group_attribute)
    = (stored.experiment, stored.category, 'all'))"""

# The rules that those releases applied. They stay as they are when the models change.
_LATER_COLUMNS = {
    "bias_disparity": {
        "impact": "user_count * abs(output_preference_ratio - expected_preference_ratio)",
        "yardstick": "'history'",
    },
    "findings": {"yardstick": "'history'"},
    "hidden_splits": {"yardstick": "'history'"},
    "algorithm_comparisons": {
        "impact": "user_count * abs(share_difference)",
        "is_accepted": f"verdict = 'worse' and {_POLICY_TEXT.format('fail_on')} = 'regression' and "
        f"not is_breach and abs(share_difference) >= {_POLICY.format('min_share_change')}",
    },
    "disparity_gaps": {
        "is_beyond_chance": "coalesce(q_value < 0.05, false)",
        "is_beyond_tolerance": f"coalesce(abs(gap) > {_POLICY.format('tolerance')}, false)",
        "impact": f"least(user_count, other_user_count) * abs(gap) * {_CHOSEN_SHARE}",
    },
    "disparity_causes": {
        "own_effect": "null::double",
        "explained_by": "null::text",
        # They did not look for harm, so any group that moves unlike everyone may need its own repair.
        "needs_own_repair": f"abs(taste_mix_part + group_part) >= {_POLICY.format('min_share_change')}",
    },
    "cohorts": {"is_of_lists": "false"},
    "gate": {
        "is_too_old": f"coalesce(coalesce(age_days, 'inf') > {_POLICY.format('max_age_days')}, false)"
    },
}


def with_later_columns(table: str, rows: DuckDBPyRelation) -> DuckDBPyRelation:
    later = _LATER_COLUMNS.get(table, {})
    added = [f"{rule} as {name}" for name, rule in later.items() if name not in rows.columns]
    if not added:
        return rows
    return rows.set_alias("stored").select(", ".join(["*", *added])).set_alias(table)
