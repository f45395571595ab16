{# What each column of each input is taken for: by the user's mapping, by its name, or by what it holds. #}

{# The rows of stg_audit__uses. #}
{% macro column_uses(settings) %}
    {% set inputs, rows, placed = located_inputs(settings, settings.columns), [], [] %}
    {% for name in ['interactions', 'items', 'users', 'served_lists'] if name in inputs %}
        {% set input, wanted = inputs[name], without_attributes(settings.columns[name]) %}
        {% set found = match_columns(input, wanted) %}
        {% set attributes = {} %}
        {% for attribute in settings.attributes if name == 'users' or name == 'served_lists' and attribute not in placed + ['activity'] %}
            {% set column = column_named(input, attribute_column(attribute, name)) %}
            {% do attributes.update({column: 'attribute'}) or placed.append(attribute) if column %}
        {% endfor %}
        {% set inferred = infer_columns(input, found, attributes | list, settings) if name in ['interactions', 'served_lists'] else {} %}
        {% if inferred %}
            {% do take_as_mapped(input, inferred) %}
            {% set found = match_columns(input, wanted) %}
        {% endif %}

        {% set uses = attributes.items() | list %}
        {% for ours, about in found.items() %}
            {% for column in about.parts or [about.name] %}
                {% do uses.append((column, 'category' if ours.startswith('category_') else ours)) %}
            {% endfor %}
        {% endfor %}
        {% for rule in input.rules %}
            {% do uses.append((rule.name, rule.option)) %}
        {% endfor %}
        {% set has_no_ranks = name == 'served_lists' and 'rank' in input.columns and is_placeholder(input, input.columns.rank) %}
        {% for column in (own_columns(input) + uses | map('first') | list) | unique(case_sensitive=true) if not (has_no_ranks and column == 'rank') %}
            {% do rows.append({
                'input_name': name, 'given_name': column,
                'used_as': uses | selectattr(0, '==', column) | map('last') | unique | join(', ') or none,
                'inferred_as': inferred.items() | selectattr(1, '==', column) | map('first') | first | default(none),
            }) %}
        {% endfor %}
    {% endfor %}
    {{ return(rows) }}
{% endmacro %}


{# Each can look at the others, to tell which of its columns holds ids. #}
{% macro located_inputs(settings, names) %}
    {% set inputs = {} %}
    {% for name in settings.columns if name in names %}
        {% set input = locate_input(name, settings) %}
        {% do inputs.update({name: input}) if input %}
    {% endfor %}
    {% for input in inputs.values() %}
        {% do input.update(others=inputs) %}
    {% endfor %}
    {{ return(inputs) }}
{% endmacro %}


{# The columns as a user would count them: a record's fields in its place, and each under one name. #}
{% macro own_columns(input) %}
    {% set names, seen = [], [] %}
    {% set columns = input.columns.items() | list %}
    {% for name, column in columns | rejectattr('1.is_nested') | list + columns if not column.is_unfolded and column.sql not in seen %}
        {% do names.append(name) or seen.append(column.sql) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}


{# An input, with what its columns were found to hold as if the user had mapped them. #}
{% macro understood_input(name, settings) %}
    {% set input, inferred = locate_input(name, settings), {} %}
    {% for row in found_uses() if row.input_name == name and row.inferred_as %}
        {% do inferred.update({row.inferred_as: row.given_name}) %}
    {% endfor %}
    {% do take_as_mapped(input, inferred) if input %}
    {{ return(input) }}
{% endmacro %}


{% macro take_as_mapped(input, inferred) %}
    {% do input.update(entry=dict(input.entry, columns=dict(input.entry.columns, **inferred)), inferred=inferred) %}
{% endmacro %}


{# For a message about a column of ours that the user never named. #}
{% macro how_it_was_taken(input, ours) -%}
    {%- if ours in input.get('inferred', {}) %} {{ quoted_names([input.inferred[ours]], '') }} was taken for {{ ours }} by its values. If it is not, map {{ ours }} to "" in {{ input_setting(input.name, 'columns') }}.{% endif -%}
{%- endmacro %}


{% macro has_list_ids() %}
    {{ return('list_id' in (found_uses() | map(attribute='used_as') | select | join(', ')).split(', ')) }}
{% endmacro %}


{% macro found_uses() %}
    {% set relation = ref('bias_audit', 'stg_audit__uses') %}
    {# In a unit test, the model is a fixture within the query. #}
    {{ return(run_query('select * from ' ~ relation) | list if execute and not relation.is_cte and load_relation(relation) else []) }}
{% endmacro %}
