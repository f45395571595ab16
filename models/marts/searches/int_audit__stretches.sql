-- Each cell's days, parted before each day into an earlier and a later stretch. See docs/method.md.
{% set cell = 'view_key, group_attribute, user_group, category_key' %}
{% set by_day = 'partition by %s order by day_number' % cell %}
{% set earlier_weeks %}
    partition by days.{{ cell.replace(', ', ', days.') }}, mod(days.day_number, 7)
    order by days.day_number rows between unbounded preceding and 1 preceding
{% endset %}

with

day_sums as (
    {{ cell_days() }}
),

days as (
    {{ with_jumps('day_sums', cell.split(', ')) }}
),

moves as (
    select
        days.*,
        -- In a short log, the edges of a spike can be most of the jumps.
        case when days.served_on in (spikes.first_day, spikes.last_day + 1) then null else days.usual_jump end
            as own_jump,
        days.excess_quotient - avg(days.excess_quotient) over ({{ earlier_weeks }}) as week_move
    from days
    left join {{ ref('bias_audit', 'int_audit__spikes') }} as spikes
        on {{ same(cell.split(', '), 'days', 'spikes') }} and spikes.is_found
),

sums as (
    select
        {{ cell }},
        served_on as first_day,
        excess_quotient - 1 as first_excess,
        own_jump,
        day_count,
        {% for name in ['b', 'e', 'bb', 'be', 'ee'] %}
            all_{{ name }},
        {% endfor %}
        {% for name in ['b', 'e'] %}
            sum(sum_{{ name }}) over ({{ by_day }} desc) as {{ name }}_after,
            {{ name }}_before,
        {% endfor %}
        sum(own_jump) over (partition by {{ cell }}) as all_jump,
        count(own_jump) over (partition by {{ cell }}) as jump_count,
        least(
            day_number - min(day_number) over (partition by {{ cell }}),
            max(day_number) over (partition by {{ cell }}) - day_number + 1
        ) as shorter_length,
        sum(sum_e * week_move) over ({{ by_day }} range between current row and 6 following)
        / sum(case when week_move is not null then sum_e end)
            over ({{ by_day }} range between current row and 6 following) as week_move
    from moves
),

parted as (
    select
        *,
        b_after / nullif(e_after, 0) - 1 as excess_after,
        b_before / nullif(e_before, 0) - 1 as excess_before,
        1 / nullif(e_after, 0) + 1 / nullif(e_before, 0) as inverse_size,
        {{ day_dispersion('', ['own_jump']) }} as dispersion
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
    -- Where the best day is ruled out, a fair day just before it must not stand in.
    coalesce(abs(first_excess - excess_after) <= abs(first_excess - excess_before), true) as has_begun,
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
