{# How items fall in categories, and for whom. #}

{# A select for int_audit__catalog, over its `items` and their `popularity`. Nobody chose what `is_unranked`. #}
{% macro categories_of_items(name, settings) %}
    {%- set experiment = settings.experiments[name] -%}
    {%- set labels -%}
        (
            select items.item_key, {{ item_label('stated', experiment, settings) }} as label
            from items
            left join {{ ref('bias_audit', 'stg_audit__items') }} as stated
                on items.item_id = stated.item_id and {{ item_label('stated', experiment, settings) }} is not null
        )
    {%- endset -%}
    {%- if experiment.is_by_popularity -%}
        {%- set ranked = '(select distinct * from ' ~ labels ~ ' as labels)' if experiment.taxonomy
            else '(select item_key, item_key as label from items)' -%}
        {%- set counts -%}
            (
                select popularity.experiment_key, ranked.label as item_key, sum(popularity.user_count) as user_count
                from popularity
                inner join experiments on popularity.experiment_key = experiments.experiment_key
                inner join {{ ranked }} as ranked on popularity.item_key = ranked.item_key
                where experiments.experiment = {{ text_literal(name) }} and ranked.label is not null
                group by popularity.experiment_key, ranked.label
            )
        {%- endset -%}
        select
            ranked.item_key,
            case when ranked.label is null then '(unknown)' else coalesce(bands.band, 'tail') end as category,
            ranked.label is not null and bands.band is null as is_unranked
        from {{ ranked }} as ranked
        left join ({{ popularity_bands(counts) }}) as bands on ranked.label = bands.item_key
    {%- elif experiment.own_column -%}
        select labels.item_key, sides.category, false as is_unranked
        from {{ labels }} as labels
        cross join (values ('own'), ('other')) as sides (category)
        where labels.label is not null or sides.category = 'other'
    {%- else -%}
        select item_key, coalesce(label, '(unknown)') as category, false as is_unranked from {{ labels }} as labels
    {%- endif -%}
{% endmacro %}


{# The column of stg_audit__items that an experiment's categories come from. #}
{% macro item_label(items, experiment, settings) -%}
    {{ items }}.label_{{ settings.taxonomies.index(experiment.taxonomy) + 1 if experiment.taxonomy }}
{%- endmacro %}


{# Gives each of `rows` its row of int_audit__audience_items as `marked`, if it has one. They have an item_key, and
   a user_key or a segment_key. #}
{% macro join_marked(rows, key='user_key', experiment=none) -%}
    {%- if key == 'user_key' -%}
        inner join {{ ref('bias_audit', 'int_audit__users') }} as viewers on {{ rows }}.user_key = viewers.user_key
        inner join {{ ref('bias_audit', 'int_audit__audiences') }} as audiences
            on {{ experiment or rows }}.experiment_key = audiences.experiment_key and viewers.profile_key = audiences.profile_key
    {%- else -%}
        inner join {{ ref('bias_audit', 'int_audit__segments') }} as audiences on {{ rows }}.segment_key = audiences.segment_key
    {%- endif %}
    left join {{ ref('bias_audit', 'int_audit__audience_items') }} as marked
        on audiences.audience_key = marked.audience_key and {{ rows }}.item_key = marked.item_key
{%- endmacro %}


{# With is_own(): whether the item of each of `rows` is its user's own. It costs nothing where no experiment asks. #}
{% macro join_own(rows, key='user_key') -%}
    {{ join_marked(rows, key) if audit_settings().has_own }}
{%- endmacro %}

{% macro is_own() -%}
    {{ 'coalesce(marked.is_own, false)' if audit_settings().has_own else 'false' }}
{%- endmacro %}


{# Repeats each of `rows` for each category that its item is in for its user, as `weights`. #}
{% macro join_categories(rows, key='user_key', catalog=none) -%}
    {{ join_own(rows, key) }}
    inner join {{ catalog or ref('bias_audit', 'int_audit__catalog') }} as weights
        on {{ same(['experiment_key', 'item_key'], rows, 'weights') }}
        {{ 'and weights.is_own = ' ~ is_own() if audit_settings().has_own }}
{%- endmacro %}


{# Of an item's `amount` over many users, the part that lies in the category of a row of `weights`. #}
{% macro amount_in_category(rows) -%}
    case when weights.is_own then {{ rows }}.own_amount else {{ rows }}.amount - coalesce({{ rows }}.own_amount, 0) end
{%- endmacro %}


{# Whether the `item`, which has dates, could be shown at some time from `first` to `last`. An end at midnight is a
   date, and lasts through that day. #}
{% macro is_available(item, first, last) -%}
    (
        coalesce({{ item }}.available_from <= {{ last }}, true)
        and coalesce({{ item }}.available_until >= {{ first }} or {{ item }}.available_until = date_trunc('day', {{ first }}), true)
    )
{%- endmacro %}


{# Aggregate: the first and last of some dates. Where any is open, so is that end. #}
{% macro widest_dates(dates) -%}
    case when count({{ dates }}.available_from) = count(*) then min({{ dates }}.available_from) end as available_from,
    case when count({{ dates }}.available_until) = count(*) then max({{ dates }}.available_until) end as available_until
{%- endmacro %}


{% macro has_no_dates() %}
    {{ return(is_empty('stg_audit__items', 'available_from is not null or available_until is not null')) }}
{% endmacro %}


{% macro blocks_nothing() %}
    {{ return(is_empty('int_audit__audience_items', 'not is_own')) }}
{% endmacro %}


{# From this share of the slots in items that may be newer than the history, popularity says nothing. #}
{% macro many_new_items() -%}
    0.2
{%- endmacro %}
