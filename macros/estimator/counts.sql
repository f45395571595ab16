{# In each category, a user chose a of n and was shown b of m, where the yardstick would show e. A category that the user
   neither chose nor was shown has no row, even if a fixed share is owed to it: see owed_sums_of(). #}
{% macro counts_of(list_users, slots, history_counts) -%}
    {%- set user = ['view_key', 'cut_key', 'history_key', 'user_key'] -%}
with

both_sides as (
    select
        users.{{ user | join(', users.') }},
        chosen.category_key,
        chosen.a,
        chosen.squared_a,
        chosen.split_a,
        chosen.seen,
        0 as amount,
        0 as split_amount
    from {{ list_users }} as users
    inner join {{ history_counts }} as chosen on {{ same(['history_key', 'user_key'], 'users', 'chosen') }}
    where users.n is not null

    union all
    select
        shown.{{ user | join(', shown.') }},
        weights.category_key,
        0 as a,
        0 as squared_a,
        0 as split_a,
        0 as seen,
        shown.amount * weights.weight as amount,
        shown.amount / weights.category_count as split_amount
    from ({{ in_each_cut(slots) }}) as shown
    {{ join_categories('shown') }}
    where shown.amount > 0
),

met as (
    select
        {{ user | join(', ') }},
        category_key,
        {{ sums_of(['a', 'squared_a', 'split_a', 'seen', 'amount', 'split_amount']) }}
    from both_sides
    group by {{ user | join(', ') }}, category_key
)

select
    met.{{ user | join(', met.') }},
    users.segment_key,
    users.audience_key,
    met.category_key,
    met.a,
    users.n,
    users.slot_scale * met.amount as b,
    users.m,
    -- Lists that mirror the user's history, or else the catalogue or the target.
    users.m * coalesce(met.a / users.n, fixed.share, 0) as e,
    met.squared_a,
    met.split_a,
    users.slot_scale * met.split_amount as split_b,
    met.seen
from met
inner join {{ list_users }} as users on {{ same(user, 'met', 'users') }}
left join {{ ref('bias_audit', 'int_audit__fixed_shares') }} as fixed
    on users.audience_key = fixed.audience_key and met.category_key = fixed.category_key
{%- endmacro %}
