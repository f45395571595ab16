-- A cut is the lists that have some labels, such as those on one surface. It has a row for each of its contexts.
-- The cut with the offset 0 is all the lists, and also takes those that have no context.
{% set settings = audit_settings() %}
{% set of_lists, contexts = list_attributes(), ref('bias_audit', 'int_audit__contexts') %}
{% set labels = label_columns(settings, of_lists, 'cuts') %}
{% set cuts %}
    {% for name, experiment in settings.experiments.items() %}
        {{ 'union distinct' if not loop.first }}
        {% for group in [[], none] + groups_of(experiment) %}
            {{ 'union distinct' if not loop.first }}
            select
                {% for attribute in of_lists %}
                    {% set label = 'label_%d' % (settings.attributes.index(attribute) + 1) %}
                    {{ label if attribute in (group or []) else as_text('null') }} as {{ label }},
                {% endfor %}
                {{ text_literal(name) }} as experiment,
                {{ text_literal(of_lists | select('in', group or []) | join('+')) }} as list_attributes,
                {{ 0 if group is none else 'context_key' }} as context_key
            from {{ contexts }}
        {% endfor %}
    {% endfor %}
{% endset %}
{% do refuse_too_many_cuts(cuts, labels) if of_lists and is_building() %}

select
    cuts.*,
    experiments.experiment_key,
    cast(2000000 * (dense_rank() over (order by {{ (['cuts.list_attributes'] + labels) | join(', ') }}) - 1) as integer)
        as key_offset
from ({{ cuts }}) as cuts
inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments on cuts.experiment = experiments.experiment
