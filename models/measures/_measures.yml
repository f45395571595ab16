version: 2

anchors:
  # Only here can `enabled` see the vars of a project that installs this package.
  - &enabled
    enabled: >-
      {{ (var('audit_standalone', project_name == 'bias_audit') is true
      or var('audit_inputs', none) is not none) | as_bool }}

models:
  - name: int_audit__cell_sums
    description: Internal. Sums per system, group and category.
    config: *enabled
  - name: int_audit__estimates
    description: Internal. Ratios, disparities and intervals.
    config: *enabled
  - name: int_audit__expected_popularity
    description: Internal. The popularity that calibrated lists would have.
    config: *enabled
  - name: int_audit__fold_cells
    description: Internal. Counts per system, fold, user and category.
    config: *enabled
  - name: int_audit__fold_spread
    description: Internal. How each disparity varies over folds.
    config: *enabled
  - name: int_audit__group_accuracy
    description: Internal. Accuracy per system and group.
    config: *enabled
  - name: int_audit__group_calibration
    description: Internal. Miscalibration per system and group.
    config: *enabled
  - name: int_audit__group_totals
    description: Internal. Totals per system and group.
    config: *enabled
  - name: int_audit__p_values
    description: Internal. The p-value of each excess.
    config: *enabled
  - name: int_audit__segment_sums
    description: Internal. Sums per system, segment, category and taste band.
    config: *enabled
  - name: int_audit__shown_items
    description: Internal. Slots per system, group and item.
    config: *enabled
  - name: int_audit__system_groups
    description: Internal. The groups of each segment, for each system.
    config: *enabled
  - name: int_audit__unlisted_choices
    description: Internal. Choices per system, group and item, of the users without a list.
    config: *enabled
  - name: int_audit__user_accuracy
    description: Internal. Accuracy per system and user.
    config: *enabled
  - name: int_audit__user_cells
    description: Internal. Counts per system, user and category.
    config: *enabled
  - name: int_audit__user_totals
    description: Internal. Totals per system and user.
    config: *enabled
