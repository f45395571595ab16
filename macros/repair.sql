{# What the repair asks of the audits that it runs. These run on DuckDB alone. See training/repairing/trials.py. #}

{# The rows of new_lists as staging would give them. `further` are the columns that they keep from the log of `source`. #}
{% macro as_staged_lists(name, source, further) %}
    {% set labels = label_columns(audit_settings(), list_attributes(), 'contexts') | map('replace', 'contexts.label', 'attribute') | list %}
    {% set numbers = ['list_number'] if labels or has_list_ids() else [] %}
    with

    logged as (
        select distinct on (logged.user_id, logged.served_at, logged.item_id, contexts.context_key)
            logged.*,
            contexts.context_key
        from given_lists as logged
        inner join given_contexts as contexts on {{ is_context_of('logged', audit_settings()) }}
        where lower(coalesce(logged.algorithm, 'served')) = lower({{ text_literal(source) }})
        order by logged.user_id, logged.served_at, logged.item_id, contexts.context_key, logged.rank
    )

    select
        lists.* exclude (context_key),
        {% for column in labels %}nullif(contexts.{{ column }}, '') as {{ column }},{% endfor %}
        {% for column in further %}logged.{{ column }},{% endfor %}
        {{ 'coalesce(contexts.list_number, 1)' if numbers else 1 }} as list_number,
        {{ text_literal(name) }} as algorithm,
        lists.user_id as user_ref,
        lists.item_id as item_ref
    from new_lists as lists
    left join (select distinct on (context_key) * from given_contexts order by all) as contexts
        on lists.context_key = contexts.context_key
    left join logged
        on
            {{ same(['user_id', 'item_id', 'context_key'], 'lists', 'logged') }}
            and lists.served_at is not distinct from logged.served_at
{% endmacro %}


{# The table `lists`, with the group that each is in by each of `groups`. Users whom the audit leaves out have groups too. #}
{% macro described_lists(name, groups) %}
    {% set settings, of_lists = audit_settings(), list_attributes() %}
    with

    labelled as (
        select
            {% for attribute in settings.attributes %}
                {% set label = 'label_%d' % loop.index %}
                coalesce({{ 'contexts.' ~ label if attribute in of_lists else 'segments.%s, users.%s' % (label, label) }}, '(unknown)')
                    as {{ label }},
            {% endfor %}
            lists.place,
            audiences.audience_key,
            users.user_key,
            judged.history_key
        from lists
        inner join audiences on lists.user_id = audiences.user_id
        left join {{ ref('bias_audit', 'int_audit__users') }} as users on lists.user_id = users.user_id
        left join {{ ref('bias_audit', 'int_audit__members') }} as members on users.user_key = members.user_key
        left join {{ ref('bias_audit', 'int_audit__segments') }} as segments on members.segment_key = segments.segment_key
        left join (select distinct on (context_key) * from given_contexts) as contexts on lists.context_key = contexts.context_key
        left join {{ ref('bias_audit', 'int_audit__folds') }} as folds on lists.fold = folds.fold
        left join {{ ref('bias_audit', 'int_audit__list_users') }} as judged
            on
                {{ is_view_of(name, 'judged') }} and judged.cut_key = 0 and users.user_key = judged.user_key
                and judged.history_key = coalesce(folds.history_key, members.experiment_key)
    )

    select
        {% for group in groups %}
            {{ label_columns(settings, group, 'labelled') | join(" || '+' || ") }} as group_{{ loop.index }},
        {% endfor %}
        *,
        history_key is not null as is_judged
    from labelled
    order by place
{% endmacro %}


{% macro tastes_of_lists(name) %}
    select lists.place, categories.category, counts.a / counts.n as taste
    from lists
    inner join {{ ref('bias_audit', 'int_audit__counts') }} as counts on {{ same(['history_key', 'user_key'], 'lists', 'counts') }}
    inner join {{ ref('bias_audit', 'int_audit__catalog') }} as categories
        on counts.category_key = categories.category_key and categories.is_first_item
    where {{ is_view_of(name, 'counts') }} and counts.cut_key = 0 and counts.a > 0 and counts.n > 0
{% endmacro %}


{# The results that could fail: those of the named groups, and of the slices that are searched. #}
{% macro cells_to_repair(name) %}
    {% set own = ['group_attribute', 'user_group', 'category', 'yardstick', 'expected_preference_ratio', 'output_preference_ratio',
        'excess_disparity', 'excess_ci_low'] %}
    with

    cells as (select * from {{ ref('bias_audit', 'bias_disparity') }} where algorithm = {{ text_literal(name) }}),

    both_kinds as (
        select {{ own | join(', ') }}, fair_low, fair_high, slot_count, false as is_slice
        from cells
        where verdict != 'too_few_users'
        union all
        select
            slices.{{ own | join(', slices.') }}, cells.fair_low, cells.fair_high,
            cells.slot_count * slices.user_count / cells.user_count as slot_count, true as is_slice
        from {{ ref('bias_audit', 'int_audit__slices') }} as slices
        inner join cells on {{ same(['algorithm', 'category'], 'slices', 'cells') }} and cells.group_attribute = 'all'
    )

    select both_kinds.*, {{ is_target('both_kinds') }} as is_target, {{ least_change('both_kinds', 'settings') }} as least_change
    from both_kinds
    cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
    order by all
{% endmacro %}


{# The results that an acceptance covers, whether or not they need it in this audit. #}
{% macro accepted_results(name) %}
    select judged.check_name, judged.group_attribute, judged.user_group, judged.category
    from {{ ref('bias_audit', 'int_audit__judged') }} as judged
    inner join {{ ref('bias_audit', 'stg_audit__accepted') }} as entries
        on judged.check_name = coalesce(entries.check_name, 'disparity') and {{ covers('entries', 'judged') }}
    inner join {{ ref('bias_audit', 'stg_audit__settings') }} as settings on entries.expires >= settings.run_at
    where judged.algorithm = {{ text_literal(name) }} and judged.gate_reason is null
{% endmacro %}


{% macro is_view_of(name, rows) -%}
    {%- set views = run_query('select view_key from ' ~ ref('bias_audit', 'int_audit__algorithms') ~ ' where algorithm = ' ~ text_literal(name)) -%}
    {{ rows }}.view_key = {{ views[0][0] }}
{%- endmacro %}


{# The slots of an algorithm, under names that two audits of the same users share. #}
{% macro named_slots(name) %}
    select slots.*, items.item_id
    from {{ ref('bias_audit', 'int_audit__slots') }} as slots
    inner join {{ ref('bias_audit', 'int_audit__items') }} as items on slots.item_key = items.item_key
    where {{ is_view_of(name, 'slots') }}
{% endmacro %}


{# What each group pays, against the tables base_slots and base_accuracy. #}
{% macro cost_of_repair(name) %}
    with

    repaired as ({{ named_slots(name) }}),

    changes as (
        select
            user_groups.group_attribute,
            user_groups.user_group,
            count(distinct slots.user_key) as user_count,
            {{ changed_share('original') }} as changed_share
        from ({{ in_each_cut('repaired') }}) as slots
        left join base_slots as original on {{ same_slot('slots', 'original', 'item_id') }}
        {{ join_groups('slots') }}
        group by user_groups.group_attribute, user_groups.user_group
    )

    select changes.*, {{ lost_share('accuracy.ndcg', 'base_accuracy.ndcg') }} as ndcg_loss_share
    from changes
    left join {{ ref('bias_audit', 'accuracy') }} as accuracy
        on {{ same(['group_attribute', 'user_group'], 'changes', 'accuracy') }} and accuracy.algorithm = {{ text_literal(name) }}
    left join base_accuracy on {{ same(['group_attribute', 'user_group'], 'changes', 'base_accuracy') }}
{% endmacro %}


{# mitigation_tradeoffs shares these three. #}
{% macro same_slot(left, right, item) -%}
    {{ same(['history_key', 'user_key', 'context_key', item], left, right) }}
    and {{ left }}.served_at is not distinct from {{ right }}.served_at
{%- endmacro %}

{% macro changed_share(original) -%}
    {{ ratio(count_if(original ~ '.item_key is null'), 'count(*)') }}
{%- endmacro %}

{% macro lost_share(score, base_score) -%}
    1 - {{ ratio(score, base_score) }}
{%- endmacro %}
