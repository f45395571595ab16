-- Each cell's days, parted before each day into an earlier and a later stretch. See docs/method.md.
{% set cell = 'view_key, group_attribute, user_group, category_key' %}
{% set by_day = 'partition by %s order by day_number' % cell %}
{% set days_in_order = 'partition by days.%s order by days.day_number' % cell.replace(', ', ', days.') %}

with

days as (
    select
        cells.parent_key as view_key,
        cells.group_attribute,
        cells.user_group,
        cells.category_key,
        cells.served_on,
        cast(round((
            {{ engine().seconds_between % ('cast(cells.served_on as timestamp)', "cast('2000-01-01' as timestamp)") }}
        ) / 86400) as integer) as day_number,
        cells.excess_quotient as q,
        cells.sum_b as b,
        cells.sum_e as e,
        cells.sum_bb as bb,
        cells.sum_be as be,
        cells.sum_ee as ee
    from {{ ref('bias_audit', 'int_audit__variant_estimates') }} as cells
    where cells.kind = 'day'
),

moves as (
    select
        days.*,
        -- The edges of a spike say nothing of how ordinary days differ, and would hide a later step.
        case
            when days.served_on in (spikes.first_day, spikes.last_day + 1) then null
            else {{ day_jump('days.q', 'days.e', days_in_order) }}
        end as jump,
        days.q - week_before.q as week_move
    from days
    left join {{ ref('bias_audit', 'int_audit__spikes') }} as spikes
        on {{ same(cell.split(', '), 'days', 'spikes') }} and spikes.is_found
    left join days as week_before
        on {{ same(cell.split(', '), 'days', 'week_before') }} and days.day_number - 7 = week_before.day_number
),

sums as (
    select
        {{ cell }},
        served_on as first_day,
        jump,
        {% for name in ['b', 'e'] %}
            sum({{ name }}) over ({{ by_day }} desc) as {{ name }}_after,
            sum({{ name }}) over ({{ by_day }} rows between unbounded preceding and 1 preceding) as {{ name }}_before,
        {% endfor %}
        {% for name in ['b', 'e', 'bb', 'be', 'ee', 'jump'] %}
            sum({{ name }}) over (partition by {{ cell }}) as all_{{ name }},
        {% endfor %}
        count(jump) over (partition by {{ cell }}) as jump_count,
        count(*) over (partition by {{ cell }}) as day_count,
        least(
            day_number - min(day_number) over (partition by {{ cell }}),
            max(day_number) over (partition by {{ cell }}) - day_number + 1
        ) as shorter_length,
        sum(e * week_move) over ({{ by_day }} range between current row and 6 following)
        / sum(case when week_move is not null then e end) over ({{ by_day }} range between current row and 6 following)
            as week_move
    from moves
),

parted as (
    select
        *,
        b_after / nullif(e_after, 0) - 1 as excess_after,
        b_before / nullif(e_before, 0) - 1 as excess_before,
        1 / nullif(e_after, 0) + 1 / nullif(e_before, 0) as inverse_size,
        {{ day_dispersion(
            '', 'all_jump - coalesce(jump, 0)', 'jump_count - case when jump is null then 0 else 1 end'
        ) }} as dispersion
    from sums
    where all_e > 0
)

select
    {{ cell }},
    first_day,
    day_count,
    excess_before,
    excess_after,
    e_before,
    e_after,
    dispersion * inverse_size as step_variance,
    dispersion / e_after as after_variance,
    -- The best day leaves the least unexplained.
    power(excess_after - excess_before, 2) / inverse_size as explained,
    -- A stretch of under a week may be only a weekend, so it must differ from the same weekdays too.
    shorter_length < 7 and coalesce(week_move / nullif(excess_after - excess_before, 0) < 0.5, false) as is_weekly,
    -- After a spike, some later stretch is clearly back on the earlier side. Three errors allow for trying each.
    coalesce(case
        {% for sign, extreme in {'>': 'min', '<': 'max'}.items() %}
            when excess_after {{ sign }} excess_before
                then (excess_after + excess_before) / 2 {{ sign }} {{ extreme }}(
                    excess_after {{ '+' if sign == '>' else '-' }} 3 * sqrt(dispersion / e_after)
                ) over (partition by {{ cell }} order by first_day desc)
        {% endfor %}
    end, false) as has_ended
from parted
where e_after > 0
