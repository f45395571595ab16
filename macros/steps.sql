{# A table that a Python step left beside the models. #}
{% macro step_table(name) %}
    {{ return(this.replace_path(identifier='audit_step_' ~ name).render()) }}
{% endmacro %}


{# What training made: its `fits`, their `lists`, the re-rankers' `offsets`, each repair's `account`, or the slots of
   the `feedback` loop. Where nothing was trained, there are no rows. #}
{% macro trained(name) %}
    {%- set columns = {
        'fits': {
            'experiment': 'text', 'algorithm': 'text', 'role': 'text', 'variant': 'text', 'fold': 'whole',
            'is_chosen': 'flag', 'is_eligible': 'flag', 'was_trained': 'flag', 'lists_path': 'text',
            'offsets_path': 'text', 'account_path': 'text', 'base': 'text', 'strength': 'number', 'seed': 'whole',
            'feedback_path': 'text', 'repeat_number': 'whole', 'round': 'whole',
        },
        'feedback': {'path': 'text', 'user_id': 'text', 'item_id': 'text', 'rank': 'whole', 'is_accepted': 'flag'},
        'lists': {
            'path': 'text', 'user_id': 'text', 'item_id': 'text', 'served_at': 'time', 'context_key': 'whole',
            'rank': 'whole', 'score': 'number',
        },
        'offsets': {
            'path': 'text', 'group_attribute': 'text', 'user_group': 'text', 'category': 'text', 'score_offset': 'number',
            'tie_break': 'number', 'score_basis': 'text', 'slot_count': 'whole', 'target_ratio': 'number',
            'reached_ratio': 'number', 'lowest_reachable_ratio': 'number', 'highest_reachable_ratio': 'number',
            'depth': 'whole', 'is_bounded': 'flag', 'has_too_few_users': 'flag', 'breaks_ties_by_user': 'flag',
            'ordering_offset': 'number', 'mean_taste': 'number',
        },
        'account': {
            'path': 'text', 'group_attribute': 'text', 'user_group': 'text', 'user_count': 'whole', 'changed_share': 'number',
            'ndcg_loss_share': 'number', 'is_passed': 'flag', 'is_unchanged': 'flag', 'attributes': 'text', 'pull': 'number',
            'ordering_pull': 'number', 'replaces_the_order': 'flag',
        },
    }[name] -%}
    {%- set table = python_trained_table(name) if runs_python() else engine().trained_table and engine().trained_table(name) -%}
    {{ 'select ' ~ columns | join(', ') ~ ' from ' ~ table if table else literal_rows(columns, []) }}
{%- endmacro %}


{% macro python_trained_table(name) %}
    {% set ledger = ref('bias_audit', 'int_audit__training') %}
    {% if name == 'fits' %}
        {{ return(ledger) }}
    {% endif %}
    {{ return(execute and load_relation(ledger) and has_rows(ledger, name ~ '_path is not null') and step_table(name)) }}
{% endmacro %}


{# Each round of each repeat of each algorithm's loop, from round 0. #}
{% macro feedback_steps() -%}
    select distinct fits.experiment, fits.algorithm, fits.repeat_number, fits.round * multiples.multiple as round
    from ({{ trained('fits') }}) as fits
    cross join (values (0), (1)) as multiples (multiple)
    where fits.feedback_path is not null
{%- endmacro %}


{# Whether a model that is built already has no such rows. A query that knows this need not prepare its other side. #}
{% macro is_empty(model_name, condition='true') %}
    {% set relation = ref('bias_audit', model_name) %}
    {# In a unit test, the model is a fixture within the query. #}
    {{ return(is_building() and not relation.is_cte and load_relation(relation) and not has_rows(relation, condition)) }}
{% endmacro %}


{# Orders this model after others that it does not read. dbt sees that as it parses, and a call builds nothing for it. #}
{% macro runs_after() %}
    {% for name in varargs if not execute %}
        {% do ref('bias_audit', name) %}
    {% endfor %}
{% endmacro %}
