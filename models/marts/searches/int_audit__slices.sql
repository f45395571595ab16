-- Each slice that is searched, beside its parents: everyone for one attribute, and each label alone for a pair.
{% set cell = ['parent_key', 'first_attribute', 'first_label', 'second_attribute', 'second_label', 'category_key'] %}

with

group_names as (
    select distinct
        experiment_key,
        group_attribute,
        user_group,
        first_attribute,
        first_label,
        second_attribute,
        second_label
    from {{ ref('bias_audit', 'int_audit__searched_groups') }}
),

-- The lists' columns come first, and then the users'. What a slice lacks is empty.
cells as (
    select
        {% for part in ['attribute', 'label'] %}
            coalesce(views.first_{{ part }}, group_names.first_{{ part }}, '') as first_{{ part }},
            coalesce(views.second_{{ part }}, case
                when views.first_attribute is null then group_names.second_{{ part }}
                else group_names.first_{{ part }}
            end, '') as second_{{ part }},
        {% endfor %}
        estimates.*,
        views.first_attribute is not null as is_of_lists
    from {{ ref('bias_audit', 'int_audit__variant_estimates') }} as estimates
    inner join {{ ref('bias_audit', 'int_audit__variants') }} as views on estimates.view_key = views.view_key
    inner join group_names
        on {{ same(['experiment_key', 'group_attribute', 'user_group'], 'estimates', 'group_names') }}
    where estimates.kind = 'slice'
),

named as (
    {{ named_splits() }}
),

slices as (
    select cells.*
    from cells
    cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
    left join named
        on {{ same(['experiment_key', 'first_attribute', 'second_attribute'], 'cells', 'named') }}
    where
        cells.first_attribute != '' and named.experiment_key is null
        and cells.category_user_count >= settings.min_group_size
),

-- A slice is the share w of its parent, so the difference of their logarithms has the variance (1 - 2 w) v + v(parent).
-- Where the slice's users are in the rest of the parent too, that is too high, and so safe. So is taking w as at most
-- a half, which keeps the variance above 0 for a run that lies past list_length, and so outside its parent.
beside_parents as (
    select
        slices.{{ cell | join(', slices.') }},
        abs(slices.excess_disparity - parents.excess_disparity) as difference,
        least({{ ratio('slices.sum_e', 'parents.sum_e') }}, slices.slot_count / parents.slot_count, 0.5) as w,
        abs(ln(nullif(slices.excess_quotient / nullif(parents.excess_quotient, 0), 0))) as distance,
        power(slices.excess_standard_error, 2) as variance,
        power(parents.excess_standard_error, 2) as parent_variance,
        case
            when parents.expected_count = 0 then 0
            when slices.expected_count = 0 then slices.sum_b / sqrt(slices.sum_bb)
            else sqrt(slices.missed_chances * parents.excess_quotient)
        end as score_without_logarithm
    from slices
    cross join (values (1), (2)) as sides (side)
    inner join cells as parents
        on
            {{ same(['parent_key', 'category_key'], 'slices', 'parents') }} and parents.second_attribute = ''
            {% for part in ['attribute', 'label'] %}
                and parents.first_{{ part }} = case
                    when sides.side = 2 or slices.second_attribute = '' then slices.second_{{ part }}
                    else slices.first_{{ part }}
                end
            {% endfor %}
),

nearest as (
    select
        {{ cell | join(', ') }},
        min(coalesce(
            distance / sqrt((1 - 2 * w) * variance + parent_variance), score_without_logarithm, 0
        )) as t_statistic,
        min(difference) as difference
    from beside_parents
    group by {{ cell | join(', ') }}
),

scored as (
    select
        algorithms.experiment,
        algorithms.algorithm,
        slices.experiment_key,
        slices.view_key as slice_key,
        slices.category_key,
        slices.group_attribute as searched_attribute,
        slices.user_group as searched_group,
        slices.is_of_lists,
        least({{ ratio('slices.slot_count', 'whole.slot_count') }}, 1) as slot_share,
        slices.first_attribute,
        slices.second_attribute,
        concat_ws('+', slices.first_attribute, nullif(slices.second_attribute, '')) as group_attribute,
        concat_ws('+', slices.first_label, nullif(slices.second_label, '')) as user_group,
        slices.category,
        slices.yardstick,
        slices.user_count,
        slices.expected_preference_ratio,
        slices.output_preference_ratio,
        slices.excess_disparity,
        slices.excess_ci_low,
        slices.excess_ci_high,
        nearest.t_statistic,
        greatest(slices.effective_count - 1, 1) as degrees_of_freedom,
        {{ is_finding('slices', 'settings', kind='fair') }}
        and coalesce(nearest.difference > settings.tolerance, true) as is_large,
        -- A baseline without such a slice is taken whole.
        {% for name in ['excess_disparity', 'excess_ci_low', 'excess_ci_high'] %}
            coalesce(baseline.{{ name }}, whole_baseline.{{ name }}) as baseline_{{ name }},
        {% endfor %}
        slices.p_value as own_p_value
    from slices
    inner join nearest on {{ same(cell, 'slices', 'nearest') }}
    inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms
        on slices.parent_key = algorithms.view_key
    inner join {{ ref('bias_audit', 'int_audit__fair_ranges') }} as fair
        on slices.parent_key = fair.view_key and slices.category_key = fair.category_key
    left join cells as whole
        on {{ same(['parent_key', 'category_key'], 'slices', 'whole') }} and whole.first_attribute = ''
    left join slices as baseline
        on algorithms.baseline_view_key = baseline.parent_key and {{ same(cell[1:], 'slices', 'baseline') }}
    left join cells as whole_baseline
        on
            algorithms.baseline_view_key = whole_baseline.parent_key
            and slices.category_key = whole_baseline.category_key and whole_baseline.first_attribute = ''
    cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
)

-- It must differ from 0 and from each parent, so the largest p-value counts.
select
    *,
    greatest(own_p_value, parent_p_value) as p_value
from ({{ with_t_p_values('scored', 'parent_p_value') }}) as tested
