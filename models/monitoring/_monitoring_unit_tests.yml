unit_tests:
  - name: a_backfill_looks_to_the_period_before_it_and_the_next_night_looks_past_it
    model: int_audit__earlier_runs
    given:
      - input: ref('bias_audit', 'int_audit__run')
        rows: [{run_id: today}]
      - input: ref('bias_audit', 'stg_audit__settings')
        rows: [{require_evidence: false}]
      - input: ref('bias_audit', 'int_audit__experiments')
        rows:
          - {experiment: backfill, period_end: "2026-01-15"}
          - {experiment: nightly, period_end: "2026-03-01"}
      - input: ref('bias_audit', 'audit_runs')
        rows: [{run_id: february, run_at: "2026-02-01"}, {run_id: january, run_at: "2026-02-02"}]
      - input: ref('bias_audit', 'audit_history')
        rows:
          - {experiment: backfill, run_id: february, run_at: "2026-02-01", period_end: "2026-02-01"}
          - {experiment: backfill, run_id: january, run_at: "2026-02-02", period_end: "2026-01-01"}
          - {experiment: nightly, run_id: february, run_at: "2026-02-01", period_end: "2026-02-01"}
          - {experiment: nightly, run_id: january, run_at: "2026-02-02", period_end: "2026-01-01"}
          - {experiment: nightly, run_id: cut_short, run_at: "2026-02-03", period_end: "2026-02-03"}
    expect:
      rows:
        - {experiment: backfill, run_id: january, run_age: 1}
        - {experiment: nightly, run_id: february, run_age: 1}
        - {experiment: nightly, run_id: january, run_age: 2}
