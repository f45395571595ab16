{# Stored history outlives releases. Changing these columns needs a new format version, in
   publishing/history.py, and a tested migration. #}
{% macro history_format_version() %}
    {{ return(audit_constants().format_version) }}
{% endmacro %}


{% macro stored_columns(table) %}
    {{ return({
        'audit_runs': {
            'run_id': 'text', 'run_at': 'time', 'format_version': 'whole', 'version': 'text',
            'seed': 'whole', 'is_synthetic': 'flag', 'settings_json': 'text',
            'interactions_row_count': 'whole', 'interactions_fingerprint': 'text',
            'users_row_count': 'whole', 'users_fingerprint': 'text',
            'items_row_count': 'whole', 'items_fingerprint': 'text',
            'served_lists_row_count': 'whole', 'served_lists_fingerprint': 'text',
            'trained_model_count': 'whole',
        },
        'audit_history': {
            'run_id': 'text', 'run_at': 'time', 'experiment': 'text', 'algorithm': 'text',
            'group_attribute': 'text', 'user_group': 'text', 'category': 'text',
            'period_start': 'time', 'period_end': 'time', 'settings_fingerprint': 'text',
            'user_count': 'whole', 'category_user_count': 'whole', 'interaction_count': 'whole',
            'slot_count': 'whole', 'input_preference_ratio': 'number',
            'output_preference_ratio': 'number', 'bias_disparity': 'number', 'ci_low': 'number',
            'ci_high': 'number', 'expected_preference_ratio': 'number',
            'excess_disparity': 'number', 'excess_ci_low': 'number', 'excess_ci_high': 'number',
            'q_value': 'number', 'verdict': 'text', 'finding_status': 'text',
            'finding_direction': 'text',
        },
        'audit_check_history': {
            'run_id': 'text', 'run_at': 'time', 'experiment': 'text', 'algorithm': 'text',
            'group_attribute': 'text', 'user_group': 'text', 'check_name': 'text', 'verdict': 'text',
            'status': 'text', 'distance': 'number', 'distance_low': 'number', 'distance_high': 'number',
        },
        'audit_story_history': {
            'run_id': 'text', 'run_at': 'time', 'experiment': 'text', 'algorithm': 'text',
            'group_attribute': 'text', 'user_group': 'text', 'category': 'text', 'story_id': 'text',
            'is_subject': 'flag', 'direction': 'text', 'state': 'text', 'found_as': 'text', 'first_day': 'time',
        },
    }[table]) }}
{% endmacro %}


{# The history tables, each with the model that holds this run's rows. A run's own row is added last, since history
   counts only where it has one. #}
{% macro stored_tables() %}
    {{ return(dict(audit_constants().stored_tables.items() | list | reverse)) }}
{% endmacro %}


{# The body of a history table. The model only adds published runs that the warehouse lacks;
   finish_audit() appends this run once everything has succeeded. #}
{% macro stored_table(table) -%}
    {%- do require_safe_materializations() -%}
    {%- set columns = stored_columns(table) -%}
    {%- set existing = load_relation(this) if execute else none -%}
    {%- set is_kept = existing and existing.is_table -%}
    {%- if table == 'audit_runs' and is_kept -%}
        {%- set found = run_query('select max(format_version) from ' ~ this)[0][0] -%}
        {%- if found and found > history_format_version() -%}
            {%- do exceptions.raise_compiler_error(
                this ~ ' has history format ' ~ found ~ ', from a newer bias-audit. Upgrade '
                ~ 'bias-audit. Nothing was changed.'
            ) -%}
        {%- endif -%}
    {%- endif -%}
    {#- Under a host's `+materialized: table`, these rows replace the table. -#}
    {%- if is_kept and model.config.materialized == 'table' -%}
        select {{ columns | join(', ') }} from {{ this }}
        union all
    {% endif -%}
    {%- set renamed = under_its_other_name(this, table) if is_a_guest() and not (is_kept and has_rows(this)) -%}
    {%- set source = step_table(table) if table in stored_state().get('tables', []) and runs_python() else renamed -%}
    {%- do log(
        'bias-audit: the history is copied from ' ~ renamed ~ ' to ' ~ this ~ '. The tables that were named like the first are no '
        ~ 'longer refreshed, so drop them after this build.', info=true
    ) if renamed and table == 'audit_runs' -%}
    {%- if source -%}
        select {{ columns | join(', ') }} from {{ source }}
        {%- if is_kept %}
        where run_id not in (select distinct run_id from {{ this }})
        {%- endif -%}
    {%- else -%}
        {{ literal_rows(columns, []) }}
    {%- endif -%}
{%- endmacro %}


{# Whether the inputs behind a cell have shrunk sharply in recent runs. #}
{% macro has_shrunk(cell) -%}
    (
        exists (
            select 1 from {{ ref('bias_audit', 'int_audit__shrinkage') }} as shrunk
            where {{ same(['experiment', 'algorithm'], cell, 'shrunk') }} and shrunk.group_attribute = 'all'
        )
        or exists (
            select 1 from {{ ref('bias_audit', 'int_audit__shrinkage') }} as shrunk
            where {{ same(['experiment', 'algorithm', 'group_attribute', 'user_group'], cell, 'shrunk') }}
        )
    )
{%- endmacro %}

{# What lies in the project's folder. On DuckDB a Python model reads it, and elsewhere `refresh` passes it. #}
{% macro stored_state() %}
    {% do runs_after('stg_audit__progress') %}
    {% if not runs_python() %}
        {{ return(var('bias_audit_internal', {})) }}
    {% endif %}
    {% set step = ref('bias_audit', 'stg_audit__stored') %}
    {% set rows = run_query('select state_json from ' ~ step.render()) if execute and load_relation(step) else [] %}
    {{ return(fromjson(rows[0][0] or '{}') if rows | length else {}) }}
{% endmacro %}

{# The same for two rows of audit_runs that read the same rows. #}
{% macro data_key(run) -%}
    concat_ws('|'{% for name in audit_constants().columns %}, {{ run }}.{{ name }}_fingerprint{% endfor %})
{%- endmacro %}
