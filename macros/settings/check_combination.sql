{# A misspelt var would otherwise be ignored, and the demo or a default audited in its place. #}
{% macro check_var_names(rules, errors) %}
    {% set known = rules | list %}
    {% set is_standalone = var('audit_standalone', project_name == 'bias_audit') %}
    {% set project_vars = adapter.config.vars.to_dict() %}
    {% set names = project_vars | list + project_vars.get('bias_audit', {}) | list
        + adapter.config.cli_vars | list %}
    {% for name in names | map('string') | unique if name.startswith('audit_') and name not in known %}
        {% set advice = suggest(name[6:], known | map('replace', 'audit_', '') | list) %}
        {# A host project may have audit_ vars of its own, so there we stop only at a near miss. #}
        {% if is_standalone or 'Did you' in advice %}
            {% do errors.append(name ~ ' is not a setting. ' ~ suggest(name, known)) %}
        {% endif %}
    {% endfor %}

    {# So would a key that is indented too little. In a host project, it shows as an empty parent. #}
    {% for parent, rule in rules.items() if parent in ['audit_inputs', 'audit_experiments', 'audit_policy']
        and (is_standalone or (parent in names and var(parent, none) is none)) %}
        {% for name in rule.get('of', rule)['keys'] if name in names %}
            {% do errors.append(
                name ~ ' belongs under ' ~ parent ~ ('.NAME' if rule.kind == 'named') ~ '. Indent it there.'
            ) %}
        {% endfor %}
    {% endfor %}
{% endmacro %}


{# Settings that are valid one by one, but not together. #}
{% macro check_combination(settings, errors) %}
    {% do check_inputs(settings, errors) %}
    {% set has_served = 'served_lists' in settings.inputs %}

    {% if not settings.is_standalone and (settings.algorithms or settings.rerankers) %}
        {% do errors.append(
            'audit_algorithms is set, but nothing trains while audit_standalone is false. '
            ~ 'Remove it, or set audit_standalone: true.'
        ) %}
    {% elif target.type != 'duckdb' and settings.rerankers %}
        {% do errors.append('Re-ranking runs on DuckDB only. Remove each `type: rerank` entry.') %}
    {% elif target.type not in ['duckdb', 'spark'] and settings.algorithms %}
        {% do errors.append(
            'Nothing trains on ' ~ target.type ~ '. Set audit_inputs.served_lists, '
            ~ 'and remove audit_algorithms.'
        ) %}
    {% endif %}

    {% for name, experiment in settings.experiments.items() %}
        {% set key = 'audit_experiments.' ~ name %}
        {% if experiment.window and not has_served %}
            {% do errors.append(
                key ~ '.window selects served lists. Set audit_inputs.served_lists, or remove it.'
            ) %}
        {% endif %}
        {% if experiment.groups and not settings.demo
            and 'users' not in settings.inputs and 'movielens' not in settings.inputs %}
            {% do errors.append(key ~ '.groups needs user attributes. Set audit_inputs.users.') %}
        {% endif %}
        {% set attributes = ['all'] + experiment.groups | map('join', '+') | list %}
        {% for attribute in attributes | unique(case_sensitive=true) if attributes.count(attribute) > 1 %}
            {% do errors.append(
                key ~ '.groups has two entries named "' ~ attribute ~ '". Rename the column with the +.'
            ) %}
        {% endfor %}
        {% for algorithm, entry in settings.rerankers.items() if entry.attribute not in attributes %}
            {% do errors.append(
                'audit_algorithms.' ~ algorithm ~ '.attribute is "' ~ entry.attribute
                ~ '", which is not in ' ~ key ~ '.groups. ' ~ suggest(entry.attribute, attributes)
            ) %}
        {% endfor %}
    {% endfor %}

    {% for algorithm, entry in settings.rerankers.items()
        if entry.base not in settings.algorithms
        and (not has_served or entry.base in settings.rerankers) %}
        {% do errors.append(
            'audit_algorithms.' ~ algorithm ~ '.base is "' ~ entry.base
            ~ '", which is neither trained nor served. '
            ~ suggest(entry.base, settings.algorithms | list)
        ) %}
    {% endfor %}
{% endmacro %}


{% macro check_inputs(settings, errors) %}
    {% set inputs = settings.inputs %}
    {% if (settings.demo or 'movielens' in inputs) and not runs_python(settings) %}
        {% do errors.append(
            'The demo and MovieLens need DuckDB and audit_standalone: true. '
            ~ 'Here, point audit_inputs.interactions and audit_inputs.items at tables.'
        ) %}
    {% elif 'movielens' in inputs %}
        {% if ('path' in inputs.movielens) == ('download' in inputs.movielens) %}
            {% do errors.append('audit_inputs.movielens needs either `path` or `download`.') %}
        {% endif %}
    {% elif inputs %}
        {% for name in ['interactions', 'items'] if name not in inputs %}
            {% do errors.append(
                'audit_inputs.' ~ name ~ ' is missing. Add ' ~ name ~ ': {path: ' ~ name ~ '.csv}.'
            ) %}
        {% endfor %}
    {% endif %}

    {% for name, entry in inputs.items() if name != 'movielens' %}
        {% set key = 'audit_inputs.' ~ name %}
        {% if entry | select('in', ['path', 'ref', 'source']) | list | length != 1 %}
            {% do errors.append(key ~ ' needs exactly one of `path`, `ref` and `source`.') %}
        {% elif 'source' in entry and entry.source | length != 2 %}
            {% do errors.append(key ~ '.source is ' ~ entry.source ~ '. Write [source, table].') %}
        {% elif 'path' not in entry or not runs_python(settings) %}
            {% for option in ['names', 'delimiter', 'encoding', 'sheet', 'decimal', 'date_format']
                if option in entry %}
                {% do errors.append(
                    key ~ '.' ~ option ~ ' applies only to files that bias-audit loads itself. '
                    ~ 'Remove it, and convert the values in your own model.'
                ) %}
            {% endfor %}
            {% if 'path' in entry and (target.type == 'postgres' or entry.path is not string
                or modules.re.search('(?i)[.](csv|tsv|txt|dat|jsonl?|xlsx|gz)$', entry.path)) %}
                {% do errors.append(
                    key ~ '.path is ' ~ tojson(entry.path) ~ ', but files are loaded only on DuckDB '
                    ~ 'with audit_standalone: true. Use `ref` or `source`'
                    ~ ('.' if target.type == 'postgres' else ', or one Parquet path.')
                ) %}
            {% endif %}
        {% endif %}
        {% for attribute, edges in entry.get('bands', {}).items()
            if edges != edges | unique | sort | list %}
            {% do errors.append(
                key ~ '.bands.' ~ attribute ~ ' is ' ~ edges ~ '. List the edges in rising order.'
            ) %}
        {% endfor %}
    {% endfor %}
{% endmacro %}
