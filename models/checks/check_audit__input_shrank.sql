-- What a measured group rests on is much smaller than in a recent run.
with

results as (
    select distinct
        'input_shrank' as check_name,
        cells.experiment,
        'raised' as outcome
    from {{ ref('bias_audit', 'int_audit__shrinkage') }} as shrunk
    inner join {{ ref('bias_audit', 'bias_disparity') }} as cells on {{ same(of_a_group(), 'shrunk', 'cells') }}
)

{{ check_rows('results', []) }}
