unit_tests:
  - name: a_slip_excuses_only_the_corrected_figure
    model: paper_claims
    given:
      - input: ref('bias_audit', 'stg_audit__settings')
        rows: [{preset: paper}]
      - input: ref('bias_audit', 'int_audit__paper_measures')
        rows: [{measure: five, measured: 5}, {measure: two, measured: 2}]
      - input: ref('bias_audit', 'audit_paper_claims')
        rows:
          - {claim: holds, measure: five, low: 4}
          - {claim: difference, measure: five, less_measure: two, low: 4}
          - {claim: slip, measure: five, high: 4, slip_value: 5, slip_reason: misprint}
          - {claim: other_data, measure: two, low: 4, slip_value: 5, slip_reason: misprint}
          - {claim: absent, measure: nothing, low: 4}
    expect:
      rows:
        - {claim: holds, status: reproduced}
        - {claim: difference, status: not_reproduced}
        - {claim: slip, status: paper_slip}
        - {claim: other_data, status: not_reproduced}
        - {claim: absent, status: not_measured}
