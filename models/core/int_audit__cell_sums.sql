-- The formulas are in macros/estimator/sums.sql.
{% set keys = 'experiment_key, view_key, group_attribute, user_group, is_cut, category, category_key, yardstick' %}

with

cells as (
    {{ cell_sums_of(
        ref('bias_audit', 'int_audit__view_users'), ref('bias_audit', 'int_audit__user_counts'),
        ref('bias_audit', 'int_audit__views'), ref('bias_audit', 'int_audit__groups')
    ) }}
)

select
    *,
    'group' as basis
from cells

-- The rest are all other users, whom a group is compared with. A cut shares its users with the other cuts.
union all
select
    {% for name in group_total_names() + category_sum_names() %}
        everyone.{{ name }} - own.{{ name }} as {{ name }},
    {% endfor %}
    own.{{ keys | replace(', ', ', own.') }},
    'rest' as basis
from cells as own
inner join cells as everyone on own.view_key = everyone.view_key and own.category_key = everyone.category_key
where everyone.group_attribute = 'all' and everyone.user_count > own.user_count and not own.is_cut
