{% set settings = audit_settings() %}
{% set stated = settings.experiments.values() %}
{% set log = ref('bias_audit', 'stg_audit__interactions') %}
{% set every_event_counts = settings.draws_first and not (
    settings.leaves_out_items or settings.cuts_histories
    or 'before_lists' in stated | map(attribute='history')
    or not blocks_nothing() or has_rows(log, 'item_ref is null')
) %}
{{ config(materialized='table' if settings.has_samples else 'view') }}
{{ groups_by_dense_keys(22) }}

-- Each experiment's users in the order of a lot that every engine agrees on. A sample is the start of that
-- order, up to its quota of eligible users. The others among them stay, so that it still shows who has no history.
with

eligible as (
    {% if every_event_counts %}
        select
            experiments.experiment_key,
            users.user_key
        from {{ ref('bias_audit', 'int_audit__users') }} as users
        cross join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        where users.has_interactions
    {% else %}
        select
            experiments.experiment_key,
            pairs.user_key
        from {{ ref('bias_audit', 'int_audit__events' if settings.draws_first else 'int_audit__pairs') }} as pairs
        {{ join_experiments_that_keep(settings) }}
        group by experiments.experiment_key, pairs.user_key
        having count(*) >= max(experiments.min_interactions)
    {% endif %}
),

lots as (
    select
        experiments.experiment_key,
        users.user_key,
        eligible.user_key is not null or (experiments.min_interactions = 0 and users.is_served) as is_eligible,
        case
            when experiments.sample_attribute is null then ''
            {% for attribute in settings.attributes %}
                when experiments.sample_attribute = {{ text_literal(attribute) }}
                    then lower(users.label_{{ loop.index }})
            {% endfor %}
        end as stratum,
        md5('{{ settings.seed }}:' || coalesce(experiments.sample_draw, 0) || ':' || users.user_id) as lot
    from {{ ref('bias_audit', 'int_audit__users') }} as users
    cross join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
    left join eligible on experiments.experiment_key = eligible.experiment_key and users.user_key = eligible.user_key
),

-- One draw orders the users alike for every size and mix, so a larger sample holds a smaller one.
ordered as (
    select
        experiment_key,
        user_key,
        is_eligible,
        stratum,
        {{ count_if('is_eligible') }} over (partition by experiment_key, stratum order by lot rows unbounded preceding)
            as place
    from lots
),

quotas as (
    {{ sample_quotas(settings) }}
)

select
    ordered.*,
    coalesce(ordered.place <= quotas.quota, experiments.sample_users is null) as is_drawn
from ordered
inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
    on ordered.experiment_key = experiments.experiment_key
left join quotas on experiments.experiment = quotas.experiment and ordered.stratum = lower(quotas.label)
