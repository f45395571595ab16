-- The lists of the sampled users, with the log's searched columns.
{% set settings, others = audit_settings(), searched_columns('served_lists') %}

with

sampled as (select * from {{ ref('bias_audit', 'int_audit__sampled_users') }}),

lists as (
    {{ all_lists() }}
),

users as (
    select * from {{ ref('bias_audit', 'int_audit__users') }}
    where user_key in (select sampled.user_key from sampled)
),

logged as (
    select
        views.view_key,
        {% for column in others %}
            min({{ bytewise('served.' ~ column) }}) as {{ column }},
        {% endfor %}
        {{ 'bool_and(served.is_typo)' if settings.matches_titles else 'false' }} as is_typo,
        users.user_key,
        served.served_at,
        contexts.context_key,
        items.item_key
    from {{ ref('bias_audit', 'stg_audit__served_lists') }} as served
    {{ join_views_and_contexts('served', ref('bias_audit', 'int_audit__served_views'), settings) }}
    inner join users on served.user_ref = users.served_ref
    inner join {{ ref('bias_audit', 'int_audit__items') }} as items on served.item_ref = items.served_ref
    where
        {{ 'true' if others or settings.matches_titles else 'false' }} and served.fold is null
        and {{ after_earliest('served.served_at', 'period_start', settings) }}
    group by views.view_key, users.user_key, served.served_at, contexts.context_key, items.item_key
)

select
    lists.*,
    {% for column in others %}
        logged.{{ column }},
    {% endfor %}
    logged.view_key is not null as is_logged,
    coalesce(logged.is_typo, false) as is_typo,
    lists.rank <= experiments.list_length as is_shown,
    experiments.list_length,
    sampled.is_among_first,
    sampled.is_among_few,
    sampled.search_key
from lists
inner join sampled on {{ same(['experiment_key', 'user_key'], 'lists', 'sampled') }}
inner join {{ ref('bias_audit', 'int_audit__experiments') }} as experiments
    on lists.experiment_key = experiments.experiment_key
inner join {{ ref('bias_audit', 'int_audit__views') }} as views on lists.view_key = views.view_key
left join logged
    on
        {{ same(['view_key', 'user_key', 'context_key', 'item_key'], 'lists', 'logged') }}
        and lists.served_at is not distinct from logged.served_at
where lists.item_key is not null and views.kind in ('served', 'trained')
