-- The users who were served, but are no members of the cohort. They have labels too, and so segments of their own.
{% set settings = audit_settings() %}

with

outsiders as (
    select distinct
        served.experiment_key,
        served.user_key
    from {{ ref('bias_audit', 'int_audit__served') }} as served
    left join {{ ref('bias_audit', 'int_audit__members') }} as members
        on {{ same(['experiment_key', 'user_key'], 'served', 'members') }}
    where members.user_key is null
),

known as (
    select distinct
        pairs.window_key,
        pairs.user_key
    from {{ ref('bias_audit', 'int_audit__pairs') }} as pairs
    where pairs.user_key in (select outsiders.user_key from outsiders)
)

select
    outsiders.*,
    {% for column in label_columns(settings, settings.attributes, 'users') %}
        {{ column }},
    {% endfor %}
    experiments.experiment,
    -- The others have a history that the experiment's filters leave too thin.
    known.user_key is null as has_no_history,
    {{ next_number('outsiders.experiment_key, users.profile_key', [ref('bias_audit', 'int_audit__segments')]) }}
        as segment_key
from outsiders
inner join {{ ref('bias_audit', 'int_audit__users') }} as users on outsiders.user_key = users.user_key
inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
    on outsiders.experiment_key = experiments.experiment_key
left join known on experiments.window_key = known.window_key and outsiders.user_key = known.user_key
