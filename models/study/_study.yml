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
    materialized: table
    post_hook: "{{ bias_audit.stop_on_step_error(this) }}"

models:
  - name: int_audit__user_accuracy
    description: Internal. Accuracy per view, history and user.
    config: *enabled
  - name: int_audit__splits
    description: Internal. Each pair of a cohort with its fold.
    config: *enabled
  - name: int_audit__training
    description: Internal. Trains and re-ranks. One row per set of lists.
    config: *python_step
  - name: int_audit__simulated
    description: Internal. What the feedback loop showed and added, by round, segment and item.
    config: *enabled
  - name: int_audit__split_errors
    description: Internal. Splits that hold nothing out. Any row stops the build.
    config: *enabled
  - name: int_audit__trained_views
    description: Internal. One view per set of lists that training made.
    config: *enabled
  - name: int_audit__folds
    description: Internal. The history of each fold in use.
    config: *enabled
  - name: int_audit__training_pairs
    description: Internal. The pairs in each of those histories.
    config: *enabled
  - name: int_audit__study_slots
    description: Internal. The slots of trained lists, and of served ones that name a fold.
    config: *enabled
  - name: int_audit__relevant
    description: Internal. The choices that lists are scored against.
    config: *enabled
