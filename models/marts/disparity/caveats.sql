{% set percent = "cast(floor(100 * caveats.measured + 0.500001) as bigint) || '%'" %}
{% set first_told = 'hides_a_change desc, hides_a_finding desc, floor(1e6 * sum_e * abs(shift) + 0.5) desc, '
    ~ bytewise('reading || group_attribute || user_group || category') ~ ' asc' %}
{% set whole = ", with the rest of audit_experiments, which replaces that of the preset"
    if audit_settings().preset and not var('audit_experiments', none) else '' %}
{% set text_value = "'\"' || cells.setting_value || '\"'" %}
{# Written as an escape, a quote within a kind cannot end a shell's quoting. #}
{% set keep = filled_in(set_setting(['audit_inputs', 'interactions', 'keep'], '{…]}'),
    "replace('\"' || mixed.column_name || '\": [' || mixed.other_kinds, " ~ text_literal("'") ~ ', ' ~ text_literal('\\u0027') ~ ')'
) %}
{% set quoted = "'\"' || replace(replace(spelling, " ~ text_literal('\\') ~ ', ' ~ text_literal('\\\\') ~ "), '\"', "
    ~ text_literal('\\"') ~ ") || '\"'" %}
{% set if_old = ' If they are not new, give items an available_from.' if has_no_dates() else '' %}

with

algorithms as (select * from {{ ref('bias_audit', 'int_audit__algorithms') }}),

stock as (select * from {{ ref('bias_audit', 'int_audit__stock_caveats') }}),

caveats as (
    select
        view_key,
        caveat,
        case when caveat = 'small_category' then min(measured) else max(measured) end as measured,
        bool_or(can_hide or can_hide_a_change) as can_hide,
        count(*) as cell_count,
        min({{ bytewise('group_attribute') }}) as subject
    from {{ ref('bias_audit', 'int_audit__cell_caveats') }}
    group by view_key, caveat

    -- This one bears only on causes.
    union all
    select
        view_key,
        caveat,
        measured,
        can_hide,
        0 as cell_count,
        null as subject
    from stock
    where not can_hide

    {% if audit_settings().has_comparisons %}
        union all
        select
            arms.view_key,
            arms.caveat,
            max(arms.measured) as measured,
            true as can_hide,
            count(*) as cell_count,
            max(arms.subject) as subject
        from (
            select
                *,
                first_value(trait) over (partition by view_key, caveat order by measured desc, trait asc) as subject,
                row_number() over (partition by view_key, caveat, group_attribute, user_group order by measured desc)
                    as place
            from {{ ref('bias_audit', 'int_audit__arm_caveats') }}
        ) as arms
        inner join {{ ref('bias_audit', 'int_audit__comparisons') }} as comparisons on {{ same_group('arms', 'comparisons') }}
        where arms.place = 1
        group by arms.view_key, arms.caveat
    {% endif %}
),

-- A reading is told by the cell that it moves most, and by what it hides before what it puts in doubt.
read_cells as (
    select
        *,
        row_number() over (partition by view_key order by {{ first_told }}) as place,
        row_number() over (partition by view_key, reading order by {{ first_told }}) as place_in_reading
    from {{ ref('bias_audit', 'int_audit__read_cells') }}
    where raises_caveat
),

other_readings as (
    select
        view_key,
        {{ joined_names("reading || ' (' || setting || ')'") }} as names
    from read_cells
    where place > 1 and place_in_reading = 1 and not (hides_a_finding or hides_a_change)
    group by view_key
),

-- An algorithm gets one caveat from its readings, which names any others, and one for each that blocks a pass.
readings as (
    select
        cells.view_key,
        cells.reading,
        {{ both_excesses('cells') }} as figures,
        case cells.reading
            when 'low_ratings' then {{ experiment_setting_of('cells.experiment', 'min_rating', 'cells.setting_value') }}
            when 'recent_history' then {{ experiment_setting_of('cells.experiment', 'history_after', text_value) }}
            when 'repeated_choices' then {{ experiment_setting_of('cells.experiment', 'history_weight', text_value) }}
            when 'split_labels' then {{ experiment_setting_of('cells.experiment', 'overlap', text_value) }}
            when 'top_slots' then {{ experiment_setting_of('cells.experiment', 'position_weight', text_value) }}
        end || '{{ whole }}.' || coalesce(
            ' The table second_readings also has findings that hang on ' || other_readings.names || '.', ''
        ) as advice
    from read_cells as cells
    left join other_readings on cells.view_key = other_readings.view_key and cells.place = 1
    where cells.place = 1 or (cells.place_in_reading = 1 and (cells.hides_a_finding or cells.hides_a_change))
),

followed as (
    select
        followed.view_key,
        followed.earlier_user_count,
        followed.split_method,
        settings.min_group_size,
        case when followed.sampled_count < followed.user_count then 'about ' else '' end || {{ with_commas(
            'floor(0.5 + followed.user_count * %s)' % ratio('followed.earlier_user_count', 'followed.sampled_count')
        ) }} || ' of the ' || {{ with_commas('followed.user_count') }} as who_is_left
    from {{ ref('bias_audit', 'int_audit__followed_lists') }} as followed
    cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
),

swayed as (
    select
        cells.*,
        row_number() over (
            partition by cells.view_key
            order by
                cells.can_hide desc, floor(1e6 * cells.measured + 0.5) desc,
                {{ bytewise('cells.group_attribute || cells.user_group || cells.category') }} asc
        ) as place
    from {{ ref('bias_audit', 'int_audit__swayed_cells') }} as cells
),

turned as (
    select
        cells.view_key,
        cells.caveat,
        cells.experiment_key,
        cells.place,
        {{ as_text('null') if is_empty('int_audit__turned_cells') else both_excesses('cells') }} as figures
    from {{ ref('bias_audit', 'int_audit__turned_cells') }} as cells
    where cells.is_told
),

mixed as (
    select
        experiment_key,
        place,
        column_name,
        is_told_of_bands,
        {{ joined_names('case when is_left_out then quoted_kind end') }} as doubtful_kinds,
        {{ joined_names('case when not is_left_out then quoted_kind end') }} as other_kinds
    from (
        select
            *,
            {{ quoted }} as quoted_kind
        from {{ ref('bias_audit', 'int_audit__doubtful_kinds') }}
    ) as kinds
    group by experiment_key, place, column_name, is_told_of_bands
),

ceilings as (
    select
        cells.*,
        row_number() over (
            partition by cells.view_key
            order by
                cells.can_hide desc, cells.hidden_count + cells.unknown_count desc, cells.cut_count desc,
                {{ bytewise('cells.category') }} asc
        ) as place
    from {{ ref('bias_audit', 'int_audit__ceilings') }} as cells
),

smallest as (
    select
        view_key,
        category,
        row_number() over (partition by view_key order by category_item_count, {{ bytewise('category') }}) as place
    from {{ ref('bias_audit', 'int_audit__small_categories') }}
),

seasons as (
    select
        view_key,
        category,
        row_number() over (partition by view_key order by measured desc, {{ bytewise('category') }}) as place
    from stock
    where category is not null
),

samples as (
    {% for kind, is_known in {'item': 'is_in_catalog', 'user': 'is_described'}.items() %}
        {{ 'union all' if not loop.first }}
        select
            'unknown_{{ kind }}s' as caveat,
            '{{ kind }}s' as input_name,
            min(case when not {{ is_known }} then {{ bytewise(kind ~ '_id') }} end) as unknown_id,
            (
                select min({{ bytewise('stated.' ~ kind ~ '_id') }})
                from {{ ref('bias_audit', 'stg_audit__' ~ kind ~ 's') }} as stated
            ) as known_id
        from {{ ref('bias_audit', 'int_audit__' ~ kind ~ 's') }}
    {% endfor %}
)

select
    algorithms.experiment,
    algorithms.algorithm,
    caveats.caveat,
    caveats.measured,
    case coalesce(nullif(turned.caveat, 'mixed_events') || ', turned', caveats.caveat)
        when 'history_follows_lists, turned'
            then
                {{ percent }} || ' of the slots hold an item of the history of their user, and no times say which came '
                || 'first. ' || turned.figures || ' without those choices, which would be a finding. If '
                || 'they came from the lists, end the history before the lists, or give both their times.'
        when 'history_follows_lists'
            then
                {{ percent }} || ' of the history is choices from the audited lists, so the lists are partly '
                || 'compared with themselves. ' || case
                    when followed.earlier_user_count < followed.min_group_size
                        then 'Give a history that starts before the lists, since ending this one at them leaves '
                    when followed.split_method = 'given'
                        then 'Mark every choice from the first list on with is_test. That leaves '
                    else
                        'Use a window, or ' || {{ experiment_setting_of(
                            'algorithms.experiment', 'history', text_literal('"before_lists"')
                        ) }} || '. That leaves '
                end || followed.who_is_left || ' users.'
        when 'users_without_history'
            then
                {{ percent }} || ' of the slots went to users with no history. ' || readings.figures
                || ' once those count, each against the average of their group. Look at what they are shown, or give a '
                || 'longer history.'
        when 'left_out_slots'
            then
                {{ marked('ceilings.category') }} || case
                    when ceilings.can_hide
                        then
                            ' is not shown to keep under its ceiling. Of the slots that were left out, '
                            || {{ with_commas('ceilings.hidden_count') }} || ' hold it, and '
                            || {{ with_commas('ceilings.unknown_count') }} || ' hold unknown items, which may. '
                            || 'Complete the items, and count every slot: a position weight of 0, a min_interactions '
                            || 'over 1 and an overlap of exclude each leave some out.'
                    else
                        ' is in ' || {{ with_commas('ceilings.cut_count') }} || ' slots past list_length, which is '
                        || 'over its ceiling there. If users can see those, raise list_length.'
                end
        when 'ties_at_the_cut'
            then
                {{ percent }} || ' of the full lists are cut among tied items, which were drawn by lot. '
                || 'Log the ranks that users saw.'
        when 'reversed_scores'
            then
                'The items with the lowest scores follow the tastes of users better than the audited ones, which '
                || 'have the highest. If score is a distance, negate it. Or log the ranks that users saw.'
        when 'heavy_users'
            then
                'Users with many lists decide a verdict: ' || {{ both_excesses('swayed') }}
                || ' with each user counted once. Remove bots and test accounts, or '
                || {{ experiment_setting_of('algorithms.experiment', 'user_weight', text_literal('"equal"')) }} || '.'
        when 'small_category'
            then
                'The category ' || {{ marked('smallest.category') }} || ' has too few items ('
                || cast(caveats.measured as bigint)
                || '), or too few that its fans have not had, to fill the share that they chose. So the catalogue '
                || 'sets the limit, and other categories gain. Merge or exclude it, or use a shorter list_length.'
        when 'unknown_items'
            then
                {{ percent }} || ' of the choices or slots have no category, and some of their ids match no item. '
                || 'One such id is "' || samples.unknown_id || '", where items has ids such as "' || samples.known_id
                || '". Complete the items, or write the ids alike.'
        when 'mixed_events'
            then
                {{ isolated('mixed.column_name') }} || ' is ' || substring(mixed.doubtful_kinds, 1, 300) || ' in '
                || case when caveats.measured < 0.01 then 'under 1%' else {{ percent }} end
                || ' of the rows of the history, and each counts as a choice. '
                || coalesce(turned.figures || ' without them. ', '') || case
                    when length(mixed.other_kinds) <= 300
                        then
                            'Name the kinds that are choices, even if all are. To leave these out, '
                            || {{ keep }} || '.'
                    else 'List the kinds that are choices in {{ input_setting('interactions', 'keep') }}.'
                end
        when 'unmatched_titles, turned'
            then
                turned.figures || ' without the titles that were matched as typos. The table '
                || 'title_matches lists them: add those that are other works to items, and correct the rest.'
        when 'unmatched_titles'
            then
                'Titles that fit no item, or several, fill up to ' || {{ percent }} || ' of the slots of a group. They '
                || 'are left out, and could turn a verdict. The table title_matches lists them: add the real ones to '
                || 'items, and have the lists give years or choose from the catalogue.'
        when 'unknown_users'
            then
                {{ percent }} || ' of the audited users match no row of users, and are grouped as (unknown). '
                || 'Complete the users, or write the ids alike.'
        when 'new_items'
            then
                {{ percent }} || ' of the slots hold items that ' || case
                    when caveats.can_hide
                        then
                            'are new, or may be, and had no choices to be ranked by. They all count as tail, so the '
                            || 'bands say nothing of bias. Set category_by to a column of items.'
                            || '{{ if_old }}'
                    else
                        'came after the history ended, so nobody could have chosen them yet. Their popularity is not '
                        || 'known, and is not given as a cause. The verdicts hold if tastes carry over to new items. '
                        || 'To be sure of that, audit again with a later history.'
                end
        when 'unavailable_shown'
            then
                {{ percent }} || ' of the slots of users who could not be shown some item showed such an item anyway. '
                || 'They still count. Correct unavailable and the dates of items, or stop showing them.'
        when 'partly_available'
            then
                'The category ' || {{ marked('seasons.category') }} || ' had no available item when ' || {{ percent }}
                || ' of the slots were served, but is expected in them all. Audit the days with it and those without '
                || 'it apart, with a window, or exclude it.'
        when 'arms_served_apart'
            then
                {{ percent }} || ' of the slots were served on other days than those of the baseline, so a change over '
                || 'time would pass for a difference. Keep the days on which both arms were logged.'
        when 'arms_unlike'
            then
                'Its users differ from those of the baseline in ' || caveats.subject || ', by up to ' || {{ percent }}
                || ', so the same system could look better or worse. Give users to the arms at random, or give both '
                || 'arms the same users.'
        when 'groups_from_history'
            then
                'The groups of ' || {{ isolated('caveats.subject') }}
                || ' seem to be made from the history that the lists are set '
                || 'against. Chance put some users in them, so even fair lists seem to dampen what marks a group. '
                || 'Make the groups from other data, such as an earlier period.'
        when 'low_ratings'
            then readings.figures || ' without low ratings. If a low rating is no sign of taste, ' || readings.advice
        when 'recent_history'
            then
                readings.figures || ' if only the latest tenth of the history counts as taste. If tastes or the '
                || 'catalogue have changed, keep the lists of users who chose anything in that time, and '
                || readings.advice
        when 'repeated_choices'
            then
                readings.figures || ' with an item counted each time that it was chosen. If people choose what they '
                || 'like again, ' || readings.advice
        when 'split_labels'
            then
                readings.figures || ' with each item split over its categories. If having more labels should not '
                || 'count, ' || readings.advice
        when 'top_slots'
            then
                readings.figures || ' with the top slots weighted. If users see the top of a list most, '
                || readings.advice
    end as message,
    caveats.can_hide,
    cast(caveats.cell_count as bigint) as cell_count,
    'not in ' || samples.input_name || ': ' || samples.unknown_id || '; in ' || samples.input_name || ': '
    || samples.known_id as examples
from caveats
inner join algorithms on caveats.view_key = algorithms.view_key
left join readings on caveats.view_key = readings.view_key and caveats.caveat = readings.reading
left join followed on caveats.view_key = followed.view_key
left join swayed on caveats.view_key = swayed.view_key and swayed.place = 1
left join ceilings on caveats.view_key = ceilings.view_key and ceilings.place = 1
left join smallest on caveats.view_key = smallest.view_key and smallest.place = 1
left join seasons on caveats.view_key = seasons.view_key and seasons.place = 1
left join samples on caveats.caveat = samples.caveat
left join turned on {{ same(['view_key', 'caveat'], 'caveats', 'turned') }}
left join mixed
    on
        algorithms.experiment_key = mixed.experiment_key and caveats.caveat = 'mixed_events'
        and coalesce(turned.place = mixed.place, mixed.is_told_of_bands)
where readings.reading is not null or caveats.caveat not in (select read_cells.reading from read_cells)
