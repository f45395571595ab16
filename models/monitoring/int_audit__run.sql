{% set state = stored_state() %}
{% set unsized = [] %}
{% for entry in state.get('accepted', []) if lacks_a_size(entry) %}
    {% do unsized.append(entry) %}
{% endfor %}
{% set settings, summary = audit_settings(), ref('bias_audit', 'int_audit__input_summary') %}

{% set stated = {'accepted': unsized} if unsized else {} %}
{% do stated.update(writer=this_writer()) if not runs_python() %}
{% set elsewhere = history_elsewhere() if is_building() and is_empty('audit_runs') else none %}

{# Hashing every row of a long log would take longer than auditing a sample or a week of it. #}
{% set long_logs = run_query('select input_name from ' ~ summary ~ ' where row_count > 20000000') | map('first') | list
    if is_building() else [] %}
{# Inputs without these columns keep the fingerprint that is stored for them. #}
{% set absent = ['list_id'] + (['available_from', 'available_until'] if has_no_dates() else []) %}
{% set merged = {
    'interactions': (ref('bias_audit', 'int_audit__pairs'), ['user_key', 'item_key', 'event_count'] + settings.pair_columns),
    'served_lists': (ref('bias_audit', 'int_audit__served'), ['view_key', 'user_key', 'fold', 'served_at', 'rank', 'item_key', 'score']),
} %}

with

inputs as (
    select
        {% for name in settings.columns %}
            {% set own = wanted_columns(name, settings) | reject('in', searched_columns(name) | list + absent) | list %}
            {% set given = (ref('bias_audit', 'stg_audit__' ~ name), own) %}
            {% set relation, columns = merged.get(name, given) if name in long_logs else given %}
            max(case when summary.input_name = '{{ name }}' then summary.row_count end)
                as {{ name }}_row_count,
            (select {{ rows_fingerprint(columns) }} from {{ relation }}) as {{ name }}_fingerprint,
        {% endfor %}
        (
            select cast(coalesce(sum(views.trained_count), 0) as bigint)
            from {{ ref('bias_audit', 'int_audit__trained_views') }} as views
        ) as trained_model_count
    from {{ summary }} as summary
),

this_run as (
    select
        settings.run_id,
        settings.run_at as clock_time,
        settings.version,
        settings.seed,
        settings.is_synthetic,
        -- History must show when an acceptance began, unless that states the size it accepts.
        {{ text_literal(tojson(stated)[:-1] ~ ', ' if stated else '{') }}
        || substring(settings.settings_json, 2) as settings_json,
        {{ typed_literal(state.get('unannounced_since'), 'time') }} as unannounced_since,
        inputs.*
    from {{ ref('bias_audit', 'stg_audit__settings') }} as settings
    cross join inputs
),

latest_run as (
    select * from {{ ref('bias_audit', 'audit_runs') }}
    order by run_at desc
    limit 1
),

-- A clock can go back, but the order of runs must not.
earliest as (
    select max(times.run_at) + interval '1 millisecond' as run_at
    from (
        select run_at from latest_run
        union all
        select {{ typed_literal(state.get('last_published_at'), 'time') }} as run_at
    ) as times
)

-- A retry finishes the run that was stopped while it was being published, and takes its id.
select
    coalesce(stopped.run_id, this_run.run_id) as run_id,
    case when earliest.run_at > this_run.clock_time then earliest.run_at else this_run.clock_time end as run_at,
    cast({{ history_format_version() }} as bigint) as format_version,
    {% for name in stored_columns('audit_runs') if name not in ['run_id', 'run_at', 'format_version'] %}
        this_run.{{ name }},
    {% endfor %}
    this_run.unannounced_since,
    this_run.clock_time,
    {{ text_literal(elsewhere) }} as history_elsewhere,
    {{ typed_literal(is_never_recorded(), 'flag') }} as is_never_recorded
from this_run
cross join earliest
left join latest_run as stopped
    on
        this_run.unannounced_since <= stopped.run_at and this_run.settings_json = stopped.settings_json
        and {{ data_key('this_run') }} = {{ data_key('stopped') }}
