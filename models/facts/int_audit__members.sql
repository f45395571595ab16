-- The users of each cohort. The minimum applies after the other filters, and a sample after that.
{% set settings = audit_settings() %}
{% set has_samples = settings.experiments.values() | selectattr('sample') | list %}

with

activity as (
    select
        experiment_key,
        user_key,
        count(*) as pair_count,
        {{ count_if('amount > 0') }} as counted_pair_count,
        sum(amount) as chosen_total,
        {{ ratio('power(sum(amount), 2)', 'sum(amount * amount)') }} as effective_pair_count
    from {{ ref('bias_audit', 'int_audit__choices') }}
    group by experiment_key, user_key
),

eligible as (
    select
        activity.*,
        users.segment_key as user_segment_key,
        {% if has_samples %}
            case
                {% for attribute in settings.attributes %}
                    when experiments.sample_attribute = {{ text_literal(attribute) }}
                        then lower(users.label_{{ loop.index }})
                {% endfor %}
                when experiments.sample_users is not null then ''
            end as stratum,
            md5('{{ settings.seed }}:' || experiments.sample_draw || ':' || users.user_id) as lot,
        {% endif %}
        experiments.experiment
    from activity
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on activity.experiment_key = experiments.experiment_key
    inner join {{ ref('bias_audit', 'int_audit__users') }} as users on activity.user_key = users.user_key
    where activity.pair_count >= experiments.min_interactions
),

{% if has_samples %}
    quotas as (
        {{ sample_quotas(settings) }}
    ),

    -- One draw orders the users alike for every mix, so a larger share holds the users of a smaller one.
    ordered as (
        select
            *,
            row_number() over (partition by experiment, stratum order by lot) as place,
            count(*) over (partition by experiment, stratum) as stratum_size
        from eligible
    ),
{% endif %}

members as (
    {% if has_samples %}
        select ordered.*
        from ordered
        left join quotas on ordered.experiment = quotas.experiment and ordered.stratum = lower(quotas.label)
        where ordered.stratum is null or ordered.place <= quotas.quota
    {% else %}
        select * from eligible
    {% endif %}
)

select
    experiment_key,
    user_key,
    pair_count,
    counted_pair_count,
    chosen_total,
    effective_pair_count,
    {% if has_samples %}
        stratum,
        stratum_size,
    {% endif %}
    -- Each segment has three parts: the light, medium and heavy thirds of the cohort. Users with as
    -- many pairs go together, by the middle of their places.
    cast(3 * user_segment_key {% if 'activity' in settings.attributes %} + floor({{ ratio(
        '3 * (rank() over (partition by experiment_key order by pair_count) - 1'
        ~ ' + count(*) over (partition by experiment_key order by pair_count))',
        '2 * count(*) over (partition by experiment_key)'
    ) }}) {% endif %} as integer) as segment_key
from members
