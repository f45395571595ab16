{# A row for each part of each sample. Quotas round the running total, so that they add up. #}
{% macro sample_quotas(settings) %}
    {%- set rows = [] -%}
    {%- for name, experiment in settings.experiments.items() if experiment.sample -%}
        {%- set size, shares = experiment.sample.users, experiment.sample.shares.values() | first | default({'': 1}) -%}
        {%- set taken = [] -%}
        {%- for label, share in shares | dictsort if share > 0 -%}
            {%- set before = taken | sum -%}
            {%- do taken.append(share) -%}
            {%- do rows.append({
                'experiment': name, 'label': without_zero_decimals(label), 'share': share,
                'quota': ((before + share) * size + 0.500001) | int - (before * size + 0.500001) | int,
            }) -%}
        {%- endfor -%}
    {%- endfor -%}
    {{ literal_rows({'experiment': 'text', 'label': 'text', 'share': 'number', 'quota': 'whole'}, rows) }}
{%- endmacro %}

{# Each part of each sample, with how many users it could be drawn from, and the largest sample that they fill. #}
{% macro sample_strata(settings) %}
    select
        quotas.experiment,
        quotas.label,
        experiments.sample_users,
        coalesce(max(draws.place), 0) as stratum_size,
        cast(floor(coalesce(max(draws.place), 0) / quotas.share + 1e-9) as bigint) as largest_size
    from ({{ sample_quotas(settings) }}) as quotas
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments on quotas.experiment = experiments.experiment
    left join {{ ref('bias_audit', 'int_audit__draws') }} as draws
        on experiments.experiment_key = draws.experiment_key and lower(quotas.label) = draws.stratum
    where quotas.quota > 0
    group by quotas.experiment, quotas.label, quotas.share, experiments.sample_users
{%- endmacro %}

{% macro check_sample(sample, groups, path, errors) %}
    {% if sample.shares | length > 1 %}
        {% do errors.append(setting_name(path + ['shares']) ~ ' names ' ~ sample.shares | join(' and ') ~ '. Give the shares of one attribute.') %}
    {% endif %}
    {% for attribute, shares in sample.shares.items() %}
        {% if [attribute] not in groups or attribute == 'activity' %}
            {% do errors.append(
                setting_name(path + ['shares']) ~ ' names "' ~ attribute ~ '". Use a column of users that is in this experiment\'s groups.'
            ) %}
        {% elif (shares.values() | sum - 1) | abs > 1e-6 or shares | unique | list | length < shares | length %}
            {% do errors.append(
                setting_name(path + ['shares', attribute]) ~ ' is ' ~ shares ~ '. Name each group once, with shares that add up to 1.'
            ) %}
        {% endif %}
    {% endfor %}
{% endmacro %}

{% macro check_feedback(settings, path, errors) %}
    {% if not settings.algorithms %}
        {% do errors.append(
            setting_name(path) ~ ' retrains a model each round, and served lists cannot be retrained. Add your model to '
            ~ setting_name(['audit_algorithms']) ~ ' as a plug-in: a class with fit() and score(), as in bias_audit.training.protocol and docs/algorithms.md.'
        ) %}
    {% elif not engine().runs_python %}
        {% do errors.append(setting_name(path) ~ ' runs on DuckDB only. Remove it.') %}
    {% elif 'organic' in settings.algorithms or 'organic' in settings.rerankers %}
        {% do errors.append(setting_name(path) ~ ' has a control named organic. Rename that entry of ' ~ setting_name(['audit_algorithms']) ~ '.') %}
    {% endif %}
{% endmacro %}
