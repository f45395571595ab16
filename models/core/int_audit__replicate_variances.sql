-- What a view's variances gain because it is the mean of replicates that differ by luck, as the fits of one
-- algorithm do. Lists that were served have no replicates, and then this table is empty.
with

-- Over the squared quotient, a variance is that of the quotient's logarithm.
spreads as (
    select
        pooled.basis,
        pooled.view_key,
        pooled.group_attribute,
        pooled.user_group,
        pooled.category,
        count(*) as replicate_count,
        max(pooled.excess_squares) as excess_squares,
        max(pooled.paper_squares) as paper_squares,
        var_samp(own.excess_quotient / nullif(pooled.excess_quotient, 0)) as excess_between,
        var_samp(own.paper_quotient / nullif(pooled.paper_quotient, 0)) as paper_between,
        avg(coalesce(power(own.excess_quotient / nullif(pooled.excess_quotient, 0), 2) * own.excess_squares, 0))
            as excess_within,
        avg(coalesce(power(own.paper_quotient / nullif(pooled.paper_quotient, 0), 2) * own.paper_squares, 0))
            as paper_within
    from {{ ref('bias_audit', 'int_audit__cell_variances') }} as own
    inner join {{ ref('bias_audit', 'int_audit__views') }} as views
        on own.view_key = views.view_key and views.kind = 'replicate'
    inner join {{ ref('bias_audit', 'int_audit__cell_variances') }} as pooled
        on
            views.parent_key = pooled.view_key
            and {{ same(['basis', 'group_attribute', 'user_group', 'category'], 'own', 'pooled') }}
    group by pooled.basis, pooled.view_key, pooled.group_attribute, pooled.user_group, pooled.category
)

select
    *,
    {{ replicate_variance('excess_between', 'excess_within', 'excess_squares', 'replicate_count') }} as excess_variance,
    {{ replicate_variance('paper_between', 'paper_within', 'paper_squares', 'replicate_count') }} as paper_variance
from spreads
