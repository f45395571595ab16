-- The share of each group's slots that has moved, under a view or a reference point. The `unexcused` figures count only
-- what lies outside the drift. See docs/method.md.
{% set columns %}
    view_key, group_attribute, user_group, user_count, no_drift_reason, drift_down, drift_up, expected_count, sum_m, sum_bb,
    expected_preference_ratio, output_preference_ratio, excess_ci_low, excess_ci_high
{% endset %}

with

-- Each target is judged on its own, and they need not cover the lists.
cells as (
    select {{ columns }} from {{ ref('bias_audit', 'int_audit__cells') }}
    where yardstick in ('history', 'catalog')

    union all
    select {{ columns }} from (
        select
            *,
            {{ as_text('null') }} as no_drift_reason,
            0 as drift_down,
            0 as drift_up
        from {{ ref('bias_audit', 'int_audit__variant_estimates') }}
        where parent_key is null
    ) as of_references
),

-- Each category's R - E, and the ends of its interval. One that nobody chose has no excess, so its ends are R's own.
changes as (
    select
        *,
        {% for end, sign in {'low': '-', 'high': '+'}.items() %}
            case
                when expected_count = 0 then output_preference_ratio {{ sign }} 1.9599640 * sqrt(sum_bb) / sum_m
                else expected_preference_ratio * excess_ci_{{ end }}
            end as change_{{ end }},
        {% endfor %}
        output_preference_ratio - expected_preference_ratio as change
    from cells
),

with_drift as (
    select
        {% for name in ['change_low', 'change_high', 'change'] %}
            {{ beyond_drift(name, 'changes') }} as unexcused_{{ name }},
        {% endfor %}
        changes.*
    from changes
)

select
    view_key,
    group_attribute,
    user_group,
    {% for own in ['', 'unexcused_'] %}
        {% for name, size in {
            'moved_share': 'abs({0}change)',
            'moved_share_low': 'greatest({0}change_low, -{0}change_high, 0)',
            'moved_share_high': 'greatest(-{0}change_low, {0}change_high, abs({0}change))',
        }.items() %}
            sum({{ size | replace('{0}', own) }}) / (2 * sum(expected_preference_ratio)) as {{ own ~ name }},
        {% endfor %}
    {% endfor %}
    max(user_count) as user_count,
    max(no_drift_reason) as no_drift_reason
from with_drift
group by view_key, group_attribute, user_group
having sum(expected_preference_ratio) > 0
