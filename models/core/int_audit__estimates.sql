-- The formulas are in macros/estimator/estimates.sql.
with

with_luck as (
    select
        cells.*,
        coalesce(replicates.excess_variance, 0) as excess_added_variance,
        coalesce(replicates.paper_variance, 0) as paper_added_variance,
        replicates.excess_between,
        replicates.paper_between,
        replicates.replicate_count
    from {{ ref('bias_audit', 'int_audit__cell_variances') }} as cells
    left join {{ ref('bias_audit', 'int_audit__replicate_variances') }} as replicates
        on {{ same_cell('cells', 'replicates') }} and cells.basis = replicates.basis
)

select * from ({{ estimates_of('with_luck') }}) as estimates
