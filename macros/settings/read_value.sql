{# The value with its defaults filled in. Appends to `errors` each way in which it breaks its rule,
   which is a part of the JSON Schema in schema.sql. A null is the same as leaving a key out. #}
{% macro read_value(value, rule, path, errors) %}
    {% set is_list = value is sequence and value is not string and value is not mapping %}
    {% if rule.anyOf %}
        {% if value is string and ':' in value and rule.anyOf[0].enum and rule.anyOf[1].type == 'object' %}
            {{ return(errors.append(is_given_as(path, value) ~ 'Write a mapping in braces, with a space after each colon: {key: value}.')) }}
        {% endif %}
        {% set fitting = rule.anyOf | selectattr('type', '==', 'array' if is_list else 'object' if value is mapping else '') | list %}
        {{ return(read_value(value, (fitting or rule.anyOf)[0], path, errors)) }}
    {% endif %}

    {% if rule.type == 'object' and value is mapping %}
        {{ return(read_mapping(value, rule, path, errors)) }}
    {% elif rule.type == 'object' %}
        {% do errors.append(is_given_as(path, value) ~ 'Write it as a mapping: {key: value}.') %}
    {% elif rule.type == 'array' and not is_list %}
        {% do errors.append(is_given_as(path, value) ~ 'Write it as a list: [' ~ value ~ '].') %}
    {% elif rule.type == 'array' %}
        {% do errors.append(setting_name(path) ~ ' is an empty list. Add a value, or remove the key.') if rule.minItems and not value %}
        {% set entries = [] %}
        {% for entry in value %}
            {% do entries.append(read_value(entry, rule['items'], path + [loop.index0], errors)) %}
        {% endfor %}
        {{ return(entries) }}
    {% elif rule.enum %}
        {% do errors.append(is_given_as(path, value) ~ suggest(value, rule.enum)) if value not in rule.enum %}
    {% elif rule.get('format') == 'moment' %}
        {{ return(parse_time(value) or errors.append(is_given_as(path, value) ~ rule.errorMessage)) }}
    {% elif rule.get('format') == 'value' %}
        {% do errors.append(is_given_as(path, value) ~ rule.errorMessage) if value is none or is_list or value is mapping %}
        {{ return(value if value is number else value | string) }}
    {% elif rule.minLength and value == '' %}
        {% do errors.append(is_given_as(path, value) ~ 'Give it a value.') %}
    {% elif not {'string': value is string, 'boolean': value is boolean}.get(rule.type, is_in_range(value, rule)) %}
        {% do errors.append(is_given_as(path, value) ~ rule.errorMessage ~ yaml_hint(
            ' YAML reads NO as false and 010 as 8.' if rule.type == 'string'
            else ' YAML reads 1e-3 as text, so write 0.001.' if rule.type == 'number' and value is string and 'e-' in value
            else ''
        )) %}
    {% endif %}
    {{ return(value) }}
{% endmacro %}


{% macro is_given_as(path, value) -%}
    {{ setting_name(path) }} is {{ tojson(value) if value is string or value is boolean else value }}.{{ ' ' }}
{%- endmacro %}


{% macro is_in_range(value, rule) %}
    {{ return(
        (value is integer or (rule.type == 'number' and value is float))
        and rule.get('minimum', -1e300) <= value <= rule.get('maximum', 1e300)
        and value > rule.get('exclusiveMinimum', -1e300)
    ) }}
{% endmacro %}


{% macro read_mapping(value, rule, path, errors) %}
    {% set properties, each, result = rule.get('properties', {}), rule.additionalProperties, {} %}
    {% for name, entry in value.items() %}
        {% set inner = path + [name | string] %}
        {% if each is mapping %}
            {% do errors.append('The name ' ~ setting_name(inner) ~ ' must be text, so put it in quotes.') if name is not string or not name %}
            {% set entry = {} if entry is none else entry %}
            {% set own = algorithm_rule(name, entry, setting_name(inner), errors) if each.get('format') == 'algorithm' else each %}
            {% do result.update({name: read_value(entry, own, inner, errors) if own else entry}) %}
        {% elif name not in properties %}
            {% do errors.append(setting_name(inner) ~ ' is not a setting. ' ~ (
                'Put a space after the colon.' if ':' in name | string else suggest(name, properties | list)
            )) %}
        {% elif entry is not none %}
            {% do result.update({name: read_value(entry, properties[name], inner, errors)}) %}
        {% endif %}
    {% endfor %}
    {% for name, own in properties.items() if name not in result %}
        {% if 'default' in own %}
            {% do result.update({name: read_value(own.default, own, [name], errors) if own.default is mapping else own.default}) %}
        {% elif name in rule.required %}
            {% do errors.append(setting_name(path) ~ ' has no `' ~ name ~ '`. Add it.') %}
        {% endif %}
    {% endfor %}
    {{ return(result) }}
{% endmacro %}


{# The rule for an entry of audit_algorithms, or none for the user's own class. #}
{% macro algorithm_rule(name, entry, key, errors) %}
    {% set types = algorithm_schemas() %}
    {% set type = (entry.get('type') or name) | string if entry is mapping else 'rerank' %}
    {% if type not in types and ':' not in type %}
        {% do errors.append(
            key ~ ' has the unknown type "' ~ type ~ '". ' ~ suggest(type, types | list + ['package.module:Class'])
        ) %}
    {% elif type not in types
        and ('datetime.' in entry | string or [] in entry.values() or entry.get('also_try', {}) is not mapping) %}
        {% do errors.append(
            key ~ ' may hold only text, numbers, mappings and lists that are not empty. Put dates in quotes.'
        ) %}
    {% endif %}
    {{ return(types.get(type)) }}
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
