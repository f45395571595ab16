{# A user chose n in all, in each history that `pairs` holds. #}
{% macro history_sizes_of(pairs) -%}
select
    history_key,
    user_key,
    sum(amount) as n,
    {{ effective_size('amount') }} as effective_n
from {{ pairs }}
group by history_key, user_key
{%- endmacro %}


{# The same for every history of the audit. That of a whole one is counted already. #}
{% macro all_history_sizes() -%}
select
    experiment_key as history_key,
    user_key,
    n,
    effective_pair_count as effective_n
from {{ ref('bias_audit', 'int_audit__members') }}

union all
{{ history_sizes_of(ref('bias_audit', 'int_audit__training_pairs')) }}
{%- endmacro %}


{# A user chose a in each category. split_a splits each item evenly over its categories, as calibration does. squared_a
   says how the category's weight varies over the history, and `seen` how many of its items the user has had. #}
{% macro history_counts_of(pairs) -%}
select
    pairs.history_key,
    pairs.user_key,
    weights.category_key,
    sum(pairs.amount * weights.weight) as a,
    sum(pairs.amount * weights.weight * weights.weight) as squared_a,
    sum(pairs.amount / weights.category_count) as split_a,
    sum(weights.weight) as seen
from {{ pairs }} as pairs
{{ join_categories('pairs') }}
where pairs.amount > 0
group by pairs.history_key, pairs.user_key, weights.category_key
{%- endmacro %}
