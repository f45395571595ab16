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
  - name: input_audit__accepted
    description: Internal. The entries of audit_policy.accepted.
    config: *enabled
  - name: input_audit__experiments
    description: Internal. Each experiment's settings.
    config: *enabled
  - name: input_audit__files
    description: Internal. How to read each file input, and what was repaired in it.
    config: *python_step
  - name: input_audit__interactions
    description: Internal. The interactions, with our column names and types.
    config: *enabled
  - name: input_audit__items
    description: Internal. The items, with our column names.
    config: *enabled
  - name: input_audit__named_categories
    description: Internal. The categories that experiments name or exclude.
    config: *enabled
  - name: input_audit__published
    description: Internal. Copies of the history in the published audit.
    config: *python_step
  - name: input_audit__served_lists
    description: Internal. The served lists, with our column names and types.
    config: *enabled
  - name: input_audit__settings
    description: Internal. The resolved settings and the policy, in one row.
    config: *enabled
  - name: input_audit__users
    description: Internal. The users, with the attributes in use.
    config: *enabled
