{{ config(post_hook='{{ bias_audit.stop_on_errors(this) }}') }}

-- depends_on: {{ ref('bias_audit', 'int_audit__input_errors') }}
{% set settings = audit_settings() %}
{% set lists = input_setting('served_lists') %}
{% set allow_any = set_setting(['audit_inputs', 'served_lists', 'min_match_share'], '0') %}

with

views as (select * from {{ ref('bias_audit', 'int_audit__served_views') }}),

experiments as (select * from {{ ref('bias_audit', 'int_audit__experiments') }}),

items as (select * from {{ ref('bias_audit', 'int_audit__items') }}),

served as (select * from {{ ref('bias_audit', 'int_audit__served') }}),

ids as (
    select
        'user' as kind,
        user_id as id,
        is_served,
        has_interactions as is_known
    from {{ ref('bias_audit', 'int_audit__users') }}
    where {{ settings.needs_history is not none }}
    union all
    select
        'item' as kind,
        item_id as id,
        is_served,
        is_in_catalog or has_interactions as is_known
    from items
    where unmatched_as is null
),

id_matches as (
    select
        kind,
        -- Many new users are no sign of wrong ids, as long as the known users have lists.
        {{ ratio(
            count_if('is_served and is_known'),
            "least(" ~ count_if('is_served') ~ ", " ~ count_if("is_known or kind = 'item'") ~ ")"
        ) }} as match_share,
        {{ count_if('is_known') }} as known_count,
        min(case when is_known then id end) as known_example,
        min(case when not is_known then id end) as unknown_example,
        max(case
            when not is_served then 0
            when {{ matches('id', '[0-9]{1,15}') }} then {{ as_float('id') }}
            else 1e18
        end) as highest_number
    from ids
    group by kind
),

-- Without ranks, only served_at says which rows make one list.
lone_rows as (
    select view_key
    from served
    where given_rank is null and served_at is not null and item_key is not null
    group by view_key
    having 2 * {{ count_if('rank = 1') }} > count(*) and {{ count_if('rank = 1') }} >= 2 * count(distinct user_key)
),

-- An item that fills a list's last slots, again and again.
fillers as (
    select
        repeated.item_key,
        count(*) as repeat_count,
        {{ count_if(
            'later.user_key is null and beyond.user_key is null'
            ~ ' and coalesce(repeated.rank_span = repeated.row_count - 1, repeated.score = 0)'
        ) }} as filled_count
    from served as repeated
    left join served as later
        on
            {{ same(['view_key', 'user_key', 'context_key'], 'repeated', 'later') }}
            and repeated.rank + 1 = later.rank
            and repeated.fold is not distinct from later.fold
            and repeated.served_at is not distinct from later.served_at
    -- Where ranks are given, the repeats leave a gap before the next item.
    left join served as beyond
        on
            {{ same(['view_key', 'user_key', 'context_key'], 'repeated', 'beyond') }}
            and repeated.rank + repeated.row_count = beyond.rank
            and repeated.fold is not distinct from beyond.fold
            and repeated.served_at is not distinct from beyond.served_at
    where repeated.row_count > 1 and repeated.item_key is not null
    group by repeated.item_key
),

configured_names as (
    {% set rows = [] %}
    {% for name in settings.algorithms | list + settings.rerankers | list %}
        {% do rows.append({'algorithm': name, 'base': settings.rerankers.get(name, {}).get('base')}) %}
    {% endfor %}
    {{ literal_rows({'algorithm': 'text', 'base': 'text'}, rows) }}
)

select
    {{ error_columns(1, "'The ' || id_matches.kind || ' ids in " ~ lists ~ " do not match the other inputs: ' || case
            when id_matches.match_share < settings.min_match_share
                then cast(floor(100 * id_matches.match_share) as integer) || '% are known, and '
            else ''
        end || 'the lists have ' || substring(id_matches.unknown_example, 1, 80)
        || ' where the others have ids such as ' || id_matches.known_example || '. '
        || coalesce(
            case
                when id_matches.kind = 'item' then coalesce(" ~ advice_on_zeros(
                    'item', 'is_served and not is_in_catalog and not has_interactions', "select id from ids where is_known and kind = 'item'"
                ) ~ ", " ~ advice_on_item_ids('served_lists', 'id_matches.unknown_example') ~ ")
                else " ~ advice_on_zeros('user', 'not has_interactions', "select id from ids where is_known and kind = 'user'") ~ "
            end,
            case
                when id_matches.highest_number <= id_matches.known_count
                    then 'Export the original ids, not the 0..n-1 numbers inside a model.'
                when id_matches.match_share = 0 then 'Ids are compared as text, so write them the same way in every input.'
                when id_matches.kind = 'item' then 'Give the whole catalogue as " ~ input_setting('items') ~ ".'
                else 'Give the history of the users who have lists.'
            end
        ) || ' If the ids are right, " ~ allow_any ~ ".'") }}
from id_matches
cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
where
    id_matches.match_share < settings.min_match_share
    -- Numbers from 0 to n-1 nearly all match real ids from 1 to n, and all are wrong.
    or (
        settings.min_match_share > 0
        and id_matches.unknown_example = '0'
        and id_matches.highest_number < id_matches.known_count
    )

{% if settings.matches_titles %}
    union all
    select
        {{ error_columns(0, "'Only ' || cast(floor(100 * match_share) as integer) || '% of the titles in '
            || '" ~ lists ~ " fit one item. The lists have \"' || substring(example, 1, 80)
            || '\" where items has titles such as \"' || coalesce((select min(title) from items), '')
            || '\". Give the bare titles, and set " ~ input_setting('served_lists', 'list_separator') ~ " if a value holds '
            || 'several on one line. If the titles are right, " ~ allow_any ~ ".'") }}
    from (
        select
            sum(case when outcome in ('exact', 'typo') then slot_count else 0 end) / sum(slot_count) as match_share,
            max_by(title, slot_count) filter (where outcome not in ('exact', 'typo')) as example
        from ({{ matched_titles() }}) as titles
    ) as shares
    where match_share < {{ settings.inputs.served_lists.min_match_share }}
{% endif %}

{% if 'padding' not in settings.inputs.get('served_lists', {}) %}
    union all
    select
        {{ error_columns(0, "'In " ~ lists ~ ", the item ' || items.item_id || ' is repeated to the end of '
            || fillers.filled_count || ' lists, as padding would be. '
            || " ~ filled_in(set_input_option('served_lists', 'padding', '"…"'), 'items.item_id') ~ "
            || ', or \"\" if users did see it there.'") }}
    from fillers
    inner join items on fillers.item_key = items.item_key
    where
        2 * fillers.filled_count >= fillers.repeat_count
        and (items.item_id = '0' or (
            fillers.filled_count > 1
            and 2 * fillers.filled_count > (select sum(others.filled_count) from fillers as others)
            and 100 * fillers.filled_count > (select count(case when served.rank = 1 then 1 end) from served)
        ))
{% endif %}

{% if 'ranks' not in settings.inputs.get('served_lists', {}) %}
    union all
    select
        {{ error_columns(2, "'" ~ lists ~ " gives ' || views.algorithm
            || ' ranks from ' || views.lowest_rank || ' to ' || views.highest_rank
            || coalesce(' in steps of ' || nullif(views.even_step, 1), '')
            || '. " ~ set_input_option('served_lists', 'ranks', '"order"') ~ " if they only sort each list, '
            || 'or \"places\" if the other slots were not logged.'") }}
    from views
    inner join experiments on views.experiment_key = experiments.experiment_key
    where
        not views.is_order_only and views.highest_rank > experiments.list_length
        and (
            views.lowest_rank > 1 or (views.even_step > 1 and views.rank_count > 2)
            -- Row numbers that run on from one list to the next.
            or (views.commonest_rank_count = 1 and exists (
                select 1 from served
                where served.view_key = views.view_key
                group by served.view_key
                having count(distinct served.user_key) > 1
            ))
        )
{% endif %}

union all
select
    {{ error_columns(2, "'" ~ lists ~ " has ' || unranked_count || ' rows of ' || algorithm
        || ' with neither a rank nor a score. Fill them in, or remove them.'") }}
from views
where unranked_count > 0

union all
select
    {{ error_columns(3, "'" ~ lists ~ " gives ' || algorithm || ' the rank ' || lowest_rank
        || '. Ranks count up from 0 or 1; map any other number as score.'") }}
from views
where lowest_rank < 0 and not is_order_only

union all
select
    {{ error_columns(3, "'" ~ lists ~ " gives ' || algorithm || ' the rank 0 in '
        || rank_zero_count || ' rows and the rank 1 in ' || rank_one_count
        || ', so some lists seem to count from 0 and most from 1. Count them all from 1.'") }}
from views
where lowest_rank = 0 and 2 * rank_zero_count < rank_one_count and not is_order_only

union all
select
    {{ error_columns(4, "'In " ~ lists ~ ", most rows of ' || views.algorithm || ' have a '
        || 'served_at of their own, so they cannot be gathered into lists. Give the rows of one list '
        || 'the same time, or add a rank column. If that is no time of the lists, map served_at to \"\".'") }}
from views
inner join lone_rows on views.view_key = lone_rows.view_key

union all
select
    {{ error_columns(4, "'In " ~ lists ~ ", many items share their rank with another '
        || 'item of the same list, so several lists seem to be mixed. Tell them apart by mapping '
        || 'served_at, algorithm, list_id, experiment or fold under columns, or by adding a column such as the '
        || 'surface to groups.'") }}
from served
having 4 * {{ count_if('shares_its_rank or rank > given_rank') }} > count(*)

union all
select
    {{ error_columns(4, "'" ~ lists ~ " has a list served at ' || experiments.period_end
        || ', which is in the future, and the window of ' || experiments.experiment
        || ' would end there. Correct the time, or set window.as_of.'") }}
from experiments
cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
-- A day's grace covers times that were logged without their zone.
where experiments.as_of is null and experiments.period_end > settings.run_at + interval '1 day'

union all
select
    {{ error_columns(5, "'" ~ lists ~ " names the experiment \"' || views.named_experiment
        || '\", which is not in audit_experiments.'", 'views.named_experiment', 'experiments.experiment') }}
from views
cross join experiments
where views.experiment_key is null

union all
select
    {{ error_columns(6, "'In " ~ lists ~ ", only some rows of ' || algorithm
        || ' have a fold or an experiment. Give all of them one, or none.'") }}
from views
group by algorithm
having
    sum(folded_count) not in (0, sum(row_count))
    or (min(named_experiment) = '' and max(named_experiment) != '')

{% for attribute in list_attributes()[:1] %}
    union all
    select
        {{ error_columns(6, text_literal('groups names "' ~ attribute ~ '", a column of the lists, but lists that have a '
            ~ 'fold can be grouped by their users only. Remove it from groups, or remove the folds.')) }}
    from views
    where folded_count > 0
{% endfor %}

union all
select
    {{ error_columns(7, "'" ~ lists ~ " gives ' || views.algorithm || ' folds from '
        || views.lowest_fold || ' to ' || views.highest_fold || ', but experiment '
        || experiments.experiment || ' has ' || experiments.fold_count || ', counted from 0. '
        || 'Set its split to the one that the model was trained on.'") }}
from views
inner join experiments on views.experiment_key = experiments.experiment_key
where views.lowest_fold < 0 or views.highest_fold >= experiments.fold_count

union all
select
    {{ error_columns(8, "views.algorithm || ' names both served lists and an entry of '
        || '" ~ setting_name(['audit_algorithms']) ~ ". Rename the entry, and give it a type.'") }}
from views
inner join configured_names on views.algorithm = configured_names.algorithm

union all
select
    {{ error_columns(9, "'" ~ setting_name(['audit_algorithms']) ~ ".' || configured_names.algorithm || '.base is \"'
        || configured_names.base || '\", which is neither trained nor served.'",
        'configured_names.base', 'views.algorithm') }}
from configured_names
cross join views
where configured_names.base not in (
    select served.algorithm from views as served
    union all
    select trained.algorithm from configured_names as trained
)
