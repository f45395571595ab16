name: bias_audit
profile: bias_audit
require-dbt-version: [">=1.11.0", "<1.13.0"]

test-paths: [tests/data]
clean-targets: [target]

flags:
  send_anonymous_usage_stats: false
  log_level_file: info  # For every query, pass --log-level-file debug.

on-run-end:
  - "{{ bias_audit.finish_audit(results) }}"

models:
  bias_audit:
    +schema: bias_audit
    +materialized: "{{ 'audit_table' if target.type == 'duckdb' else 'table' }}"
    +pre-hook: "{{ bias_audit.before_model() }}"
    +post-hook: "{{ bias_audit.after_model(this) }}"

seeds:
  bias_audit:
    +schema: bias_audit

# They assume the demo's settings, so they run only under `make test-integration`.
unit_tests:
  bias_audit:
    +enabled: "{{ (env_var('BIAS_AUDIT_UNIT_TESTS', '0') == '1') | as_bool }}"

# Settings go under `vars:` or in --vars. docs/settings.md lists them.
