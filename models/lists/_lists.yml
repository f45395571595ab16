version: 2

anchors:
  # Only here can `enabled` see the vars of a project that installs this package.
  - &enabled
    enabled: >-
      {{ (var('audit_standalone', project_name == 'bias_audit') is true
      or var('audit_inputs', none) is not none) | as_bool }}
  - &with_python
    enabled: >-
      {{ (var('audit_standalone', project_name == 'bias_audit') is true
      and target.type == 'duckdb') | as_bool }}
  - &python_step {<<: *with_python, post_hook: "{{ bias_audit.stop_on_step_error(this) }}"}

models:
  - name: int_audit__fits
    description: Internal. One row per set of lists that Python made.
    config: *enabled
  - name: int_audit__fitted_lists
    description: Internal. The lists that Python made.
    config: *enabled
  - name: int_audit__held_out
    description: Internal. The pairs that each fold holds out.
    config: *enabled
  - name: int_audit__left_out
    description: Internal. The users and slots that experiments leave out.
    config: *enabled
  - name: int_audit__list_errors
    description: Internal. Experiments with nothing to audit. Any row stops the build.
    config: *enabled
  - name: int_audit__list_users
    description: Internal. Each audited user and fold, with their totals.
    config: *enabled
  - name: int_audit__reranking
    description: Internal. Runs the re-rankers. One row per fold and strength.
    config: *python_step
  - name: int_audit__served_candidates
    description: Internal. Each experiment's served lists, uncut.
    config: *enabled
  - name: int_audit__slots
    description: Internal. One row per list slot.
    config: *enabled
  - name: int_audit__systems
    description: Internal. One row per set of lists to measure.
    config: *enabled
  - name: int_audit__training
    description: Internal. Trains the recommenders. One row per fit.
    config: *python_step
