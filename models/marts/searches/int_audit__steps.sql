-- The day on which each cell most plainly stepped, with a p-value that allows for trying every day. The days' sums
-- choose the day, and the users' own rows then test it, since one user's lists on many days are one witness.
{% set keys = ['view_key', 'group_attribute', 'user_group', 'category_key'] %}
{% set cell = keys | join(', ') %}

with

settings as (select * from {{ ref('bias_audit', 'stg_audit__settings') }}),

stretches as (select * from {{ ref('bias_audit', 'int_audit__stretches') }}),

days as (
    select * from {{ ref('bias_audit', 'int_audit__variants') }}
    where kind = 'day'
),

-- A spike looks like a step on any day before its end, and like a step back to fair on any day after it.
scored as (
    select
        stretches.*,
        abs(stretches.excess_after - stretches.excess_before) / sqrt(stretches.step_variance) as z
    from stretches
    left join {{ ref('bias_audit', 'int_audit__spikes') }} as spikes
        on
            {{ same(keys, 'stretches', 'spikes') }} and spikes.is_back
            and (stretches.first_day <= spikes.last_day or {{ is_fair('stretches.excess_after', 'spikes') }})
    where
        stretches.e_before > 0 and stretches.has_begun and not stretches.has_ended and not stretches.is_weekly
        and spikes.view_key is null
),

plain as (
    select
        screened.*,
        {% for name in ['first_day', 'excess_after'] %}
            first_value(screened.{{ name }}) over (
                partition by screened.{{ keys | join(', screened.') }}
                order by screened.explained desc, screened.first_day asc
            ) as best_{{ name }},
        {% endfor %}
        settings.tolerance
    from ({{ with_normal_p_values('scored') }}) as screened
    inner join {{ ref('bias_audit', 'int_audit__estimates') }} as pooled
        on {{ same(keys, 'screened', 'pooled') }} and pooled.basis = 'group'
    cross join settings
    where
        screened.p_value * (screened.day_count - 1) < 0.05
        and abs(screened.excess_after - screened.excess_before) > settings.tolerance
        -- Every user witnesses a step from a fixed share, so one that is too small to count is not tested.
        and (
            pooled.yardstick = 'history' or abs(screened.excess_after - screened.excess_before)
            * pooled.expected_preference_ratio >= {{ least_change('pooled', 'settings') }}
        )
),

-- A later step comes first if it takes the cell clearly further out than the plainest step left it.
chosen as (
    select * from (
        select
            *,
            row_number() over (
                partition by {{ cell }}
                order by
                    first_day > best_first_day and abs(excess_after) - 1.9599640 * sqrt(after_variance)
                    > tolerance + greatest(sign(excess_after) * best_excess_after, 0) desc,
                    explained desc, first_day asc
            ) as place
        from plain
    ) as placed
    where place = 1
),

-- A fixed share is also owed on the days when a user was shown none, so its e has rows of its own.
counts as (
    select
        view_key,
        cut_key,
        user_key,
        segment_key,
        category_key,
        b,
        case when n is null then 0 else e end as e,
        case when n is not null then m end as m
    from {{ ref('bias_audit', 'int_audit__variant_counts') }}
    where category_key in (select chosen.category_key from chosen)

    union all
    select
        users.view_key,
        users.cut_key,
        users.user_key,
        users.segment_key,
        fixed.category_key,
        0 as b,
        fixed.share * users.m as e,
        users.m
    from {{ ref('bias_audit', 'int_audit__variant_users') }} as users
    inner join {{ ref('bias_audit', 'int_audit__fixed_shares') }} as fixed on users.audience_key = fixed.audience_key
    where
        fixed.category_key in (select chosen.category_key from chosen)
        and users.view_key in (select days.view_key from days)
),

-- q z on each side, where q z = (b - q e) / sum(e), as in int_audit__comparisons.
users as (
    select
        {% for side, sign in {'before': '<', 'after': '>='}.items() %}
            {% set is_on_side = 'views.served_on %s chosen.first_day' % sign %}
            sum(case
                when {{ is_on_side }} then (counts.b - (1 + chosen.excess_{{ side }}) * counts.e) / chosen.e_{{ side }}
                else 0
            end) as z_{{ side }},
            sum(case when {{ is_on_side }} then counts.m end) as m_{{ side }},
        {% endfor %}
        chosen.{{ keys | join(', chosen.') }}
    from counts
    inner join days as views on counts.view_key = views.view_key
    {{ join_groups('counts') }}
    inner join chosen
        on
            views.parent_key = chosen.view_key and counts.category_key = chosen.category_key
            and {{ same(['group_attribute', 'user_group'], 'user_groups', 'chosen') }}
    group by chosen.{{ keys | join(', chosen.') }}, counts.user_key
),

squares as (
    select
        {{ cell }},
        sum(power(z_after - z_before, 2)) as step_squares,
        sum(z_after * z_after) as after_squares,
        least(count(m_before), count(m_after)) as fewest_users,
        greatest(floor(least({{ effective_size('m_before') }}, {{ effective_size('m_after') }}) + 0.5), 2)
            as effective_count
    from users
    group by {{ cell }}
),

errors as (
    select
        {% set least = least_variance('squares.effective_count') %}
        chosen.{{ keys | join(', chosen.') }},
        chosen.first_day,
        chosen.day_count,
        chosen.excess_before,
        chosen.excess_after,
        chosen.e_after / (chosen.e_before + chosen.e_after) as period_share,
        squares.effective_count - 1 as degrees_of_freedom,
        abs(chosen.excess_after - chosen.excess_before)
        / sqrt(greatest(squares.step_squares, chosen.step_variance, {{ least }})) as t_statistic,
        {{ t_quantile('squares.effective_count - 1') }}
        * sqrt(greatest(squares.after_squares, chosen.after_variance, {{ least }})) as margin
    from chosen
    inner join squares on {{ same(keys, 'chosen', 'squares') }}
    cross join settings
    where squares.fewest_users >= settings.min_group_size
),

tested as (
    {{ with_t_p_values('errors') }}
),

-- The baseline's own stretch from that day, or from its next.
baselines as (
    select
        errors.{{ keys | join(', errors.') }},
        stretches.excess_after,
        1.9599640 * sqrt(stretches.after_variance) as margin,
        row_number() over (partition by errors.{{ keys | join(', errors.') }} order by stretches.first_day) as place
    from errors
    inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms on errors.view_key = algorithms.view_key
    inner join stretches
        on
            algorithms.baseline_view_key = stretches.view_key and {{ same(keys[1:], 'errors', 'stretches') }}
            and errors.first_day <= stretches.first_day
),

-- Every cell that was searched has a row, so that each counts against the allowance for false alarms.
steps as (
    select
        algorithms.view_key,
        algorithms.experiment,
        algorithms.algorithm,
        pooled.group_attribute,
        pooled.user_group,
        pooled.category,
        pooled.category_key,
        pooled.yardstick,
        pooled.fair_low,
        pooled.fair_high,
        pooled.category_user_count,
        pooled.expected_preference_ratio,
        (1 + tested.excess_after) * pooled.expected_preference_ratio as output_preference_ratio,
        tested.first_day,
        tested.period_share,
        tested.excess_before,
        tested.excess_after as excess_disparity,
        tested.excess_after - tested.margin as excess_ci_low,
        tested.excess_after + tested.margin as excess_ci_high,
        least(coalesce(tested.p_value * (tested.day_count - 1), 1), 1) as p_value,
        abs(tested.excess_after - tested.excess_before) * pooled.expected_preference_ratio
        >= {{ least_change('pooled', 'settings') }} as is_large,
        case when {{ is_finding('pooled', 'settings') }} then pooled.excess_disparity else 0 end as known_excess,
        coalesce(baselines.excess_after, whole_baseline.excess_disparity) as baseline_excess_disparity,
        coalesce(baselines.excess_after - baselines.margin, whole_baseline.excess_ci_low) as baseline_excess_ci_low,
        coalesce(baselines.excess_after + baselines.margin, whole_baseline.excess_ci_high) as baseline_excess_ci_high
    from {{ ref('bias_audit', 'int_audit__cells') }} as pooled
    inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms on pooled.view_key = algorithms.view_key
    cross join settings
    left join tested on {{ same(keys, 'pooled', 'tested') }}
    left join baselines on {{ same(keys, 'pooled', 'baselines') }} and baselines.place = 1
    left join {{ ref('bias_audit', 'int_audit__estimates') }} as whole_baseline
        on
            algorithms.baseline_view_key = whole_baseline.view_key
            and {{ same(['basis'] + keys[1:], 'pooled', 'whole_baseline') }}
    where
        pooled.category_user_count >= settings.min_group_size
        and pooled.view_key in (select stretches.view_key from stretches)
)

-- The later stretch would be a finding, and the whole window shows none, or one that is smaller by the tolerance.
select
    steps.*,
    {{ is_finding('steps', 'settings') }}
    and sign(steps.excess_disparity) * (steps.excess_disparity - steps.known_excess)
    > case when steps.known_excess = 0 then 0 else settings.tolerance end as is_diluted
from steps
cross join settings
