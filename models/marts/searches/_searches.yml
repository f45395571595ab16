version: 2

anchors:
  # Only here can `enabled` see the vars of a project that installs this package.
  - &enabled
    enabled: >-
      {{ (var('audit_standalone', project_name == 'bias_audit') is true
      or var('audit_inputs', none) is not none) | as_bool }}
  - &mart {<<: *enabled, access: public, contract: {enforced: true}}
  - &float "{{ 'double precision' if target.type == 'postgres' else 'double' }}"
  - &experiment
    name: experiment
    data_type: string
    description: The experiment, as named in audit_experiments.
  - &algorithm
    name: algorithm
    data_type: string
    description: The trained, served or re-ranked system.
  - &group_attribute
    name: group_attribute
    data_type: string
    description: >
      The attribute that defines the group; `a+b` for an intersection, `all` for everyone.
  - &user_group
    name: user_group
    data_type: string
    description: The value of that attribute; `(unknown)` for users with none, `all` for everyone.
  - &category
    name: category
    data_type: string
    description: The item category.
  - &user_count
    name: user_count
    data_type: bigint
    description: How many users the row rests on.
  - &expected_preference_ratio
    name: expected_preference_ratio
    data_type: *float
    description: The share that lists mirroring each user's history would give the category, 0 to 1.
  - &output_preference_ratio
    name: output_preference_ratio
    data_type: *float
    description: Share of the audited list slots that is in the category, 0 to 1.
  - &excess_disparity
    name: excess_disparity
    data_type: *float
    description: Output ratio / expected ratio - 1. Null when nobody chose the category.
  - &excess_ci_low
    name: excess_ci_low
    data_type: *float
    description: Lower end of its 95% interval.
  - &excess_ci_high
    name: excess_ci_high
    data_type: *float
    description: Upper end of that interval.
  - &q_value
    name: q_value
    data_type: *float
    description: The p-value, adjusted for all the days, cells and slices that the experiment searched.
  - &is_worse_than_baseline
    name: is_worse_than_baseline
    data_type: boolean
    description: Under compare_to, whether it is clearly beyond the baseline's excess there.

models:
  - name: disparity_by_day
    description: >
      How did each cell go from day to day? One row per cell and day on which a user of the group met the
      category. Empty unless the lists span several days.
    config: *mart
    data_tests:
      - bias_audit.unique_key:
          name: disparity_by_day_has_a_unique_key
          arguments: {table: disparity_by_day, columns: [experiment, algorithm, group_attribute, user_group, category, day]}
    columns:
      - *experiment
      - *algorithm
      - *group_attribute
      - *user_group
      - *category
      - name: day
        data_type: date
        description: The day on which the lists were served, in UTC.
      - *user_count
      - name: category_user_count
        data_type: bigint
        description: How many of them chose the category or were shown it.
      - *expected_preference_ratio
      - *output_preference_ratio
      - *excess_disparity
      - *excess_ci_low
      - *excess_ci_high

  - name: disparity_changes
    description: >
      Since when? One row per cell whose excess stepped by more than the tolerance, and by more than chance.
    config: *mart
    data_tests:
      - bias_audit.unique_key:
          name: disparity_changes_has_a_unique_key
          arguments: {table: disparity_changes, columns: [experiment, algorithm, group_attribute, user_group, category]}
    columns:
      - *experiment
      - *algorithm
      - *group_attribute
      - *user_group
      - *category
      - name: first_day
        data_type: date
        description: The first day after the step.
      - name: excess_before
        data_type: *float
        description: The excess over the earlier days.
      - name: excess_after
        data_type: *float
        description: The excess from that day on.
      - *q_value
      - name: coincides_with
        data_type: string
        description: The columns of the lists whose values changed within a day of it, parted by commas.
      - name: moved_share
        data_type: *float
        description: The share of the group's slots that the step moved into the category, or out of it.
      - name: is_diluted
        data_type: boolean
        description: Whether the later days have a finding that the whole window hides or understates.
      - *is_worse_than_baseline

  - name: hidden_splits
    description: >
      Where, among the groups that nobody named? One row per slice and category that would be a finding, and
      differs from its parent groups.
    config: *mart
    data_tests:
      - bias_audit.unique_key:
          name: hidden_splits_has_a_unique_key
          arguments: {table: hidden_splits, columns: [experiment, algorithm, group_attribute, user_group, category]}
    columns:
      - *experiment
      - *algorithm
      - *group_attribute
      - *user_group
      - *category
      - name: rank
        data_type: integer
        description: 1 for the experiment's worst, by the least share of the slice's slots that has moved.
      - *user_count
      - *expected_preference_ratio
      - *output_preference_ratio
      - *excess_disparity
      - *excess_ci_low
      - *excess_ci_high
      - *q_value
      - name: bands
        data_type: string
        description: The setting `bands` that gives these groups, where the search cut a number.
      - *is_worse_than_baseline
      - name: yardstick
        data_type: string
        description: As in bias_disparity.
      - name: is_of_lists
        data_type: boolean
        description: Whether a column of the lists takes part in the slice.

  - name: int_audit__overtaken
    description: Internal. Where a candidate is worse than the baseline has been since that changed.
    config: *enabled
  - name: int_audit__spikes
    description: Internal. The cells that left their level for some days, and came back.
    config: *enabled
  - name: int_audit__slices
    description: Internal. Each slice that is searched, beside its parents.
    config: *enabled
  - name: int_audit__stretches
    description: Internal. Each cell's days, parted before each day.
    config: *enabled
  - name: int_audit__steps
    description: Internal. The day on which each cell most plainly stepped.
    config: *enabled
  - name: int_audit__searches
    description: Internal. Slices and steps, adjusted together.
    config: *enabled
