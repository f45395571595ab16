-- The users of each cohort. The minimum applies after the other filters, and a sample after that.
{% set settings = audit_settings() %}
{% set has_samples = settings.experiments.values() | selectattr('sample') | list %}

with

histories as (
    select
        experiment_key,
        user_key,
        count(*) as pair_count,
        sum(amount) as n,
        {{ ratio('power(sum(amount), 2)', 'sum(amount * amount)') }} as effective_pair_count
    from {{ ref('bias_audit', 'int_audit__choices') }}
    group by experiment_key, user_key
),

eligible as (
    select
        histories.*,
        users.profile_key,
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
    from histories
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on histories.experiment_key = experiments.experiment_key
    inner join {{ ref('bias_audit', 'int_audit__users') }} as users on histories.user_key = users.user_key
    where histories.pair_count >= experiments.min_interactions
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

    drawn as (
        select ordered.*
        from ordered
        left join quotas on ordered.experiment = quotas.experiment and ordered.stratum = lower(quotas.label)
        where ordered.stratum is null or ordered.place <= quotas.quota
    ),
{% endif %}

-- Thirds of the cohort, by their pairs. Users with as many go together, by the middle of their places.
with_activity as (
    select
        *,
        {% if 'activity' in settings.attributes %}
            case floor(3 * (
                rank() over (partition by experiment_key order by pair_count) - 1
                + count(*) over (partition by experiment_key order by pair_count)
            ) / {{ as_float('2 * count(*) over (partition by experiment_key)') }})
                when 0 then 'light'
                when 1 then 'medium'
                else 'heavy'
            end as activity
        {% else %}
            '' as activity
        {% endif %}
    from {{ 'drawn' if has_samples else 'eligible' }}
)

select
    experiment_key,
    user_key,
    pair_count,
    n,
    effective_pair_count,
    activity,
    {% if has_samples %}
        stratum,
        stratum_size,
    {% endif %}
    -- A segment is the members who are alike in every way that groups them. Each group is a set of segments.
    cast(dense_rank() over (order by experiment_key, profile_key, activity) as integer) as segment_key
from with_activity
