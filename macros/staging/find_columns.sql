{# Where each attribute is found, and which other columns are searched for splits. #}

{# The rows of stg_audit__columns. A name is looked for in users, then in the lists, and `a+b` is an intersection
   unless one of them has such a column. #}
{% macro find_columns(settings) %}
    {% set inputs = {'users': locate_input('users', settings), 'served_lists': understood_input('served_lists', settings)} %}
    {% set places, rows, taken = {}, [], {'users': [], 'served_lists': []} %}
    {% for name, input in inputs.items() if input %}
        {% for ours, about in match_columns(input, without_attributes(settings.columns[name])).items() %}
            {% do taken[name].append(about.name) if ours != 'list_id' %}
        {% endfor %}
        {% for attribute in settings.attributes if name == 'users' or attribute != 'activity' %}
            {% set column = attribute not in places and column_named(input, attribute_column(attribute, name)) %}
            {% do places.update({attribute: name}) if column %}
            {% do taken[name].append(column) %}
            {% do stop_at_missing_column(input, attribute, {}) if attribute in input.entry.columns and attribute not in places %}
        {% endfor %}
    {% endfor %}

    {# While an input is not built yet, nothing can be said to be missing. #}
    {% if inputs.values() | select | list and not inputs.items() | rejectattr(1) | selectattr(0, 'in', settings.inputs) | list %}
        {% for attribute in settings.attributes if places.get(attribute) != 'users' and attribute != 'activity' %}
            {% do rows.append({'name': attribute, 'input_name': places.get(attribute), 'is_attribute': true, 'place': loop.index}) %}
        {% endfor %}
        {% do check_attributes(settings, inputs, places) %}
    {% endif %}
    {% do check_bands(settings, inputs) if settings.stated_bands.values() | select | list %}

    {% set is_searching = settings.experiments.values() | selectattr('search_groups') | list %}
    {% set of_users = ['activity'] %}
    {% for column in (inputs.users or {}).get('columns', []) | list + settings.attributes %}
        {% do of_users.append(fold_name(column)) %}
    {% endfor %}
    {# These have no place, so they are only named. #}
    {% for column in (other_columns(inputs.users, taken.users, settings) if inputs.users and not (settings.attributes or is_searching) else []) %}
        {% do rows.append({'name': column | trim, 'given_name': column, 'input_name': 'users', 'is_attribute': false}) %}
    {% endfor %}
    {% for name, input in inputs.items() if input and (name == 'served_lists' or is_searching) %}
        {% set others = other_columns(input, taken[name], settings) %}
        {% if name == 'users' and others | length > 20 %}
            {% do exceptions.raise_compiler_error(
                'search_groups would try ' ~ others | length ~ ' more columns of ' ~ input.label
                ~ ', and the limit is 20. Leave out those that describe no group of people.'
            ) %}
        {% endif %}
        {% for column in others %}
            {% do rows.append({
                'name': 'served_lists.' * (name != 'users' and fold_name(column) in of_users) ~ column | trim,
                'given_name': column, 'input_name': name, 'is_attribute': false,
                'place': loop.index if loop.index <= 20 else none,
            }) %}
        {% endfor %}
    {% endfor %}
    {% for column in kind_columns(settings) %}
        {% do rows.append({
            'name': column | trim, 'given_name': column, 'input_name': 'interactions', 'is_attribute': false,
            'place': loop.index if loop.index <= 50 else none,
        }) %}
    {% endfor %}
    {{ return(rows) }}
{% endmacro %}


{# The columns of a history that could say what kind of row each is. What `keep` takes is a choice, as far as that
   column goes. Ratings of 0 and 1 are a label too, until min_rating says so. #}
{% macro kind_columns(settings) %}
    {% set input, taken = understood_input('interactions', settings), [] %}
    {% if not input %}
        {{ return([]) }}
    {% endif %}
    {% for ours, about in match_columns(input, settings.columns.interactions).items() %}
        {% set is_label = ours == 'rating' and not about.is_array
            and not settings.experiments.values() | selectattr('min_rating', 'defined') | list
            and not has_rows(input.relation, 'not ' ~ matches(as_text(about.sql), ' *(-?[01]([.,]0*)?|true|false|nan)? *', true)) %}
        {% do taken.append(about.name) if not is_label %}
    {% endfor %}
    {% set kept = input.rules | selectattr('option', '==', 'keep') | map(attribute='name') | list %}
    {{ return(other_columns(input, taken + kept, settings)) }}
{% endmacro %}


{# `served_lists.device` is the lists' own, where users have a device too. #}
{% macro attribute_column(attribute, input_name) %}
    {% set parts = attribute.split('served_lists.', 1) %}
    {{ return({
        'name': attribute, 'usual_names': parts[1:] if input_name == 'served_lists' and not parts[0] else [],
        'may_be_nested': true,
    }) }}
{% endmacro %}


{% macro without_attributes(wanted) %}
    {% set kept = {} %}
    {% for column, about in wanted.items() if not column.startswith('attribute_') %}
        {% do kept.update({column: about}) %}
    {% endfor %}
    {{ return(kept) }}
{% endmacro %}


{% macro check_attributes(settings, inputs, places) %}
    {% set absent = settings.attributes | reject('in', places) | reject('==', 'activity') | list %}
    {% for name, experiment in settings.experiments.items() %}
        {% for attribute in groups_of(experiment, absent) | sum(start=[]) if attribute in absent %}
            {% set lists = inputs.served_lists %}
            {% set is_near = lists and did_you_mean(attribute, lists.columns | reject('in', settings.columns.served_lists) | list)
                and not did_you_mean(attribute, inputs.users.columns if inputs.users else []) %}
            {% if not inputs.users and not is_near %}
                {% do exceptions.raise_compiler_error(
                    setting_name(['audit_experiments', name, 'groups']) ~ ' needs user attributes, since the lists have no column "'
                    ~ attribute ~ '". ' ~ give_input('users')
                ) %}
            {% endif %}
            {% do stop_at_missing_column(lists if is_near else inputs.users, attribute, {}) %}
        {% endfor %}
        {% for attribute in audience_attributes(experiment) if places.get(attribute) != 'users' %}
            {% do exceptions.raise_compiler_error(
                setting_name(['audit_experiments', name, 'category_by' if experiment.own_column else 'unavailable'])
                ~ ' names "' ~ attribute
                ~ '", which is a column of the lists, and must be one of users. Add it to users, or audit the lists of one '
                ~ attribute ~ ' at a time.'
            ) if attribute in places %}
            {% do stop_at_missing_column(inputs.users, attribute, {}) if inputs.users %}
        {% endfor %}
        {% for attribute in experiment.get('sample', {}).get('shares', {}) if places.get(attribute) != 'users' %}
            {% do exceptions.raise_compiler_error(
                setting_name(['audit_experiments', name, 'sample', 'shares']) ~ ' names "' ~ attribute
                ~ '", which is no column of users. A sample draws users, so name one of their columns.'
            ) %}
        {% endfor %}
    {% endfor %}
    {% for name, entry in settings.rerankers.items() %}
        {% for attribute in ([entry.attribute] if entry.attribute in places else parts_of(entry.attribute)) %}
            {% do exceptions.raise_compiler_error(
                setting_name(['audit_algorithms', name, 'attribute']) ~ ' has "' ~ attribute ~ '", which is a column of the lists, and a '
                ~ 're-ranker groups users. Use `all` or a column of users, or re-rank the lists of one ' ~ attribute ~ ' at a time.'
            ) if places.get(attribute) == 'served_lists' %}
        {% endfor %}
    {% endfor %}
{% endmacro %}


{# Bands that nothing uses do no harm, unless their key was meant for a column that is used. #}
{% macro check_bands(settings, inputs) %}
    {% set inputs = dict(inputs, items=locate_input('items', settings)) %}
    {% set used, known = settings.attributes + settings.taxonomies, [] %}
    {% for input in inputs.values() | select %}
        {% for name in used + input.columns | list + input.entry.columns | list %}
            {% do known.append(fold_name(name)) %}
        {% endfor %}
    {% endfor %}
    {% if inputs['items'] and not inputs.items() | rejectattr(1) | selectattr(0, 'in', settings.inputs) | list %}
        {% for name, bands in settings.stated_bands.items() %}
            {% for key in bands if fold_name(key) not in known %}
                {% do exceptions.raise_compiler_error(
                    input_setting(name, 'bands') ~ ' names "' ~ key ~ '", which is no column. ' ~ suggest(key, used)
                ) %}
            {% endfor %}
        {% endfor %}
    {% endif %}
{% endmacro %}


{# The columns of single values that nothing else reads. A look at a log's first rows spares reading their ids.
   What users did with a slot says nothing of what they were shown. #}
{% macro other_columns(input, taken, settings) %}
    {% set outcome = '(^|_)(click(ed|s)?|purchased?|bought|converted|conversion|watched|played|liked|thumbs|cart|reward|rating|relevant)($|_)|^label$' %}
    {% set is_lists, names = input.name == 'served_lists', [] %}
    {% set is_wide = is_lists and not column_named(input, settings.columns.served_lists.item_id) %}
    {% for name, column in input.columns.items() if name not in taken and not column.is_array and column.type != 'record' %}
        {% set words = modules.re.sub('\\W|(?<=[a-z])(?=[A-Z])', '_', name | trim) | lower %}
        {% set is_repeated = column.is_nested and name.split('.', 1)[1] in input.columns and input.columns[name.split('.', 1)[1]].sql == column.sql %}
        {% do names.append(name) if not (is_lists and modules.re.search(outcome, words) or is_wide and name[-1].isdigit() or is_repeated) %}
    {% endfor %}
    {% if input.name == 'users' or not names %}
        {{ return(names) }}
    {% endif %}
    {% set sql %}
        select {% for name in names %}count(distinct {{ as_text(input.columns[name].sql) }}) as count_{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %}
        from {{ first_rows(input, 10000) }}
    {% endset %}
    {% set counts, few = run_query(sql)[0], [] %}
    {% for name in names %}
        {% do few.append(name) if counts[loop.index0] <= 100 %}
    {% endfor %}
    {{ return(few) }}
{% endmacro %}


{# What to read from an input: our columns, the attributes that it has, and the columns that are searched. #}
{% macro wanted_columns(name, settings) %}
    {% set wanted = without_attributes(settings.columns[name]) %}
    {% if name in ['users', 'served_lists'] %}
        {% set outside, of_lists = attributes_outside_users(), list_attributes() %}
        {% for column, about in settings.columns.users.items()
            if column.startswith('attribute_') and (name == 'users' or about.name in of_lists) %}
            {% do wanted.update({column: dict(
                about, is_required=false, is_elsewhere=name == 'users' and about.name in outside,
                **attribute_column(about.name, name)
            )}) %}
        {% endfor %}
    {% endif %}
    {% for column, given in searched_columns(name, 'given_name').items() %}
        {% do wanted.update({column: {'name': given, 'kind': 'text', 'is_searched': true}}) %}
    {% endfor %}
    {{ return(wanted) }}
{% endmacro %}
