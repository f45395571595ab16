-- Whether a group's own effect is real, and whether it is the group's own. See docs/method.md.
{% set cell = ['view_key', 'group_attribute', 'user_group', 'category_key'] %}
{% set fewest = 'least(coalesce(parts.category_user_count, 0), '
    ~ 'coalesce(floor(rest.category_user_count * everyone_sampled.sample_share), 0))' %}

with

estimates as (select * from {{ ref('bias_audit', 'int_audit__estimates') }}),

all_groups as (select * from {{ ref('bias_audit', 'int_audit__groups') }}),

sampled_groups as (select * from {{ ref('bias_audit', 'int_audit__sampled_groups') }}),

-- A few sampled users say nothing of a larger cell.
parts as (
    select parts.*
    from {{ ref('bias_audit', 'int_audit__cause_parts') }} as parts
    inner join estimates as cells on {{ same(cell, 'parts', 'cells') }} and cells.basis = 'group'
    cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
    where parts.category_user_count >= least(cells.category_user_count, settings.min_group_size)
),

rests as (
    select
        own.{{ cell | join(', own.') }},
        rest.category_user_count,
        {{ unseen_variance('own', 'rest') }} as unseen_variance
    from estimates as own
    inner join estimates as rest on {{ same(cell, 'own', 'rest') }}
    where own.basis = 'group' and rest.basis = 'rest'

    union all
    select
        {{ cell | join(', ') }},
        category_user_count,
        unseen_variance
    from {{ ref('bias_audit', 'int_audit__cut_gaps') }}
),

scored as (
    select
        cells.{{ cell | join(', cells.') }},
        algorithms.experiment,
        algorithms.algorithm,
        cells.category,
        cells.user_count,
        cells.category_user_count,
        cells.output_preference_ratio - cells.expected_preference_ratio as share_change,
        coalesce(sampled.sample_share, 0) as sample_share,
        everyones_parts.everyone_part,
        parts.taste_mix_part,
        parts.group_part,
        {% set unseen = 'coalesce(rest.unseen_variance, 0) * power(cells.expected_preference_ratio, 2)' %}
        sqrt(power(parts.group_error, 2) + {{ unseen }} * coalesce(power(parts.overlap, 2), 0)) as group_error,
        parts.own_effect,
        sqrt(power(parts.own_error, 2) + {{ unseen }}) as own_error,
        parts.overlap,
        {{ t_quantile('greatest(%s - 1, 1)' % fewest) }} as t_quantile,
        -- The leak has a direction, and excuses nothing in the other.
        case when parts.leak * parts.own_effect > 1e-18 then abs(parts.leak) else 0 end as noise_allowance,
        {{ fewest }} >= settings.min_group_size as is_comparable,
        greatest(settings.min_share_change, settings.tolerance * cells.expected_preference_ratio) as least_part,
        -- Re-ranking everyone alike divides each group's R / E by about everyone's. It must harm at both ends.
        coalesce(
            cells.category_user_count >= settings.min_group_size and everyone.excess_quotient > 0
            and abs(cells.output_preference_ratio * (1 / nullif(everyone.excess_quotient, 0) - 1))
            >= {{ least_move('settings') }}
            {% for end in ['cells.excess_ci_low', 'cells.excess_ci_high'] %}
                and abs((1 + {{ end }}) / nullif(everyone.excess_quotient, 0) - 1) > abs({{ end }}) + settings.tolerance
            {% endfor %},
            false
        ) as is_harmed
    from estimates as cells
    inner join {{ ref('bias_audit', 'int_audit__algorithms') }} as algorithms on cells.view_key = algorithms.view_key
    inner join estimates as everyone
        on {{ same(['view_key', 'category_key'], 'cells', 'everyone') }} and everyone.group_attribute = 'all'
    left join rests as rest on {{ same(cell, 'cells', 'rest') }}
    left join parts on {{ same(cell, 'cells', 'parts') }}
    left join parts as everyones_parts on {{ same(cell, 'everyone', 'everyones_parts') }}
    left join sampled_groups as sampled on {{ same_group('cells', 'sampled') }}
    left join sampled_groups as everyone_sampled on {{ same_group('everyone', 'everyone_sampled') }}
    cross join {{ ref('bias_audit', 'stg_audit__settings') }} as settings
    where cells.basis = 'group' and cells.yardstick = 'history'
),

normal_scores as (
    select
        *,
        case
            when is_comparable and own_effect is not null
                then 1.9599640 * greatest(abs(own_effect) - noise_allowance, 0) / greatest(t_quantile * own_error, 1e-9)
        end as z
    from scored
),

tested as (
    {{ with_normal_p_values('normal_scores') }}
),

judged as (
    select
        *,
        coalesce(is_beyond_chance and abs(own_effect) - noise_allowance >= least_part, false) as has_own_effect
    from ({{ with_q_values('tested') }}) as adjusted
),

-- How much each attribute's groups differ at equal taste, beyond chance.
attributes as (
    select
        view_key,
        group_attribute,
        category_key,
        count(*) as group_count,
        sum(m * (group_part * group_part - group_error * group_error)) as strength
    from parts
    where group_attribute != 'all'
    group by view_key, group_attribute, category_key
),

-- The slots that a group shares with each group of another attribute, unless that is an intersection with its own.
-- Of two groups of lists, only one cut's slots are known.
mixes as (
    select
        {{ group_of('segments') }},
        others.group_attribute as other_attribute,
        others.user_group as other_group,
        sum(segments.m) as m
    from (
        select
            users.view_key,
            users.cut_key,
            users.segment_key,
            sum(users.m) as m
        from {{ ref('bias_audit', 'int_audit__view_users') }} as users
        {{ join_sampled('users') }}
        group by users.view_key, users.cut_key, users.segment_key
    ) as segments
    inner join all_groups as user_groups on segments.segment_key = user_groups.segment_key
    inner join all_groups as others on segments.segment_key = others.segment_key
    where
        segments.cut_key = case when user_groups.is_cut then user_groups.cut_key else others.cut_key end
        and (not others.is_cut or segments.cut_key = others.cut_key)
        and 'all' not in (user_groups.group_attribute, others.group_attribute)
        and position('+' || user_groups.group_attribute || '+' in '+' || others.group_attribute || '+') = 0
    group by {{ group_of('segments') }}, others.group_attribute, others.user_group
),

-- The group_part that a group would have from its mix of the other attribute alone.
predictions as (
    select
        own.{{ cell | join(', own.') }},
        mixes.other_attribute,
        sum(mixes.m * other.group_part) / sum(mixes.m) as group_part
    from judged as own
    inner join mixes on {{ same_group('own', 'mixes') }}
    inner join parts as other
        on
            {{ same(['view_key', 'category_key'], 'own', 'other') }}
            and mixes.other_attribute = other.group_attribute and mixes.other_group = other.user_group
    where own.has_own_effect
    group by own.{{ cell | join(', own.') }}, mixes.other_attribute
),

-- Of two attributes that go together, the stronger explains the weaker, and of two as strong, the simpler does.
explanations as (
    select
        own.{{ cell | join(', own.') }},
        predictions.other_attribute,
        row_number() over (
            partition by own.{{ cell | join(', own.') }}
            order by other.group_count, {{ bytewise('predictions.other_attribute') }}
        ) as place
    from judged as own
    inner join predictions on {{ same(cell, 'own', 'predictions') }}
    inner join attributes as named on {{ same(['view_key', 'group_attribute', 'category_key'], 'own', 'named') }}
    inner join attributes as other
        on
            {{ same(['view_key', 'category_key'], 'own', 'other') }}
            and predictions.other_attribute = other.group_attribute
    where
        abs(own.group_part - predictions.group_part) < least(
            abs(own.group_part) / 2,
            own.overlap * (own.noise_allowance + greatest(own.least_part, own.t_quantile * own.own_error))
        )
        and other.strength > named.strength * case when other.group_count < named.group_count then 1 / 1.1 else 1.1 end
)

select
    judged.experiment,
    judged.algorithm,
    judged.group_attribute,
    judged.user_group,
    judged.category,
    judged.user_count,
    judged.category_user_count,
    judged.share_change,
    judged.everyone_part,
    judged.taste_mix_part,
    judged.group_part,
    case when judged.is_comparable then judged.group_part - judged.t_quantile * judged.group_error end
        as group_part_ci_low,
    case when judged.is_comparable then judged.group_part + judged.t_quantile * judged.group_error end
        as group_part_ci_high,
    judged.noise_allowance,
    judged.has_own_effect and explanations.other_attribute is null as is_group_treated_differently,
    case when judged.group_part is not null then popularity.popularity_part end as popularity_part,
    judged.own_effect,
    explanations.other_attribute as explained_by,
    judged.is_harmed and explanations.other_attribute is null as needs_own_repair,
    judged.sample_share,
    coalesce(
        judged.group_part is not null and abs(judged.share_change) > 1e-9
        and sign(judged.share_change) * popularity.popularity_part >= abs(judged.share_change) / 2 - 1e-12,
        false
    ) as is_by_popularity
from judged
left join explanations on {{ same(cell, 'judged', 'explanations') }} and explanations.place = 1
inner join {{ ref('bias_audit', 'int_audit__popularity_effects') }} as popularity
    on {{ same(cell, 'judged', 'popularity') }}
