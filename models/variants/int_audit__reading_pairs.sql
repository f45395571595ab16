-- What each history keeps under a reading that has its own, as it would under that reading's setting. And
-- the history that people's own latest choices are set against.
-- depends_on: {{ ref('bias_audit', 'int_audit__doubtful_kinds') }}
{% set columns = searched_columns('interactions') %}

with

readings as (
    select * from {{ ref('bias_audit', 'int_audit__readings') }}
    where has_own_history
),

listed as (
    select distinct
        'history_follows_lists' as kind,
        experiment_key,
        user_key,
        item_key
    from {{ ref('bias_audit', 'int_audit__listed_choices') }}
),

pairs as (
    select
        readings.experiment_key,
        readings.kind,
        readings.place,
        events.user_key,
        events.item_key,
        count(*) as event_count,
        sum(events.weight) as weight,
        {{ latest_rating('events.rating', 'events.occurred_at') }} as rating
    from {{ ref('bias_audit', 'int_audit__sampled_events') }} as events
    inner join readings on events.experiment_key = readings.experiment_key
    {% if columns %}
        left join {{ ref('bias_audit', 'int_audit__doubtful_kinds') }} as left_out
            on
                {{ same(['experiment_key', 'place'], 'readings', 'left_out') }} and left_out.is_left_out
                and left_out.kind = case readings.staged
                    {% for column in columns %}
                        when '{{ column }}' then lower(events.{{ column }})
                    {% endfor %}
                end
    {% endif %}
    left join listed
        on
            {{ same(['experiment_key', 'user_key', 'item_key'], 'events', 'listed') }}
            and readings.kind = listed.kind
    where
        (readings.history_after is null or cast(events.occurred_at as date) > readings.history_after)
        and {{ 'coalesce(listed.kind, left_out.kind)' if columns else 'listed.kind' }} is null
    group by readings.experiment_key, readings.kind, readings.place, events.user_key, events.item_key
),

kept as (
    select
        pairs.*,
        {{ pair_amount('readings', 'pairs.event_count', 'pairs.weight') }} as amount
    from pairs
    inner join readings on {{ same(['experiment_key', 'kind', 'place'], 'pairs', 'readings') }}
    where readings.min_rating is null or pairs.rating >= readings.min_rating
),

own as (
    {{ reading_histories() }}
)

select
    kept.experiment_key,
    own.history_key,
    kept.user_key,
    kept.item_key,
    kept.amount
from {{ ref('bias_audit', 'int_audit__histories') }} as histories
inner join kept on {{ same(['experiment_key', 'user_key', 'item_key'], 'histories', 'kept') }}
inner join own
    on histories.history_key = own.parent_key and {{ same(['experiment_key', 'kind', 'place'], 'kept', 'own') }}

union all
select
    experiment_key,
    history_key,
    user_key,
    item_key,
    amount
from {{ ref('bias_audit', 'int_audit__own_choices') }}
where not is_latest
