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
    description: The trained or re-ranked system. In the loop, `organic` is the control.
  - &group_attribute
    name: group_attribute
    data_type: string
    description: >
      The attribute that defines the group; `a+b` for an intersection, `all` for everyone.
  - &user_group
    name: user_group
    data_type: string
    description: The value of that attribute; `(unknown)` for users with none, `all` for everyone.

models:
  - name: feedback_rounds
    description: >
      Where do tastes go if users accept what they are shown? A simulation: one row per algorithm,
      group, category and round, as a mean over repeats.
    config: *mart
    columns:
      - *experiment
      - *algorithm
      - *group_attribute
      - *user_group
      - name: category
        data_type: string
        description: The item category.
      - name: round
        data_type: integer
        description: 0 is the real history.
      - name: user_count
        data_type: bigint
        description: How many users the row rests on.
      - name: history_preference_ratio
        data_type: *float
        description: The category's share of the group's history after this round, 0 to 1.
      - name: output_preference_ratio
        data_type: *float
        description: Its share of this round's lists, 0 to 1; null in round 0.
      - name: drift
        data_type: *float
        description: The history ratio / that of round 0 - 1. Null if that was 0.
      - name: drift_low
        data_type: *float
        description: The lowest drift of any repeat.
      - name: drift_high
        data_type: *float
        description: The highest.
      - name: control_drift
        data_type: *float
        description: The drift of `organic` in the same cell and round.
      - name: gap
        data_type: *float
        description: The group's history ratio less that of all other users, -1 to 1.
      - name: stopped_user_count
        data_type: *float
        description: How many of the group's users had no unseen item to be shown in this round.

  - name: feedback_concentration
    description: >
      How concentrated does the catalogue become in that simulation? One row per algorithm and round,
      as a mean over repeats.
    config: *mart
    columns:
      - *experiment
      - *algorithm
      - name: round
        data_type: integer
        description: 0 is the real history.
      - name: user_count
        data_type: bigint
        description: How many users the row rests on.
      - name: history_gini
        data_type: *float
        description: Inequality of all choices so far over the catalogue, 0 to 1. Lower is more even.
      - name: gini
        data_type: *float
        description: The same for this round's lists; null in round 0.
      - name: coverage_share
        data_type: *float
        description: Share of the catalogue in this round's lists, 0 to 1.

  - name: group_size_effects
    description: >
      Does a group's disparity follow its share of the users? One row per sweep of samples, algorithm,
      group, category and share.
    config: *mart
    columns:
      - name: experiment
        data_type: string
        description: The first by name of the experiments that differ only in their sample's shares and draw.
      - *algorithm
      - *group_attribute
      - *user_group
      - name: category
        data_type: string
        description: The item category.
      - name: user_share
        data_type: *float
        description: The group's share of the sample, 0 to 1.
      - name: user_count
        data_type: bigint
        description: How many users the row rests on.
      - name: category_user_count
        data_type: bigint
        description: The fewest of them who met the category in any draw.
      - name: draw_count
        data_type: bigint
        description: How many experiments have this share.
      - name: excess_disparity
        data_type: *float
        description: The mean over those draws. 0 is calibrated.
      - name: excess_low
        data_type: *float
        description: The lowest of any draw.
      - name: excess_high
        data_type: *float
        description: The highest.
      - name: bias_disparity
        data_type: *float
        description: The mean of the paper's measure.
