{# `keep` and `drop`. They are a condition on the input itself, which each engine checks as it scans. #}

{% macro select_rows(input) %}
    {% set rules, conditions = [], [] %}
    {% for option in ['keep', 'drop'] %}
        {% for key, values in input.entry.get(option, {}).items() %}
            {% set name = selecting_column(input, option, key) %}
            {% set values = as_list(values) %}
            {% do rules.append({'option': option, 'key': key, 'name': name, 'stated': values}) %}
            {% do conditions.append(('not ' if option == 'drop' else '') ~ has_value(input.columns[name], values)) %}
        {% endfor %}
    {% endfor %}
    {% do input.update(rules=rules, whole_relation=input.relation) %}
    {% do input.update(relation='(select * from ' ~ input.relation ~ ' where ' ~ conditions | join(' and ') ~ ') as selected') if rules %}
{% endmacro %}


{# By the user's own name for it, or by ours. #}
{% macro selecting_column(input, option, key) %}
    {% set about = {'name': key, 'usual_names': [], 'may_be_nested': true} %}
    {% set name = column_named(dict(input, entry={'columns': {}}), about) or column_named(input, about) %}
    {% if not name or input.columns[name].is_array %}
        {% do exceptions.raise_compiler_error(
            input_setting(input.name, option) ~ ' names "' ~ key ~ '", which ' ~ (
                'holds arrays. It takes or leaves whole rows, so write one row per value.' if name
                else 'is no column of ' ~ input.label ~ '. ' ~ suggest(key, input.columns | map('trim') | list)
            )
        ) %}
    {% endif %}
    {{ return(name) }}
{% endmacro %}


{# DuckDB leaves a condition to its scan only if it has no pattern, and no list of over five. YAML reads yes and NO as
   flags, and files write flags as 1 and 0. #}
{% macro has_value(column, values) %}
    {% set keys, literals, numbers, tests = [], [], [], [] %}
    {% for value in values %}
        {% set key = without_zero_decimals(value | string | trim | lower | replace('\xa0', ' ')) %}
        {% for flags in [['true', '1', 'yes', 'on', 't', 'y'], ['false', '0', 'no', 'off', 'f', 'n']] if key in flags[:2] %}
            {% do keys.extend(flags if value is boolean else flags[:2]) %}
        {% endfor %}
        {% do keys.append(key) %}
    {% endfor %}
    {% for key in keys | unique %}
        {% do literals.append(text_literal(key)) %}
        {% if modules.re.fullmatch('0|-?[1-9][0-9]{0,17}', key) %}
            {% do numbers.append(key) %}
            {% do literals.extend([text_literal(key ~ '.0'), text_literal(key ~ '.00')]) %}
        {% endif %}
    {% endfor %}
    {% if column.type == 'whole' and numbers and '' not in keys %}
        {{ return('(' ~ column.sql ~ ' is not null and ' ~ column.sql ~ ' in (' ~ numbers | join(', ') ~ '))') }}
    {% endif %}
    {% set text = "trim(both '" ~ padding_characters() ~ "' from " ~ plain_label(as_text(column.sql)) ~ ')' if column.type == 'text'
        else trimmed_text(column.sql, column.type) %}
    {% for some in literals | batch(5 if literals | length <= 20 else literals | length) %}
        {% do tests.append('coalesce(lower(' ~ text ~ "), '') in (" ~ some | join(', ') ~ ')') %}
    {% endfor %}
    {{ return('(' ~ tests | join(' or ') ~ ')') }}
{% endmacro %}


{# A kind may be absent from one night's log. So a value that no row has is a mistake only if another is spelt nearly
   alike, or if it cannot be a value of that column. Each look ends at its first row. #}
{% macro check_selection(input) %}
    {% for rule in input.rules %}
        {% set column, key = input.columns[rule.name], input_setting(input.name, rule.option) %}
        {% for value in rule.stated[:20] if (value is boolean or value is string and modules.re.fullmatch('\\D+|[<>!=].*|.*[*%]', value))
            and not has_rows(input.whole_relation, has_value(column, [true, false] if value is boolean else [value])) %}
            {% set others = commonest_values(input, column, 'not ' ~ has_value(column, rule.stated + [''])) %}
            {% set is_no_value = value is boolean or column.type != 'text' or modules.re.fullmatch('[<>!=].*|.*[*%]', value) %}
            {# Unsubscribe is no misspelling of subscribe. #}
            {% set hint = 'Values are compared whole, and the column has ' ~ tojson(others[:10]) ~ '. ' if is_no_value and others
                else not modules.re.match('(?i)un|dis|no', value | string) and did_you_mean(value, others, 0.7) %}
            {% do exceptions.raise_compiler_error(
                key ~ ' has ' ~ tojson(value) ~ ', which is the ' ~ rule.key ~ ' of no row. ' ~ hint ~ 'Correct or remove it.'
            ) if hint %}
        {% endfor %}
    {% endfor %}
    {% if input.rules and not has_rows(input.relation) and has_rows(input.whole_relation) %}
        {% set told = [] %}
        {% for rule in input.rules %}
            {% do told.append(rule.key ~ ' is ' ~ tojson(commonest_values(input, input.columns[rule.name])[:10])) %}
        {% endfor %}
        {% do exceptions.raise_compiler_error(
            input_setting(input.name, input.rules[0].option) ~ ' leaves no row. In the input, ' ~ told | join(', and ') ~ '. Correct the values.'
        ) %}
    {% endif %}
{% endmacro %}
