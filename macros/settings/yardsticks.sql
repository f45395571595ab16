{# What `against`, `category_by` and `unavailable` say. See docs/yardsticks.md. #}

{% macro yardstick_and_categories(experiment) %}
    {% set stated = experiment.category_by %}
    {% set derived = stated if stated is mapping else {} %}
    {{ return({
        'yardstick': 'target' if experiment.against is mapping else experiment.against,
        'taxonomy': derived.values() | first | default(none) if stated is mapping or stated == 'popularity' else stated,
        'own_column': derived.get('own'),
        'is_by_popularity': stated == 'popularity' or 'popularity_of' in derived,
    }) }}
{% endmacro %}


{# The columns of users that decide what is a user's own, and what they could not be shown. #}
{% macro audience_attributes(experiment) %}
    {% set names = [experiment.own_column] if experiment.own_column else [] %}
    {% for entry in experiment.unavailable %}
        {% do names.extend(entry | reject('in', names + ['category']) | list) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}


{% macro labels_in(values) %}
    {% set labels = [] %}
    {% for value in as_list(values) %}
        {% do labels.append(without_zero_decimals(value | string | trim)) %}
    {% endfor %}
    {{ return(labels) }}
{% endmacro %}


{# A row for each category that has a target. #}
{% macro target_rows(settings) %}
    {%- set rows = [] -%}
    {%- for name, experiment in settings.experiments.items() if experiment.yardstick == 'target' -%}
        {%- for category, target in experiment.against.items() -%}
            {%- set yardstick, share = target.items() | first if target is mapping else ('target', target) -%}
            {%- do rows.append({'experiment': name, 'category': labels_in(category)[0], 'yardstick': yardstick, 'share': share}) -%}
        {%- endfor -%}
    {%- endfor -%}
    select *, lower({{ plain_label('category') }}) as folded_category
    from ({{ literal_rows({'experiment': 'text', 'category': 'text', 'yardstick': 'text', 'share': 'number'}, rows) }}) as stated
{%- endmacro %}


{# A row for each category of each entry of `unavailable`, which are numbered from 1. #}
{% macro unavailable_rows(settings) %}
    {%- set rows = [] -%}
    {%- for name, experiment in settings.experiments.items() -%}
        {%- for entry in experiment.unavailable -%}
            {%- set number = loop.index -%}
            {%- for category in labels_in(entry.category) -%}
                {%- do rows.append({'experiment': name, 'entry_number': number, 'category': category}) -%}
            {%- endfor -%}
        {%- endfor -%}
    {%- endfor -%}
    select *, lower({{ plain_label('category') }}) as folded_category
    from ({{ literal_rows({'experiment': 'text', 'entry_number': 'whole', 'category': 'text'}, rows) }}) as stated
{%- endmacro %}


{# Whether an entry of `unavailable` is about a row of `users`, which has the labels. #}
{% macro is_about_user(entry, users, settings) -%}
    true
    {%- for attribute, values in entry.items() if attribute != 'category' %}
        and lower({{ label_columns(settings, [attribute], users)[0] }}) in (
            {%- for label in labels_in(values) %}lower({{ plain_label(text_literal(label)) }}){{ ', ' if not loop.last }}{% endfor -%}
        )
    {%- endfor -%}
{%- endmacro %}


{% macro check_yardstick(settings, experiment, path, errors) %}
    {% set targets, own = experiment.against if experiment.yardstick == 'target' else {}, experiment.own_column %}
    {% if experiment.yardstick == 'target' and (not targets or targets | map('trim') | unique | list | length < targets | length) %}
        {% do errors.append(setting_name(path + ['against']) ~ ' is ' ~ targets ~ '. Name one category or more, each once: {local: 0.4}.') %}
    {% endif %}
    {% for category, target in targets.items() if target is mapping and target | length != 1 %}
        {% do errors.append(
            setting_name(path + ['against', category]) ~ ' needs one share: 0.4, {at_least: 0.4} or {at_most: 0.4}. '
            ~ 'For a range, give each end an experiment.'
        ) %}
    {% endfor %}
    {% if experiment.category_by is mapping and experiment.category_by | length != 1 %}
        {% do errors.append(setting_name(path + ['category_by']) ~ ' needs exactly one of `own` and `popularity_of`.') %}
    {% endif %}
    {% for entry in experiment.unavailable if 'category' not in entry %}
        {% do errors.append(setting_name(path + ['unavailable']) ~ ' has an entry with no `category`. Write {category: Pharmacy, region: North}.') %}
    {% endfor %}
    {% if experiment.unavailable | length > 200 %}
        {% do errors.append(setting_name(path + ['unavailable']) ~ ' has over 200 entries. Join some: {category: [Beer, Wine], region: [North, East]}.') %}
    {% endif %}
    {% for name in ['categories', 'exclude_categories', 'unavailable'] if own and experiment.get(name) %}
        {% do errors.append(setting_name(path + [name]) ~ ' names categories, but category_by has only own and other. Remove it.') %}
    {% endfor %}
    {% for name, entry in settings.rerankers.items() if own and entry.method != 'auto' and (entry.method != 'group' or entry.attribute != own) %}
        {% do errors.append(
            setting_name(path) ~ ' is about each user\'s own ' ~ own ~ ', so ' ~ setting_name(['audit_algorithms', name]) ~ ' needs offsets for each ' ~ own
            ~ '. Give it `method: group` and `attribute: ' ~ own ~ '`, and add ' ~ own ~ ' to groups.'
        ) %}
    {% endfor %}
    {% if experiment.feedback and (own or experiment.yardstick != 'history') %}
        {% do errors.append(
            setting_name(path + ['feedback']) ~ ' follows the categories of histories, so it cannot go with '
            ~ ('category_by.own' if own else 'against') ~ '. Give it an experiment of its own.'
        ) %}
    {% endif %}
{% endmacro %}
