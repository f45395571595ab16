{# Appends to `errors` a sentence for each way in which `value` breaks `rule`. #}
{% macro check_value(value, rule, key, errors) %}
    {% set is_list = value is sequence and value is not string and value is not mapping %}
    {% set found = key ~ ' is ' ~ (tojson(value) if value is string or value is boolean else value) %}

    {% if rule.kind in ['map', 'named', 'algorithm'] and value is not mapping %}
        {% do errors.append(found ~ '. Write it as a mapping: {key: value}.') %}

    {% elif rule.kind == 'map' %}
        {% for name, entry in value.items() %}
            {% if name not in rule['keys'] %}
                {% do errors.append(
                    key ~ '.' ~ name ~ ' is not a setting. ' ~ suggest(name, rule['keys'] | list)
                ) %}
            {% elif entry is not none %}
                {% do check_value(entry, rule['keys'][name], key ~ '.' ~ name, errors) %}
            {% endif %}
        {% endfor %}
        {% for name in rule.get('required', []) if value.get(name) is none %}
            {% do errors.append(key ~ ' has no `' ~ name ~ '`. Add it.') %}
        {% endfor %}

    {% elif rule.kind == 'named' %}
        {% for name, entry in value.items() %}
            {% do check_value(name, {'kind': 'text'}, 'A name in ' ~ key, errors) %}
            {% set entry = {} if entry is none else entry %}
            {% do check_value(entry, dict(rule.of, name=name), key ~ '.' ~ name, errors) %}
        {% endfor %}

    {% elif rule.kind == 'algorithm' %}
        {% do check_algorithm(rule.name, value, key, errors) %}

    {% elif rule.kind == 'one_or_list' and not is_list %}
        {% do check_value(value, rule.of, key, errors) %}

    {% elif rule.kind in ['list', 'one_or_list'] %}
        {% if not is_list %}
            {% do errors.append(found ~ '. Write it as a list: [' ~ value ~ '].') %}
        {% elif not value and not rule.may_be_empty %}
            {% do errors.append(key ~ ' is an empty list. Add a value, or remove the key.') %}
        {% else %}
            {% for entry in value %}
                {% do check_value(entry, rule.of, key ~ '[' ~ loop.index0 ~ ']', errors) %}
            {% endfor %}
        {% endif %}

    {% else %}
        {% set fix = scalar_fix(value, rule) %}
        {% if fix %}
            {% do errors.append(found ~ '. ' ~ fix) %}
        {% endif %}
    {% endif %}
{% endmacro %}


{% macro scalar_fix(value, rule) %}
    {% if rule.kind == 'text' and value is not string %}
        {{ return('It must be text, so put it in quotes: YAML reads NO as false and 010 as 8.') }}
    {% elif rule.kind == 'text' and not value and not rule.may_be_blank %}
        {{ return('Give it a value.') }}
    {% elif rule.kind == 'flag' and value is not boolean %}
        {{ return('Use true or false, without quotes.') }}
    {% elif rule.kind == 'choice' and value not in rule.of %}
        {{ return(suggest(value, rule.of)) }}
    {% elif rule.kind == 'date' and not parse_time(value) %}
        {{ return('Write a date as 2026-03-31, or a UTC time as 2026-03-31 18:00:00.') }}
    {% elif rule.kind in ['whole', 'number'] %}
        {% set is_kind = value is integer or (rule.kind == 'number' and value is float) %}
        {% if not (is_kind and rule.get('min', -1e300) <= value <= rule.get('max', 1e300)) %}
            {{ return(
                ('Use a whole number' if rule.kind == 'whole' else 'Use a decimal number')
                ~ (' above 0' if rule.min == 1e-12 else ' from ' ~ rule.min if 'min' in rule)
                ~ (' to ' ~ rule.max if 'max' in rule) ~ '.'
                ~ (' YAML reads 1e-3 as text, so write 0.001.' if 'e-' in value | string)
            ) }}
        {% endif %}
    {% endif %}
    {{ return(none) }}
{% endmacro %}


{% macro check_algorithm(name, entry, key, errors) %}
    {% set built_in = algorithm_rules() %}
    {% set type = entry.get('type', name) | string %}
    {% if type == 'rerank' %}
        {% do check_value(entry, reranker_rule(), key, errors) %}
    {% elif type in built_in %}
        {% set grid = {} %}
        {% for setting, rule in built_in[type].items() %}
            {% do grid.update({setting: {'kind': 'one_or_list', 'of': rule}}) %}
        {% endfor %}
        {% set keys = dict(grid, type={'kind': 'text'}, also_try={'kind': 'map', 'keys': grid}) %}
        {% do check_value(entry, {'kind': 'map', 'keys': keys}, key, errors) %}
    {% elif ':' not in type %}
        {% do errors.append(
            key ~ ' has the unknown type "' ~ type ~ '". '
            ~ suggest(type, built_in | list + ['rerank', 'package.module:Class'])
        ) %}
    {% elif 'datetime.' in entry | string or [] in entry.values()
        or entry.get('also_try', {}) is not mapping %}
        {% do errors.append(
            key ~ ' may hold only text, numbers, mappings and lists that are not empty. '
            ~ 'Put dates in quotes.'
        ) %}
    {% endif %}
{% endmacro %}


{# 'YYYY-MM-DD HH:MM:SS.ffffff', or none. A bare date means the end of that day. #}
{% macro parse_time(value) %}
    {% set match = modules.re.fullmatch(
        '([0-9]{4})-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])'
        ~ '(?:[ T]((?:[01][0-9]|2[0-3]):[0-5][0-9])(:[0-5][0-9](?:[.][0-9]+)?)?(?:Z|[+]00:00)?)?',
        value | string
    ) %}
    {% if not match or match[1] == '0000' %}
        {{ return(none) }}
    {% endif %}
    {% set day = modules.datetime.date(match[1] | int, match[2] | int, 1)
        + modules.datetime.timedelta(days=match[3] | int - 1) %}
    {% set time = match[4] ~ (match[5] or ':00') if match[4] else '23:59:59.999999' %}
    {{ return(day ~ ' ' ~ time if day.month == match[2] | int else none) }}
{% endmacro %}


{# "Did you mean ...?" by shared letter pairs, followed by the choices. #}
{% macro suggest(value, choices) %}
    {% set padded = ' ' ~ value | string | lower ~ ' ' %}
    {% set best = namespace(choice=none, score=0.35) %}
    {% for choice in choices %}
        {% set shared = [] %}
        {% for start in range(padded | length - 1)
            if padded[start:start + 2] in ' ' ~ choice | lower ~ ' ' %}
            {% do shared.append(start) %}
        {% endfor %}
        {% set score = 2 * shared | length / (padded | length + choice | length) %}
        {% if score > best.score %}
            {% set best.choice = choice %}
            {% set best.score = score %}
        {% endif %}
    {% endfor %}
    {{ return(
        ('Did you mean "' ~ best.choice ~ '"? ' if best.choice)
        ~ 'Choose from: ' ~ (choices[:25] | join(', ') or '(nothing)')
        ~ (', ...' if choices | length > 25 else '.')
    ) }}
{% endmacro %}
