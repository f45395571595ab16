"""Gives an audit that an earlier release stored the tables and columns of this one. The file is never written."""

import json
from typing import Any

from duckdb import DuckDBPyConnection

from ..inprocess.warehouse import Warehouse
from ..reports.read.data import CELL
from ..sql_text import identifier

_POLICY_TEXT = "(select arg_max(settings_json, run_at) ->> '$.policy.{}' from audit.audit_runs)"
_POLICY = _POLICY_TEXT + "::double"
_FAIR_END = (
    "case yardstick when '{none}' then null when '{zero}' then 0 "
    f"else {{sign}}{_POLICY.format('tolerance')} end"
)
_CHOSEN_SHARE = """(select everyone.preference_ratio from audit.input_preference_ratios as everyone
    where (everyone.experiment, everyone.category, everyone.group_attribute)
    = (stored.experiment, stored.category, 'all'))"""

_OF_THE_LARGEST = ", ".join(
    f"first({name} order by impact desc, group_attribute, user_group) as {name}"
    for name in [
        *CELL,
        "direction",
        "state",
        "headline",
        "user_count",
        "accepted_reason",
        "accepted_until",
    ]
)

# Any other table that a release lacked is empty.
_LATER_TABLES = {
    "gate": """select experiment, not coalesce(bool_or(is_breach), false) as is_passed, false as is_baseline
        from (select distinct experiment from audit.cohorts) left join audit.findings using (experiment)
        group by experiment""",
    "stories": f"""select *, row_number() over (order by is_accepted, impact desc, story_id)::integer as rank from (
        select story_id, {_OF_THE_LARGEST}, count(*) as finding_count, max(impact) as impact,
            count(*) filter (status in ('new', 'worsened')) as new_count, bool_or(is_breach) as is_breach,
            bool_and(is_accepted) as is_accepted
        from (
            select *, if(output_preference_ratio > expected_preference_ratio, 'up', 'down') as direction,
                if(status in ('resolved', 'unconfirmed'), status, 'open') as state
            from findings
        ) group by story_id
    )""",
}
# The rules that those releases applied, which stay as they are when the models change. Any other column is null.
_LATER_COLUMNS = {
    "bias_disparity": {
        "impact": "user_count * abs(output_preference_ratio - expected_preference_ratio)",
        "fair_low": _FAIR_END.format(none="at_most", zero="at_least", sign="-"),
        "fair_high": _FAIR_END.format(none="at_least", zero="at_most", sign=""),
        "is_excused_by_drift": "false",
        "drift_q_value": "q_value",
    },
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
    "accuracy_gaps": {"is_beyond_chance": "coalesce(q_value < 0.05, false)"},
    "disparity_causes": {
        # They did not look for harm, so any group that moves unlike everyone may need its own repair.
        "needs_own_repair": f"abs(taste_mix_part + group_part) >= {_POLICY.format('min_share_change')}",
        "is_by_popularity": "coalesce(popularity_part / nullif(share_change, 0) >= 0.5, false)",
    },
    "taste_fit": {
        "follows_nobody": "coalesce(slope_verdict = 'flattened' and taste_slope < reliability / 2 "
        f"and slope_ci_low <= {_POLICY.format('tolerance')}, false)",
        "fair_slope": "reliability",
        "no_drift_reason": "'not_allowed'",
    },
    "gate": {
        "is_too_old": f"coalesce(coalesce(age_days, 'inf') > {_POLICY.format('max_age_days')}, false)"
    },
    "findings": {
        "yardstick": "case when verdict is not null then 'history' end",
        "story_id": "left(md5(concat_ws('|', experiment, algorithm, category, status, sign(excess_disparity))), 12)",
    },
    "stories": {
        "found_as": "'disparity'",
        "is_worse_than_baseline": "false",
        "is_subject_accepted": "is_accepted",
    },
    "paper_claims": {"seed_count": "1"},
}
_IN_ANY_TABLE = {"yardstick": "'history'", "sample_share": "1", "is_of_lists": "false"}


def migrate(connection: DuckDBPyConnection) -> None:
    """Puts a view of each table of the database `audit` in its place, if any table or column is lacking."""
    stored = dict(
        connection.sql(
            """select table_name, list(column_name) from duckdb_columns()
            where (database_name, schema_name) = ('audit', 'main') group by table_name"""
        ).fetchall()
    )
    warehouse = Warehouse(connection, {})
    contracts = {
        name: columns
        for name in warehouse.project.public_tables()
        # Those with users' ids are published only on request.
        if "user_id" not in (columns := warehouse.column_types(name)) or name in stored
    }
    if all(columns.keys() <= {*stored.get(name, ())} for name, columns in contracts.items()):
        return
    connection.execute("use memory")
    for name in sorted(
        stored.keys() | contracts.keys()
    ):  # Findings read cohorts, and stories read findings.
        rows = f"from audit.{identifier(name)}" if name in stored else _LATER_TABLES.get(name)
        rules = _IN_ANY_TABLE | _LATER_COLUMNS.get(name, {})
        if name == "findings":
            rules["headline"] = _headline(warehouse)
        columns = contracts.get(name, {})
        if rows is None:
            rows = warehouse.no_rows(name)
        present = connection.sql(rows).columns
        for column in (column for column in columns if column not in present):
            value = f"cast({rules.get(column, 'null')} as {columns[column]})"
            rows = f"select *, {value} as {identifier(column)} from ({rows}) as stored"
        connection.execute(f"create view {identifier(name)} as {rows}")


def _headline(warehouse: Warehouse) -> Any:
    [(settings,)] = warehouse.connection.sql(
        "select arg_max(settings_json, run_at) from audit.audit_runs"
    ).fetchall()
    is_of_lists = """exists (from cohorts where cohorts.is_of_lists
        and (cohorts.experiment, cohorts.group_attribute) = (stored.experiment, stored.group_attribute))"""
    has_closed = """stored.experiment in
        (select experiment from audit.input_problems where problem = 'choice_unavailable')"""
    return warehouse.templates["headline_of"](
        "stored", json.loads(settings), is_of_lists, has_closed
    )
