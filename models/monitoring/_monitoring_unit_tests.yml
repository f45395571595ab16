anchors:
  - &cell {experiment: x, algorithm: s, group_attribute: all, user_group: all}
  - &measured
    <<: *cell
    user_count: 99
    category_user_count: 99
    expected_preference_ratio: 0.5
    output_preference_ratio: 0.6
  - &beyond {<<: *measured, verdict: amplified, excess_ci_low: 0.2, excess_ci_high: 0.3}
  - &astride {<<: *measured, verdict: amplified, excess_ci_low: 0.05, excess_ci_high: 0.2}
  - &inside {<<: *measured, verdict: calibrated, excess_ci_low: -0.05, excess_ci_high: 0.09}
  - &open {<<: *cell, is_open: true, wait_count: 0, is_same_measure: true, finding_direction: up, excess_ci_low: 0.15, excess_ci_high: 0.25}

unit_tests:
  - name: a_finding_opens_beyond_the_tolerance_and_closes_only_inside_it
    model: int_audit__judged_cells
    given:
      - input: ref('bias_audit', 'int_audit__log_ages')
        rows: [{experiment: x, is_too_old: false}]
      - input: ref('bias_audit', 'int_audit__list_errors')
        rows: []
      - input: ref('bias_audit', 'int_audit__cell_caveats')
        rows: []
      - input: ref('bias_audit', 'int_audit__algorithms')
        rows: []
      - input: ref('bias_audit', 'stg_audit__settings')
        rows: [{tolerance: 0.1, min_share_change: 0.01, min_group_size: 30, confirm_runs: 1}]
      - input: ref('bias_audit', 'int_audit__run')
        rows: [{run_id: today}]
      - input: ref('bias_audit', 'int_audit__earlier_runs')
        rows: []
      - input: ref('bias_audit', 'int_audit__experiments')
        rows: [{experiment: x}]
      - input: ref('bias_audit', 'cohorts')
        rows: [{experiment: x, group_attribute: all, user_group: all}]
      - input: ref('bias_audit', 'int_audit__shrinkage')
        rows: [{<<: *cell, algorithm: shrunk}]
      - input: ref('bias_audit', 'int_audit__previous_cells')
        rows:
          - {<<: *open, category: same}
          - {<<: *open, category: worse, excess_ci_high: 0.19}
          - {<<: *open, category: flipped, finding_direction: down}
          - {<<: *open, category: wavering}
          - {<<: *open, category: fixed}
          - {<<: *open, category: faded}
          - {<<: *open, category: noisy}
          - {<<: *open, category: cut_short, algorithm: shrunk}
      - input: ref('bias_audit', 'bias_disparity')
        rows:
          - {<<: *beyond, category: first}
          - {<<: *beyond, category: same}
          - {<<: *beyond, category: worse}
          - {<<: *beyond, category: flipped}
          - {<<: *beyond, category: slight, output_preference_ratio: 0.505}
          - {<<: *beyond, category: faded, output_preference_ratio: 0.505}
          - {<<: *astride, category: quiet}
          - {<<: *astride, category: wavering}
          - {<<: *astride, category: noisy, verdict: inconclusive, excess_ci_low: -0.2}
          - {<<: *inside, category: fixed}
          - {<<: *inside, category: cut_short, algorithm: shrunk}
          - {<<: *measured, category: novel, verdict: introduced, expected_preference_ratio: 0}
    expect:
      rows:
        - {category: first, finding_status: new}
        - {category: same, finding_status: persisting}
        - {category: worse, finding_status: worsened}
        - {category: flipped, finding_status: new}
        - {category: slight, finding_status: null}
        - {category: faded, finding_status: resolved}
        - {category: quiet, finding_status: null}
        - {category: wavering, finding_status: persisting}
        - {category: noisy, finding_status: unconfirmed}
        - {category: fixed, finding_status: resolved}
        - {category: cut_short, finding_status: unconfirmed}
        - {category: novel, finding_status: new}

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

  - name: an_accepted_finding_breaches_only_after_it_expires
    model: int_audit__findings
    given:
      - input: ref('bias_audit', 'int_audit__run')
        rows: [{run_id: today}]
      - input: ref('bias_audit', 'int_audit__accepted_sizes')
        rows: []
      - input: ref('bias_audit', 'int_audit__shrinkage')
        rows: []
      - input: ref('bias_audit', 'stg_audit__settings')
        rows: [{fail_on: new, run_at: "2026-06-01"}]
      - input: ref('bias_audit', 'int_audit__experiments')
        rows: [{experiment: x, settings_fingerprint: today}]
      - input: ref('bias_audit', 'stg_audit__accepted')
        rows:
          - {category: accepted, reason: known, expires: "2026-07-01"}
          - {category: expired, reason: known, expires: "2026-05-01"}
      - input: ref('bias_audit', 'int_audit__previous_cells')
        rows: [{<<: *open, category: gone, is_from_previous_run: true, has_same_settings: false}]
      - input: ref('bias_audit', 'int_audit__judged_cells')
        rows:
          - {<<: *cell, category: fresh, finding_status: new}
          - {<<: *cell, category: known, finding_status: persisting}
          - {<<: *cell, category: accepted, finding_status: new}
          - {<<: *cell, category: expired, finding_status: persisting}
    expect:
      rows:
        - {category: fresh, status: new, is_breach: true, has_settings_changed: false}
        - {category: known, status: persisting, is_breach: false, has_settings_changed: false}
        - {category: accepted, status: new, is_breach: false, has_settings_changed: false}
        - {category: expired, status: persisting, is_breach: true, has_settings_changed: false}
        - {category: gone, status: unconfirmed, is_breach: false, has_settings_changed: true}
