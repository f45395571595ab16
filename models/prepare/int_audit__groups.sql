-- The groups that each segment of members belongs to, in each cut of their lists.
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
    from {{ ref('bias_audit', 'int_audit__segments') }} as segments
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
