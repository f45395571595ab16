{# Each experiment's cuts, with a row for each context. The whole also takes context 0, which trained lists have. #}
{% macro cut_rows(settings) %}
    {%- set of_lists, contexts = list_attributes(), ref('bias_audit', 'int_audit__contexts') -%}
    {%- for name, experiment in settings.experiments.items() %}
    {{ 'union distinct' if not loop.first }}
    {%- for group in [[], none] + groups_of(experiment) if not group or group | select('in', of_lists) | list %}
    {{ 'union distinct' if not loop.first }}
    select
        {%- for attribute in of_lists %}
        {%- set label = 'label_%d' % (settings.attributes.index(attribute) + 1) %}
        {{ label if attribute in (group or []) else as_text('null') }} as {{ label }},
        {%- endfor %}
        {{ text_literal(name) }} as experiment,
        {{ text_literal(of_lists | select('in', group or []) | join('+')) }} as list_attributes,
        {{ 0 if group is none else 'context_key' }} as context_key
    from {{ contexts }}
    {%- endfor %}
    {%- endfor %}
{% endmacro %}


{# Each costs another count of its lists. #}
{% macro refuse_too_many_cuts(cuts, labels) %}
    {% set rows = run_query(
        'select list_attributes, count(*) as cut_count from (select distinct list_attributes, ' ~ labels | join(', ')
        ~ ' from (' ~ cuts ~ ") as cuts where list_attributes != '') as named group by list_attributes order by 2 desc, 1"
    ) %}
    {% set count = rows | sum('cut_count') %}
    {% if count > 1000 %}
        {% do exceptions.raise_compiler_error(
            'The columns of the lists in `groups` cut them in ' ~ count ~ ' ways, ' ~ rows[0].cut_count ~ ' of them by '
            ~ rows[0].list_attributes ~ ', and the limit is 1000. Group by a coarser column.'
        ) %}
    {% endif %}
{% endmacro %}


{# The groups that each of `segments`, which have labels, belongs to in each cut of their lists. #}
{% macro groups_of_segments(segments) -%}
{% set settings = audit_settings() %}
{% set of_lists = list_attributes() %}

with

labelled as (
    select distinct
        {% for attribute in settings.attributes %}
            {{ 'cuts' if attribute in of_lists else 'segments' }}.label_{{ loop.index }},
        {% endfor %}
        segments.experiment,
        segments.experiment_key,
        segments.segment_key,
        cuts.list_attributes,
        cuts.cut_key
    from {{ segments }} as segments
    inner join {{ ref('bias_audit', 'int_audit__cuts') }} as cuts on segments.experiment_key = cuts.experiment_key
)

{% for name, experiment in settings.experiments.items() %}
    {{ 'union all' if not loop.first }}
    {% for group in [[]] + groups_of(experiment) %}
        {{ 'union all' if not loop.first }}
        select
            experiment,
            experiment_key,
            segment_key,
            cut_key,
            list_attributes != '' as is_cut,
            {{ group_columns(settings, group, 'labelled') }},
            -- Tells (a+b, c) from (a, b+c).
            concat_ws(chr(31), {{ label_columns(settings, group, 'labelled') | join(', ') or "''" }}) as labels
        from labelled
        where
            experiment = {{ text_literal(name) }}
            and list_attributes = {{ text_literal(of_lists | select('in', group) | join('+')) }}
    {% endfor %}
{% endfor %}
{%- endmacro %}
