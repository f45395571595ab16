{# A user may have lists against several histories, as in cross-validation. These two add them up. With one history,
   which served lists have, they change nothing. #}

{# One row per view, cut and user. #}
{% macro view_users_of(list_users) -%}
select
    users.view_key,
    users.cut_key,
    users.user_key,
    users.segment_key,
    users.audience_key,
    sum(users.n) as n,
    -- A user's several histories overlap, and together they are the whole one.
    case when count(*) = 1 then max(users.effective_n) else max(members.effective_pair_count) end as effective_n,
    {{ sums_of(['m', 'slot_count', 'list_count', 'list_amount'], 'users') }}
from {{ list_users }} as users
inner join {{ ref('bias_audit', 'int_audit__members') }} as members
    on {{ same(['experiment_key', 'user_key'], 'users', 'members') }}
group by users.view_key, users.cut_key, users.user_key, users.segment_key, users.audience_key
{%- endmacro %}


{# The rows that every figure is a sum over: a, n, b, m and e for each view, cut, user and category. #}
{% macro user_counts_of(counts, view_users, views) -%}
    {%- set keys = 'counts.view_key, counts.cut_key, counts.user_key, counts.segment_key, counts.category_key' -%}
select
    pooled.*,
    case when a > 0 then (b / m - a / n) / (a / n) end as bias_disparity,
    squared_a / n - (a / n) * (a / n) as taste_variance
from (
    select {{ keys }}, counts.a, counts.n, counts.b, counts.m, counts.e, counts.squared_a
    from {{ counts }} as counts
    inner join {{ views }} as views on counts.view_key = views.view_key
    where not views.has_several_histories

    union all
    select
        {{ keys }},
        sum(counts.a) as a,
        max(users.n) as n,
        sum(counts.b) as b,
        max(users.m) as m,
        -- A fixed share is also owed where a history's lists showed none, and so gave no row.
        sum(counts.e) * case when max(users.n) is null then max(users.m) / sum(counts.m) else 1 end as e,
        sum(counts.squared_a) as squared_a
    from {{ counts }} as counts
    inner join {{ views }} as views on counts.view_key = views.view_key
    inner join {{ view_users }} as users on {{ same(['view_key', 'cut_key', 'user_key'], 'counts', 'users') }}
    where views.has_several_histories
    group by {{ keys }}
) as pooled
{%- endmacro %}
