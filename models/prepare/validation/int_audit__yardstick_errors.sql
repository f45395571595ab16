{{ config(post_hook='{{ bias_audit.stop_on_errors(this) }}') }}

-- Targets that no lists could meet, and settings that name what no item or user has.
-- depends_on: {{ ref('bias_audit', 'int_audit__served_errors') }}
{% set settings = audit_settings() %}

with

weights as (select * from {{ ref('bias_audit', 'int_audit__catalog') }}),

categories as (
    select * from weights
    where is_first_item
),

named as (
    {% for key, rows in {'against': target_rows(settings), 'unavailable': unavailable_rows(settings)}.items() %}
        {{ 'union all' if not loop.first }}
        select
            experiment,
            {{ experiment_setting_of('experiment', key) }} as setting,
            category,
            folded_category
        from ({{ rows }}) as stated
    {% endfor %}
),

-- What one slot can add to the categories that have a floor, and must add to those that have a ceiling.
by_item as (
    select
        weights.experiment,
        sum(case when weights.yardstick in ('target', 'at_least') then weights.weight else 0 end) as to_floors,
        sum(case when weights.yardstick in ('target', 'at_most') then weights.weight else 0 end) as to_ceilings
    from weights
    where weights.experiment in (select named.experiment from named)
    group by weights.experiment, weights.item_key, weights.is_own
),

reach as (
    select
        experiment,
        max(to_floors) as most,
        min(to_ceilings) as fewest
    from by_item
    group by experiment
),

sums as (
    select
        categories.experiment,
        sum(case when categories.yardstick in ('target', 'at_least') then categories.target_share end) as floors,
        sum(case when categories.yardstick in ('target', 'at_most') then categories.target_share end) as ceilings,
        max(reach.most) as most,
        max(reach.fewest) as fewest
    from categories
    inner join reach on categories.experiment = reach.experiment
    group by categories.experiment
)

select
    {{ error_columns(1, "named.setting || ' names the category \"'
        || named.category || '\", which none of its items has.'", 'named.category', 'categories.category') }}
from named
inner join categories on named.experiment = categories.experiment
left join categories as known on named.experiment = known.experiment and named.folded_category = lower(known.category)
where known.category is null

union all
select
    {{ error_columns(2, "'The targets in ' || " ~ experiment_setting_of('experiment', 'against') ~ "
        || ' add up to ' || case
        when floors > most + 1e-6
            then " ~ plain_percent('floors') ~ " || ', but no lists can give those categories more than '
                || " ~ plain_percent('most') ~ " || '. Lower some.'
        else " ~ plain_percent('ceilings') ~ " || ', but every item is in one of those categories, so they get at least '
            || " ~ plain_percent('fewest') ~ " || '. Raise some, or leave one out.'
    end") }}
from sums
where floors > most + 1e-6 or ceilings < fewest - 1e-6

-- Or stale dates would switch a quota off. A whole mix is recounted instead.
union all
select
    {{ error_columns(2, experiment_setting_of('categories.experiment', 'against') ~ " || ' has a target for \"'
        || categories.category || '\", but none of its items could be shown to anyone. '
        || 'Correct the dates of items or unavailable, or remove the target.'") }}
from categories
inner join sums on categories.experiment = sums.experiment
where
    categories.yardstick in ('target', 'at_least') and categories.target_share > 0
    and not (categories.yardstick = 'target' and abs(sums.floors - 1) < 1e-6)
    and categories.category_key not in (
        select fixed.category_key from {{ ref('bias_audit', 'int_audit__fixed_shares') }} as fixed
    )

{% for name, experiment in settings.experiments.items() %}
    {% for entry in experiment.unavailable %}
        {% for attribute, values in entry.items() if attribute != 'category' %}
            {% set label = label_columns(settings, [attribute], 'users')[0] %}
            {% for value in labels_in(values) if value != '(unknown)' %}
                union all
                select
                    {{ error_columns(3, text_literal(
                        setting_name(['audit_experiments', name, 'unavailable'])
                        ~ ' names the ' ~ attribute ~ ' "' ~ value ~ '", which no user has.'
                    ), text_literal(value), 'known.label') }}
                from (
                    select
                        {{ label }} as label,
                        bool_or(bool_or({{ is_about_user({attribute: value}, 'users', settings) }})) over () as is_found
                    from {{ ref('bias_audit', 'stg_audit__users') }} as users
                    group by {{ label }}
                ) as known
                where known.is_found is not true
            {% endfor %}
        {% endfor %}
    {% endfor %}

    {% if experiment.own_column %}
        union all
        select
            {{ error_columns(0, text_literal(setting_name(['audit_experiments', name, 'category_by'])
                ~ ' finds no item that is a user\'s own: users have a '
                ~ experiment.own_column ~ ' such as "') ~ " || coalesce(min(nullif(audiences.own_label, '(unknown)')), '')
                || '\", and items such as \"' || coalesce((select lower(min(" ~ item_label('stated', experiment, settings) ~ ')) from '
                ~ ref('bias_audit', 'stg_audit__items') ~ " as stated), '') || '\". Write them alike.'") }}
        from {{ ref('bias_audit', 'int_audit__audiences') }} as audiences
        left join (select distinct audience_key from {{ ref('bias_audit', 'int_audit__audience_items') }}) as marked
            on audiences.audience_key = marked.audience_key
        where audiences.experiment = {{ text_literal(name) }}
        having count(marked.audience_key) = 0
    {% endif %}
{% endfor %}
