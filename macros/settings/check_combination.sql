{# Settings that are valid one by one, but not together. #}
{% macro check_combination(settings, errors) %}
    {% if dbt_version is defined and not dbt_version.startswith('1.') %}
        {% do errors.append('This is dbt ' ~ dbt_version ~ ', on which bias-audit does not run. Use dbt Core 1.11 or 1.12.') %}
    {% elif target.type ~ '_engine' not in bias_audit %}
        {% do errors.append(
            'The target is ' ~ target.type ~ ', on which bias-audit has not been tested. Use a target of the type '
            ~ 'duckdb, postgres or spark. Or leave your logs where they are, and pass a sample of their users to '
            ~ 'bias_audit.audit(): see "From a warehouse" in docs/samples.md.'
        ) %}
    {% endif %}
    {% do check_inputs(settings, errors) %}
    {% set has_served = 'served_lists' in settings.inputs %}

    {% if not settings.is_standalone and (settings.algorithms or settings.rerankers) %}
        {% do errors.append(
            'audit_algorithms is set, but nothing trains while audit_standalone is false. '
            ~ 'Remove it, or set audit_standalone: true.'
        ) %}
    {% elif not engine().runs_python and settings.rerankers %}
        {% do errors.append('Re-ranking runs on DuckDB only. Remove each `type: rerank` entry.') %}
    {% elif not engine().trains and settings.algorithms %}
        {% do errors.append(
            'Nothing trains on ' ~ target.type ~ '. Set audit_inputs.served_lists, '
            ~ 'and remove audit_algorithms.'
        ) %}
    {% endif %}

    {% for name, experiment in settings.experiments.items() %}
        {% set path = ['audit_experiments', name] %}
        {% if experiment.window and not has_served %}
            {% do errors.append(
                setting_name(path + ['window']) ~ ' selects served lists. ' ~ give_input('served_lists') ~ ' Or remove it.'
            ) %}
        {% endif %}
        {% if not settings.demo and 'users' not in settings.inputs and 'movielens' not in settings.inputs %}
            {% set names_groups = experiment.groups | sum(start=[]) | reject('==', 'activity') | list and not has_served %}
            {% for setting, needs_users in {
                'groups': names_groups, 'search_groups': experiment.search_groups,
                'category_by' if experiment.own_column else 'unavailable': audience_attributes(experiment),
            }.items() if needs_users %}
                {% do errors.append(setting_name(path + [setting]) ~ ' needs user attributes. ' ~ give_input('users')) if loop.first %}
            {% endfor %}
        {% endif %}
        {% if experiment.history == 'before_lists' and not has_served %}
            {% do errors.append(setting_name(path + ['history']) ~ ' is before_lists, which needs ' ~ input_setting('served_lists') ~ '.') %}
        {% endif %}
        {% do check_yardstick(settings, experiment, path, errors) %}
        {% do check_sample(experiment.sample, experiment.groups, path + ['sample'], errors) if experiment.sample %}
        {% do check_feedback(settings, path + ['feedback'], errors) if experiment.feedback %}
        {% set places = experiment.position_weight %}
        {% if places is not string and places is not mapping
            and (places | length < experiment.list_length or not places[:experiment.list_length] | sum) %}
            {% do errors.append(
                setting_name(path + ['position_weight']) ~ ' is ' ~ places ~ '. Give a number for each of the list_length ('
                ~ experiment.list_length ~ ') places, not all 0.'
            ) %}
        {% endif %}
        {% set attributes = ['all'] + experiment.groups | map('join', '+') | list %}
        {% for attribute in attributes | unique(case_sensitive=true) if attributes.count(attribute) > 1 %}
            {% do errors.append(
                setting_name(path + ['groups']) ~ ' has two entries named "' ~ attribute ~ '". Remove one, or rename the column with the +.'
            ) %}
        {% endfor %}
        {% for algorithm, entry in settings.rerankers.items() if entry.attribute not in attributes %}
            {% do errors.append(
                setting_name(['audit_algorithms', algorithm, 'attribute']) ~ ' is "' ~ entry.attribute
                ~ '", which is not in ' ~ setting_name(path + ['groups']) ~ '. ' ~ suggest(entry.attribute, attributes)
            ) %}
        {% endfor %}
    {% endfor %}

    {% if settings.seeds | unique | list != settings.seeds %}
        {% do errors.append(setting_name(['audit_seed']) ~ ' is ' ~ settings.seeds ~ '. Name each seed once.') %}
    {% endif %}
    {% if settings.policy.fail_on == 'regression' and not settings.has_comparisons %}
        {% do errors.append(setting_name(['audit_policy', 'fail_on']) ~ ' is regression, so give an experiment a `compare_to`.') %}
    {% endif %}
    {% for algorithm, entry in settings.rerankers.items() if entry.method == 'auto' and ('strength' in entry or entry.attribute != 'all') %}
        {% do errors.append(
            setting_name(['audit_algorithms', algorithm]) ~ ' has `method: auto`, which finds its own strength and attributes. Remove '
            ~ ('strength.' if 'strength' in entry else 'attribute.')
        ) %}
    {% endfor %}
    {% for algorithm, entry in settings.rerankers.items() if 'may_use' in entry %}
        {% do check_may_use(settings, entry, setting_name(['audit_algorithms', algorithm, 'may_use']), errors) %}
    {% endfor %}
    {% for algorithm, entry in settings.rerankers.items()
        if entry.base not in settings.algorithms
        and (not has_served or entry.base in settings.rerankers) %}
        {% do errors.append(
            setting_name(['audit_algorithms', algorithm, 'base']) ~ ' is "' ~ entry.base
            ~ '", which is neither trained nor served. '
            ~ suggest(entry.base, settings.algorithms | list)
        ) %}
    {% endfor %}
{% endmacro %}


{% macro check_may_use(settings, entry, key, errors) %}
    {% do errors.append(key ~ ' is for `method: auto` alone. Remove it.') if entry.method != 'auto' %}
    {% for name in entry.may_use if name not in settings.attributes %}
        {% do errors.append(key ~ ' has "' ~ name ~ '", which is not in `groups`. ' ~ suggest(name, settings.attributes)) %}
    {% endfor %}
    {% for experiment in settings.experiments.values() if experiment.own_column and experiment.own_column not in entry.may_use %}
        {% do errors.append(key ~ ' lacks "' ~ experiment.own_column ~ '", which tells what is a user\'s own. Add it.') %}
    {% endfor %}
{% endmacro %}


{% macro check_inputs(settings, errors) %}
    {% set inputs = settings.inputs %}
    {% if (settings.demo or 'movielens' in inputs) and not runs_python() %}
        {% do errors.append(
            'The demo and MovieLens need DuckDB and audit_standalone: true. '
            ~ 'Here, point audit_inputs.interactions and audit_inputs.items at tables.'
        ) %}
    {% elif 'movielens' in inputs %}
        {% if ('path' in inputs.movielens) == ('download' in inputs.movielens) %}
            {% do errors.append('audit_inputs.movielens needs either `path` or `download`.') %}
        {% endif %}
    {% elif inputs %}
        {% for name in ['interactions', 'items'] if name not in inputs and (name == 'items' or settings.needs_history) %}
            {% do errors.append(
                input_setting(name) ~ ' is missing' ~ (
                    ', and is needed for ' ~ settings.needs_history if name == 'interactions' and settings.has_fixed_shares
                ) ~ '. ' ~ give_input(name)
            ) %}
        {% endfor %}
    {% endif %}

    {# No other message is made of such an input, since it might repeat the address. #}
    {% set secret = [] %}
    {% for name, entry in inputs.items() %}
        {% for option in ['path', 'url'] %}
            {% for path in as_list(entry.get(option, [])) if modules.re.search('^\\w\\w+:/+([^/]*:.*@|.*[?&][-\\w]+=)', path) %}
                {% do secret.append(name) %}
                {% do errors.append(
                    input_setting(name, option) ~ ' is an address with a password or a query in it, and settings are stored. ' ~ (
                        'Download the file yourself, and give its `path`.' if option == 'url' else
                        'Name the bucket and the key alone, and put credentials where the engine finds them, such as '
                        ~ 'AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.'
                    )
                ) if loop.first %}
            {% endfor %}
        {% endfor %}
    {% endfor %}

    {% for name, entry in inputs.items() if name not in ['movielens'] + secret %}
        {% set path = ['audit_inputs', name] %}
        {% if entry | select('in', ['path', 'ref', 'source']) | list | length != 1 %}
            {% do errors.append(setting_name(path) ~ ' needs exactly one of `path`, `ref` and `source`.') %}
        {% elif 'source' in entry and entry.source | length != 2 %}
            {% do errors.append(setting_name(path + ['source']) ~ ' is ' ~ entry.source ~ '. Write [source, table].') %}
        {% elif 'path' not in entry or not runs_python() %}
            {% for option in audit_constants().file_options if option in entry %}
                {% do errors.append(
                    setting_name(path + [option]) ~ ' applies only to files that bias-audit loads itself. Remove it.'
                ) %}
            {% endfor %}
            {% if 'path' in entry and (not engine().parquet_files or entry.path is not string
                or modules.re.fullmatch(other_format(), entry.path | lower)) %}
                {% do errors.append(
                    setting_name(path + ['path']) ~ ' is ' ~ tojson(entry.path) ~ ', but files are loaded only on DuckDB '
                    ~ 'with audit_standalone: true. Use `ref` or `source`'
                    ~ (', or one Parquet path.' if engine().parquet_files else '.')
                ) %}
            {% endif %}
        {% endif %}
        {% if entry.date_format and entry.date_format not in date_keywords()
            and (not engine().time_by_pattern or not modules.re.fullmatch('([^%]*%-?[a-zA-Z%])+[^%]*', entry.date_format)) %}
            {% do errors.append(
                setting_name(path + ['date_format']) ~ ' is ' ~ tojson(entry.date_format) ~ '. Use one of ' ~ date_keywords() | join(', ')
                ~ (', or a pattern such as %d/%m/%y.' if engine().time_by_pattern else '.')
            ) %}
        {% endif %}
        {% set known = audit_constants().columns[name] | list + (settings.taxonomies if name == 'items' else settings.attributes) %}
        {% for column in entry.columns if name in ['items', 'served_lists'] and column not in known %}
            {% do errors.append(setting_name(path + ['columns', column]) ~ ' is not a setting. ' ~ suggest(column, known)) %}
        {% endfor %}
    {% endfor %}

    {% for name, bands in settings.stated_bands.items() %}
        {% for column, edges in bands.items() if edges != edges | unique | sort | list %}
            {% do errors.append(
                input_setting('movielens' if name not in inputs and 'movielens' in inputs else name, 'bands', column)
                ~ ' is ' ~ edges ~ '. List the edges in rising order.'
            ) %}
        {% endfor %}
    {% endfor %}
    {% if settings.matches_titles and not runs_python() %}
        {% do errors.append(
            'audit_inputs.served_lists.match is title, which needs Python, and so DuckDB and audit_standalone: true. '
            ~ 'Here, turn the titles into ids in a model of your own, and remove `match`.'
        ) %}
    {% endif %}
{% endmacro %}
