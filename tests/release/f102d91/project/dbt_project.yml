name: my_audit
profile: bias_audit
clean-targets:
- target
flags:
  send_anonymous_usage_stats: false
  log_level_file: info
vars:
  audit_standalone: true
  audit_policy:
    fail_on: new
    first_run: baseline
    confirm_runs: 4
    require_evidence: true
  audit_inputs:
    interactions:
      path: interactions.csv
    items:
      path: items.csv
    served_lists:
      path: served_lists.csv
    users:
      path: users.csv
  audit_experiments:
    main:
      groups:
      - plan
