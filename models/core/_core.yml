version: 2

anchors:
  # Only here can `enabled` see the vars of a project that installs this package.
  - &enabled
    enabled: >-
      {{ (var('audit_standalone', project_name == 'bias_audit') is true
      or var('audit_inputs', none) is not none) | as_bool }}

models:
  - name: int_audit__views
    description: Internal. One row per view to measure.
    config: *enabled
  - name: int_audit__slots
    description: Internal. One row per view and list slot.
    config: *enabled
  - name: int_audit__histories
    description: Internal. The choices in each history, whole or less a fold.
    config: *enabled
  - name: int_audit__history_counts
    description: Internal. a for each history, user and category chosen.
    config: *enabled
  - name: int_audit__list_users
    description: Internal. n and m for each view, cut, history and user.
    config: *enabled
  - name: int_audit__counts
    description: Internal. a, n, b, m and e for each view, cut, history, user and category met.
    config: *enabled
  - name: int_audit__view_users
    description: Internal. n and m for each view, cut and user.
    config: *enabled
  - name: int_audit__user_counts
    description: Internal. a, n, b, m and e for each view, cut, user and category met.
    config: *enabled
  - name: int_audit__cell_sums
    description: Internal. Sums over users for each view, group and category.
    config: *enabled
  - name: int_audit__cell_variances
    description: Internal. Each cell's ratios, and how far its users differ.
    config: *enabled
  - name: int_audit__replicate_variances
    description: Internal. What luck between replicates adds to a variance. Empty for served lists.
    config: *enabled
  - name: int_audit__estimates
    description: Internal. Disparities, intervals and p-values.
    config: *enabled
