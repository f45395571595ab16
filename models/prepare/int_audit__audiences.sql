-- An audience is the users who see an experiment's catalogue alike: the same items are their own, and the same
-- entries of `unavailable` are about them. Without those settings, there is one. It has a row for each profile.
{% set settings = audit_settings() %}

with

profiles as (
    select distinct {{ (['users.profile_key'] + label_columns(settings, settings.attributes, 'users')) | join(', ') }}
    from {{ ref('bias_audit', 'int_audit__users') }} as users
),

described as (
    {% for name, experiment in settings.experiments.items() %}
        {% set own = experiment.own_column and label_columns(settings, [experiment.own_column], 'profiles')[0] %}
        {{ 'union all' if not loop.first }}
        select
            experiments.experiment,
            experiments.experiment_key,
            profiles.profile_key,
            lower({{ own or "''" }}) as own_label,
            -- A digit for each entry.
            {% for entry in experiment.unavailable %}
                case when {{ is_about_user(entry, 'profiles', settings) }} then '1' else '0' end ||
            {% endfor %}
            '' as entries
        from profiles
        cross join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        where experiments.experiment = {{ text_literal(name) }}
    {% endfor %}
)

select
    *,
    cast(dense_rank() over (order by experiment_key, own_label, entries) as integer) as audience_key
from described
