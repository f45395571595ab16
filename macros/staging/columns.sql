{# Finds our columns among an input's. #}

{# Each column's SQL, and the type of its values: text, whole, float4, float8, decimal, flag, time,
   zoned_time or record. #}
{% macro describe_columns(relation) %}
    {% set columns = {} %}
    {% for row in run_query(engine().describe % {'relation': relation, 'quoted': text_literal(relation)}) %}
        {% set element = modules.re.fullmatch('(?s)array<(.*)>|(.*)\\[[0-9]*\\]', row[1] | lower) %}
        {% set name = element[1] or element[2] if element else row[1] | lower %}
        {% set types = [] %}
        {% for type, pattern in {
            'record': '(struct|map|array)[(<]|.*\\]$', 'whole': 'u?(tiny|small|big|huge)?int(eger)?$',
            'float4': 'float|real', 'float8': 'double', 'decimal': 'decimal|numeric', 'flag': 'bool',
            'zoned_time': 'timestamp(tz.*| with time zone)', 'time': 'timestamp|date', 'text': '',
        }.items() if modules.re.match(pattern, name) %}
            {% do types.append(type) %}
        {% endfor %}
        {% do columns.update({row[0] | string: {
            'sql': quoted_name(row[0] | string), 'path': row[0] | string, 'type': types[0], 'is_array': element is not none,
            'has_fields': name.startswith('struct') and not name.endswith(']'), 'is_bytes': name == 'blob',
            'holds_arrays': element is not none and modules.re.fullmatch('array<[^<]*>|[^(\\[]*\\[[0-9]*\\]', name) is not none,
        }}) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{# Some writers of Parquet do not mark text as text. #}
{% macro decode_bytes(column) %}
    {% if column.is_bytes %}
        {% set text = engine().decoded % {'bytes': 'token' if column.is_array else column.sql} %}
        {% do column.update(sql=engine().mapped % {'value': text, 'tokens': column.sql} if column.is_array else text) %}
    {% endif %}
{% endmacro %}


{# The fields of nested records, as further columns. A field of an array of records is an array. #}
{% macro add_fields(input, available, columns, depth=1) %}
    {% for column in columns if column.has_fields and depth <= 3 %}
        {% set record = element_at(column.sql, 1) if column.is_array else column.sql %}
        {% do column.update(is_unfolded=true) %}
        {% set fields = describe_columns(
            '(select nested.* from (select ' ~ record ~ ' as nested from ' ~ input.relation ~ ') as records) as fields'
        ) %}
        {% for name, field in fields.items() if not (column.is_array and field.is_array) %}
            {% do field.update(is_array=column.is_array or field.is_array, is_in_record=column.is_array, sql=(
                engine().field_of_each % {'field': field.sql, 'records': column.sql}
                if column.is_array else '(' ~ column.sql ~ ').' ~ field.sql
            )) %}
            {% do decode_bytes(field) %}
            {% do field.update(path=column.path ~ '.' ~ name) %}
            {% do available.setdefault(field.path, field) if field.path in input.get('entry', {}).get('columns', {}).values() %}
            {% do field.update(is_request=column.is_request or modules.re.fullmatch('(?i).(input|request|query).', column.sql)) %}
            {% set known = available.get(name) %}
            {% do available.update({name: field}) if not known or known.has_fields or (known.is_request and not field.is_request) %}
            {% do add_fields(input, available, [field], depth + 1) %}
        {% endfor %}
    {% endfor %}
{% endmacro %}


{# The fields of a record, such as context.surface, can be attributes. #}
{% macro add_labels_of_records(relation, columns) %}
    {% for record_name, record in columns.items() | list if record.has_fields and not record.is_array %}
        {% set fields = {} %}
        {% do add_fields({'relation': relation}, fields, [record], 3) %}
        {% for name, field in fields.items() if not field.is_array %}
            {% do columns.setdefault(record_name ~ '.' ~ name, dict(field, is_nested=true, has_fields=false)) %}
        {% endfor %}
    {% endfor %}
{% endmacro %}


{# Categories as paths, [["Books", "Art"]], or as records, [{"id": 1, "name": "Art"}]. #}
{% macro add_nested_categories(input, about) %}
    {% set stated = fold_name(input.entry.columns.get(about.name, about.name)) %}
    {% for name, column in input.columns.items() if column.type == 'record' and fold_name(name) == stated %}
        {% set fields = {} %}
        {% do add_fields(input, fields, [column], 3) %}
        {% for field_name, field in fields.items() if fold_name(field_name) in ['name', 'label', 'title', stated] %}
            {% do column.update(field) if loop.length == 1 %}
        {% endfor %}
        {% do column.update(sql=engine().flattened % column.sql, type='text') if column.holds_arrays %}
    {% endfor %}
{% endmacro %}


{# `User ID`, `userId` and RecBole's `user_id:token` all fold to `userid`. #}
{% macro fold_name(name) %}
    {{ return(modules.re.sub(':(token|float)(_seq)? *$|[\\W_]', '', name | lower) or name) }}
{% endmacro %}


{# Our columns that the input has, each described as above. Stops if a needed one is missing. #}
{% macro match_columns(input, wanted) %}
    {% set available, found, missing = input.columns, {}, [] %}
    {% for about in wanted.values() if about.kind == 'id' and not input.is_unfolded and not column_named(input, about) %}
        {% do add_fields(input, available, available.values() | list) or input.update(is_unfolded=true) %}
    {% endfor %}
    {% for column, about in wanted.items() if not about.is_elsewhere %}
        {% do add_nested_categories(input, about) if column.startswith('category_') %}
        {% set name = about.name if about.is_searched else column_named(input, about) %}
        {% set name = unnamed_score(input, found) if column == 'score' and not name and 'score' not in input.entry.columns
            else none if column == 'score' and found.rank and name == found.rank.name
            else id_of_each_item(input, about) if column == 'item_id' and not name else name %}
        {% set match = dict(available[name], name=name) if name
            else numbered_columns(input) if column == 'item_id' and input.name == 'served_lists' %}
        {% if match %}
            {% do found.update({column: match}) %}
        {% elif about.is_required or input.entry.columns.get(about.name) %}
            {% do missing.append(about.name) %}
        {% endif %}
    {% endfor %}
    {% do stop_at_missing_column(input, missing[0], found) if missing %}
    {{ return(found) }}
{% endmacro %}


{# Spark's ALS calls the score of a listed item its rating. A prediction is a score where nothing else orders a list. #}
{% macro unnamed_score(input, found) %}
    {% if input.columns.get('rating', {}).is_in_record %}
        {{ return('rating') }}
    {% endif %}
    {{ return('rank' not in found and found.item_id and not found.item_id.is_array
        and column_named(input, {'name': 'score', 'usual_names': ['prediction', 'pred', 'est']})) }}
{% endmacro %}


{# In a list of records, such as [{"Id": 31, "Score": 0.9}], the id is the item's. #}
{% macro id_of_each_item(input, about) %}
    {% for name, column in input.columns.items() if column.is_in_record and fold_name(name) == 'id' and 'item_id' not in input.entry.columns %}
        {% for own in [about.name] + about.usual_names if fold_name(column.path) == fold_name(own ~ name) %}
            {{ return(name) }}
        {% endfor %}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}


{# The mapped name, or ours, or a usual one: exactly, or else in any case, spacing or punctuation. #}
{% macro column_named(input, about) %}
    {% set mapped = input.entry.columns.get(about.name) %}
    {% if mapped == '' %}
        {{ return(none) }}
    {% endif %}
    {% set mapped = none if input.columns.get(mapped, {}).has_fields else mapped %}
    {% set taken = input.entry.columns.values() | list %}
    {% for spelling in ([mapped] if mapped else about.get('better_names', []) | reject('in', taken) | list
        + [about.name] + about.usual_names | reject('in', taken) | list) %}
        {% set folded, exact, near = fold_name(spelling), [], [] %}
        {# The items in a request are not what was answered. #}
        {% for name, column in input.columns.items() if column.type != 'record' and (about.may_be_nested or mapped or not column.is_nested)
            and (mapped or about.name != 'item_id' or not column.is_request or input.name != 'served_lists') %}
            {% do column.update(folded=fold_name(name)) if 'folded' not in column %}
            {% do (exact if name | trim == spelling else near).append(name) if column.folded == folded %}
        {% endfor %}
        {% if (exact or near) | length > 1 %}
            {% do exceptions.raise_compiler_error(
                input.label ~ ' has the columns "' ~ (exact or near) | join('" and "') ~ '", and either could be '
                ~ about.name ~ '. Rename one, or name the right one in ' ~ input_setting(input.name, 'columns') ~ '.'
            ) %}
        {% elif exact or near %}
            {{ return((exact or near)[0]) }}
        {% endif %}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}


{# rec_1, rec_2 and so on, as one array in order of their numbers. #}
{% macro numbered_columns(input) %}
    {% set mapped, places = input.entry.columns.get('item_id'), [] %}
    {% set stem = modules.re.escape(fold_name(mapped)) if mapped else '(rec(o|ommendation)?|item(id)?|top|rank|pos(ition)?|slot)?' %}
    {% for name, column in input.columns.items() if not (column.is_array or column.is_nested) %}
        {% set match = modules.re.fullmatch('(?P<stem>' ~ stem ~ ')(?P<number>[0-9]+)', fold_name(name)) %}
        {% do places.append((match.stem, match.number | int, name, id_text(column.sql, column.type))) if match %}
    {% endfor %}
    {% if places | length < 2 or places | map('first') | unique | list | length > 1 %}
        {{ return(none) }}
    {% endif %}
    {{ return({'sql': array_of(places | sort | map('last')), 'type': 'text', 'is_array': true, 'parts': places | map(attribute=2) | list}) }}
{% endmacro %}
