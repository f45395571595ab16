{# Join conditions. A view is its `view_key` inside, and its experiment and algorithm in marts. #}

{% macro same(columns, left, right) -%}
    {%- for column in columns -%}
        {{ left }}.{{ column }} = {{ right }}.{{ column }}{{ ' and ' if not loop.last }}
    {%- endfor -%}
{%- endmacro %}


{% macro same_group(left, right) -%}
    {{ same(['view_key', 'group_attribute', 'user_group'], left, right) }}
{%- endmacro %}


{% macro same_cell(left, right) -%}
    {{ same(['view_key', 'group_attribute', 'user_group', 'category'], left, right) }}
{%- endmacro %}


{% macro same_mart_cell(left, right) -%}
    {{ same(['experiment', 'algorithm', 'group_attribute', 'user_group', 'category'], left, right) }}
{%- endmacro %}


{# An acceptance that leaves out a key covers all its values. #}
{% macro covers(acceptance, row, keys=['experiment', 'algorithm', 'group_attribute', 'user_group', 'category']) -%}
    {%- for key in keys -%}
        ({{ acceptance }}.{{ key }} is null or {{ label_key(row ~ '.' ~ key) }} = {{ label_key(acceptance ~ '.' ~ key) }})
        {{- ' and ' if not loop.last }}
    {%- endfor -%}
{%- endmacro %}


{# Each slot of `slots` under the cut_key 0, which is all of a view's lists, and again in each cut that its list is in. #}
{% macro in_each_cut(slots) -%}
    select slots.*, cuts.cut_key
    from {{ slots }} as slots
    inner join {{ ref('bias_audit', 'int_audit__cuts') }} as cuts
        on slots.experiment_key = cuts.experiment_key and slots.context_key = cuts.context_key
{%- endmacro %}


{# Repeats each row of `rows`, which has a segment_key and a cut_key, for each group that it is in. Rows that are never
   cut have no cut_key. `groups` stands in for int_audit__groups. #}
{% macro join_groups(rows, has_cuts=true, groups=none) -%}
    inner join {{ groups or ref('bias_audit', 'int_audit__groups') }} as user_groups
        on {{ rows }}.segment_key = user_groups.segment_key
        and {{ rows ~ '.cut_key = user_groups.cut_key' if has_cuts else 'not user_groups.is_cut' }}
{%- endmacro %}


{# After join_groups(), the keys of a view and a group. #}
{% macro group_of(rows) -%}
    {{ rows }}.view_key, user_groups.group_attribute, user_groups.user_group
{%- endmacro %}


{# Whether a view is an algorithm's, or one of its seeds'. #}
{% macro is_published(view_key) -%}
    {{ view_key }} in (
        select view_key from {{ ref('bias_audit', 'int_audit__views') }} where kind in ('served', 'trained', 'replicate')
    )
{%- endmacro %}


{# Numbers rows in this order, on from as many as the `earlier` relations hold. A key says nothing of its row. #}
{% macro next_number(order, earlier) -%}
    cast({% for rows in earlier %}(select count(*) from {{ rows }} as earlier) + {% endfor %}dense_rank() over (order by {{ order }}) as integer)
{%- endmacro %}


{# Gives each row of stg_audit__served_lists its view, and the labels of its list. #}
{% macro join_views_and_contexts(lists, views, settings) -%}
    inner join {{ views }} as views
        on
            coalesce({{ lists }}.algorithm, 'served') = views.spelling
            and coalesce({{ lists }}.experiment, '') = views.named_experiment
    inner join {{ ref('bias_audit', 'int_audit__contexts') }} as contexts
        on {{ is_context_of(lists, settings) }}
{%- endmacro %}


{% macro is_context_of(lists, settings) -%}
    {{ lists ~ '.list_number = contexts.list_number' if has_list_ids() else 'true' }}
    {%- for attribute in list_attributes() %}
        {%- set column = 'attribute_%d' % (settings.attributes.index(attribute) + 1) %}
            and coalesce({{ as_text(lists ~ '.' ~ column) }}, '') = contexts.{{ column }}
    {%- endfor %}
{%- endmacro %}


{# The columns that hold these attributes' labels. #}
{% macro label_columns(settings, attributes, relation) %}
    {% set columns = [] %}
    {% for attribute in attributes %}
        {% do columns.append('%s.label_%d' % (relation, settings.attributes.index(attribute) + 1)) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}

{# The name of the group that a row of `relation`, which has the labels, is in by these attributes. #}
{% macro group_columns(settings, attributes, relation) -%}
    {{ text_literal(attributes | join('+') or 'all') }} as group_attribute,
    {{ label_columns(settings, attributes, relation) | join(" || '+' || ") or "'all'" }} as user_group
{%- endmacro %}

{# Whether a row of `pairs` passes the min_rating of a row of `experiments`. #}
{% macro is_rated_enough(settings) -%}
    {%- set is_set = settings.experiments.values() | selectattr('min_rating', 'defined') | list -%}
    {{ '(experiments.min_rating is null or pairs.rating >= experiments.min_rating)' if is_set else 'true' }}
{%- endmacro %}

{# Repeats each row of `pairs`, which has a window_key, for each of the `experiments` whose filters it passes.
   Every large query reads this, so a join to the items is left out where it would keep every row. #}
{% macro join_experiments_that_keep(settings) -%}
    inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
        on pairs.window_key = experiments.window_key and {{ is_rated_enough(settings) }}
    {%- if settings.leaves_out_items %}
    inner join {{ ref('bias_audit', 'int_audit__catalog') }} as items
        on experiments.experiment_key = items.experiment_key and pairs.item_key = items.item_key and items.is_first_row
    {%- endif %}
    {%- if not blocks_nothing() %}
    {{ join_marked('pairs', experiment='experiments') }}
    where marked.is_own is not false
    {%- endif %}
{%- endmacro %}

{# Keeps the rows of the users whom an experiment's sample holds. #}
{% macro join_sample(experiment_key, user_key, settings) -%}
    {%- if settings.has_samples -%}
        inner join {{ ref('bias_audit', 'int_audit__draws') }} as draws
            on {{ experiment_key }} = draws.experiment_key and {{ user_key }} = draws.user_key and draws.is_drawn
    {%- endif -%}
{%- endmacro %}

{# Where every experiment has a window, the earliest bound as a constant, by which a scan skips whole files. #}
{% macro after_earliest(time, bound, settings) -%}
    {%- set experiments = settings.has_windows_only and ref('bias_audit', 'int_audit__experiments') -%}
    {%- set earliest = experiments and is_building()
        and run_query('select ' ~ as_text('min(' ~ bound ~ ')') ~ ' from ' ~ experiments)[0][0] -%}
    {{ time ~ ' > ' ~ typed_literal(earliest | string, 'time') if earliest else 'true' }}
{%- endmacro %}

{# Whether a list's time is in the window of `experiment`, if that has one. #}
{% macro is_in_period(time, experiment, settings) -%}
    ({{ experiment }}.period_end is null or ({{ time }} > {{ experiment }}.period_start and {{ time }} <= {{ experiment }}.period_end))
    and {{ after_earliest(time, 'period_start', settings) }}
{%- endmacro %}
