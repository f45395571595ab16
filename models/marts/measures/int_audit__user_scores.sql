-- Each user's `own` score on each measure, over their folds, and its `difference` from the baseline's.
-- An algorithm with several seeds has a row for each.
{% set measures = {'ndcg': 'ndcg', 'precision': 'precision_at_k', 'recall': 'recall_at_k'} %}

with

scores as (
    {% for measure, column in measures.items() %}
        select
            view_key,
            0 as cut_key,
            user_key,
            segment_key,
            '{{ measure }}' as measure,
            sum({{ column }} * list_count) / sum(list_count) as score
        from {{ ref('bias_audit', 'int_audit__user_accuracy') }}
        group by view_key, user_key, segment_key
        union all
    {% endfor %}
    select
        view_key,
        cut_key,
        user_key,
        segment_key,
        'miscalibration' as measure,
        avg(miscalibration) as score
    from {{ ref('bias_audit', 'int_audit__user_calibration') }}
    group by view_key, cut_key, user_key, segment_key
),

by_seed as (
    select
        coalesce(fits.algorithm_view_key, scores.view_key) as view_key,
        scores.cut_key,
        case when fits.view_key != fits.algorithm_view_key then fits.seed end as seed,
        scores.view_key as fit_view_key,
        fits.baseline_view_key,
        scores.user_key,
        scores.segment_key,
        scores.measure,
        scores.score
    from scores
    left join {{ ref('bias_audit', 'int_audit__fits') }} as fits on scores.view_key = fits.view_key
)

select
    'own' as basis,
    view_key,
    cut_key,
    seed,
    user_key,
    segment_key,
    measure,
    score
from by_seed

-- Each seed's view has its own scores too: a re-ranker's cost is measured against the one that it started from.
union all
select
    'own' as basis,
    fit_view_key as view_key,
    cut_key,
    null as seed,
    user_key,
    segment_key,
    measure,
    score
from by_seed
where seed is not null

{% if audit_settings().has_comparisons %}
    -- Seeds are paired too, since a re-ranker shares its base's luck.
    union all
    select
        'difference' as basis,
        own.view_key,
        own.cut_key,
        coalesce(own.seed, other.seed) as seed,
        own.user_key,
        own.segment_key,
        own.measure,
        own.score - other.score as score
    from by_seed as own
    inner join by_seed as other
        on own.baseline_view_key = other.view_key and {{ same(['cut_key', 'user_key', 'measure'], 'own', 'other') }}
    where coalesce(own.seed = other.seed, true)
{% endif %}
