version: 2

anchors:
  # Only here can `enabled` see the vars of a project that installs this package.
  - &enabled
    enabled: >-
      {{ (var('audit_standalone', project_name == 'bias_audit') is true
      or var('audit_inputs', none) is not none) | as_bool }}
  - &python_step
    enabled: >-
      {{ (var('audit_standalone', project_name == 'bias_audit') is true
      and target.type == 'duckdb') | as_bool }}
    post_hook: "{{ bias_audit.stop_on_step_error(this) }}"

models:
  - name: int_audit__experiments
    description: Internal. Each experiment's settings and window.
    config: *enabled
  - name: int_audit__users
    description: Internal. One row per user with interactions or lists.
    config: *enabled
  - name: int_audit__items
    description: Internal. One row per item in any input.
    config: *enabled
  - name: int_audit__catalog
    description: Internal. How much each item counts in each category of an experiment.
    config: *enabled
  - name: int_audit__groups
    description: Internal. The groups of each segment of users.
    config: *enabled
  - name: int_audit__pairs
    description: Internal. One row per window of history, user and item.
    config: *enabled
  - name: int_audit__choices
    description: Internal. The pairs that pass an experiment's filters.
    config: *enabled
  - name: int_audit__members
    description: Internal. The users of each cohort.
    config: *enabled
  - name: int_audit__splits
    description: Internal. Each pair of a cohort with its fold.
    config: *enabled
  - name: int_audit__served_systems
    description: Internal. One row per spelling of a served algorithm.
    config: *enabled
  - name: int_audit__served
    description: Internal. Each experiment's served lists, ranked and uncut.
    config: *enabled
  - name: int_audit__training
    description: Internal. Trains and re-ranks. One row per set of lists.
    config: *python_step
  - name: int_audit__systems
    description: Internal. One row per set of lists to measure.
    config: *enabled
  - name: int_audit__slots
    description: Internal. One row per list slot.
    config: *enabled
  - name: int_audit__held_out
    description: Internal. The pairs that each fold holds out.
    config: *enabled
  - name: int_audit__list_users
    description: Internal. Each audited user and fold, with their totals.
    config: *enabled
  - name: int_audit__counts
    description: Internal. The table of counts. One row per system, fold, user and category met.
    config: *enabled
  - name: int_audit__simulated
    description: Internal. What the feedback loop showed and added, by round, segment and item.
    config: *enabled
