with

banded as (
    select distinct
        experiment_key,
        attribute_name,
        attribute_name || ': [' || edges || ']' as bands
    from {{ ref('bias_audit', 'int_audit__user_labels') }}
    where edges != ''
),

splits as (
    select
        slices.*,
        searches.q_value,
        searches.is_worse_than_baseline,
        -- The least share of the slice's slots that has moved. Rounded, so that equal figures tie on every engine.
        floor(0.5 + 1e6 * case
            when slices.expected_preference_ratio = 0 then slices.output_preference_ratio
            else slices.expected_preference_ratio * least(abs(slices.excess_ci_low), abs(slices.excess_ci_high))
        end) as severity
    from {{ ref('bias_audit', 'int_audit__slices') }} as slices
    inner join {{ ref('bias_audit', 'int_audit__searches') }} as searches on {{ same_mart_cell('slices', 'searches') }}
    where searches.check_name = 'hidden_split' and searches.is_found
)

select
    splits.experiment,
    splits.algorithm,
    splits.group_attribute,
    splits.user_group,
    splits.category,
    cast(row_number() over (
        partition by splits.experiment
        order by
            splits.severity desc,
            {{ bytewise('splits.algorithm || splits.group_attribute || splits.user_group || splits.category') }} asc
    ) as integer) as rank,
    splits.user_count,
    splits.expected_preference_ratio,
    splits.output_preference_ratio,
    splits.excess_disparity,
    splits.excess_ci_low,
    splits.excess_ci_high,
    splits.q_value,
    '{' || nullif(concat_ws(', ', one.bands, other.bands), '') || '}' as bands,
    splits.is_worse_than_baseline,
    splits.yardstick,
    splits.is_of_lists
from splits
left join banded as one on splits.experiment_key = one.experiment_key and splits.first_attribute = one.attribute_name
left join banded as other
    on splits.experiment_key = other.experiment_key and splits.second_attribute = other.attribute_name
