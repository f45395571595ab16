-- Each user's `own` score on each measure, over their folds, and its `difference` from the baseline's.
-- An algorithm with several seeds has a row for each.
{% set measures = {'ndcg': 'ndcg', 'precision': 'precision_at_k', 'recall': 'recall_at_k'} %}

with

scores as (
    {% for measure, column in measures.items() %}
        select
            system_key,
            user_key,
            segment_key,
            '{{ measure }}' as measure,
            sum({{ column }} * list_count) / sum(list_count) as score
        from {{ ref('bias_audit', 'int_audit__user_accuracy') }}
        group by system_key, user_key, segment_key
        union all
    {% endfor %}
    select
        system_key,
        user_key,
        segment_key,
        'miscalibration' as measure,
        avg(miscalibration) as score
    from {{ ref('bias_audit', 'int_audit__user_calibration') }}
    group by system_key, user_key, segment_key
),

by_seed as (
    select
        coalesce(systems.pooled_key, systems.system_key) as system_key,
        case when systems.role = 'seed' then systems.seed end as seed,
        systems.baseline_key,
        case when systems.role = 'seed' and systems.is_first_fit then systems.system_key end as first_fit_key,
        scores.user_key,
        scores.segment_key,
        scores.measure,
        scores.score
    from scores
    inner join {{ ref('bias_audit', 'int_audit__systems') }} as systems on scores.system_key = systems.system_key
    where coalesce(systems.seed_count, 1) = 1
)

select
    'own' as basis,
    system_key,
    seed,
    user_key,
    segment_key,
    measure,
    score
from by_seed

-- A re-ranker's cost is measured against the one fit that it started from.
union all
select
    'own' as basis,
    first_fit_key as system_key,
    null as seed,
    user_key,
    segment_key,
    measure,
    score
from by_seed
where first_fit_key is not null

{% if audit_settings().has_comparisons %}
    -- Seeds are paired too, since a re-ranker shares its base's luck.
    union all
    select
        'difference' as basis,
        own.system_key,
        coalesce(own.seed, other.seed) as seed,
        own.user_key,
        own.segment_key,
        own.measure,
        own.score - other.score as score
    from by_seed as own
    inner join by_seed as other
        on own.baseline_key = other.system_key and {{ same(['user_key', 'measure'], 'own', 'other') }}
    where coalesce(own.seed = other.seed, true)
{% endif %}
