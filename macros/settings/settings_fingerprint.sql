{# Changes when a setting changes what an experiment's findings mean. History stores it, so the same
   settings must give the same value in every release. Settings that change the measure itself add a
   suffix when they are in use, which measure_of() reads back. #}
{% macro settings_fingerprint(settings, experiment) %}
    {% set compared = {} %}
    {% for key in ['categories', 'exclude_categories', 'overlap', 'min_rating', 'min_interactions', 'groups', 'list_length', 'split'] %}
        {% do compared.update({key: experiment.get(key)}) %}
    {% endfor %}
    {% do compared.update(sample=experiment.sample) if experiment.sample %}
    {% do compared.update(history_after=experiment.history_after) if experiment.history_after %}
    {# as_of moves on every backfill without changing what is measured. #}
    {% do compared.update(window=dict(experiment.window, as_of=none) if experiment.window else none) %}

    {% set policy = {'accepted': none, 'fail_on': none} %}
    {% for key in ['tolerance', 'min_share_change', 'min_group_size', 'max_shrink'] %}
        {% do policy.update({key: settings.policy[key]}) %}
    {% endfor %}
    {% set measure, rules = {}, audit_schema().audit_experiments.additionalProperties.properties %}
    {% for key in ['category_by', 'history', 'history_weight', 'position_weight', 'user_weight']
        if experiment[key] != rules[key].default %}
        {% do measure.update({key: experiment[key]}) %}
    {% endfor %}
    {% for key in ['against', 'unavailable'] if experiment[key] != rules[key].default %}
        {% do measure.update({key: tojson(experiment[key], sort_keys=true)}) %}
    {% endfor %}
    {% for name, entry in settings.inputs | dictsort %}
        {% for key in ['keep', 'drop'] if entry.get(key) %}
            {% do measure.update({name ~ '.' ~ key: tojson(entry[key], sort_keys=true)}) %}
        {% endfor %}
    {% endfor %}
    {% do measure.update(match='title') if settings.matches_titles %}
    {% do measure.update(bands=settings.item_bands[experiment.taxonomy]) if experiment.taxonomy in settings.item_bands %}
    {{ return(local_md5(tojson({
        'experiment': compared,
        'seed': settings.seeds if settings.seeds[1:] else settings.seed,
        'algorithms': [settings.algorithms, settings.rerankers],
        'policy': policy,
        'bands': settings.inputs.get('users', {}).get('bands', settings.stated_bands.users or none),
    }, sort_keys=true)) ~ ('-' ~ local_md5(tojson(measure))[:8] if measure)) }}
{% endmacro %}


{% macro measure_of(row) -%}
    coalesce(substring({{ row }}.settings_fingerprint, 33), '')
{%- endmacro %}
