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
  - &setting
    name: setting
    data_type: string
    description: The settings tried, as JSON.
  - &mean_absolute_excess_disparity
    name: mean_absolute_excess_disparity
    data_type: *float
    description: >
      Mean absolute excess over the categories that min_group_size users met. Lower is closer to
      what users chose.
  - &group_attribute
    name: group_attribute
    data_type: string
    description: >
      The attribute that defines the group; `a+b` for an intersection, `all` for everyone.
  - &user_group
    name: user_group
    data_type: string
    description: The value of that attribute; `(unknown)` for users with none, `all` for everyone.
  - &user_count
    name: user_count
    data_type: bigint
    description: How many users the row rests on.
  - &ndcg
    name: ndcg
    data_type: *float
    description: >
      nDCG at list_length on held-out items, 0 to 1. Higher is better. Null with nothing held out.
  - &category
    name: category
    data_type: string
    description: The item category.
  - &output_preference_ratio
    name: output_preference_ratio
    data_type: *float
    description: Share of the audited list slots that is in the category, 0 to 1.
  - &bias_disparity
    name: bias_disparity
    data_type: *float
    description: >
      The paper's measure, output ratio / input ratio - 1. From -1 up; 0 is no change. Null when the
      input is 0.
  - &excess_disparity
    name: excess_disparity
    data_type: *float
    description: >
      Output ratio / expected ratio - 1. From -1 up; 0 is calibrated. Null when the input is 0.
  - &user_id
    name: user_id
    data_type: string
    description: The user's id, as text.
  - &item_id
    name: item_id
    data_type: string
    description: The item's id, as text.

models:
  - name: tuning_trials
    description: Which settings were tried, and which won? One row per tuned algorithm and setting.
    config: *mart
    data_tests:
      - bias_audit.unique_key:
          name: tuning_trials_has_a_unique_key
          arguments: {table: tuning_trials, columns: [experiment, algorithm, setting]}
    columns:
      - *experiment
      - *algorithm
      - *setting
      - name: validation_ndcg
        data_type: *float
        description: nDCG on the validation rows, 0 to 1. The highest eligible one wins.
      - name: top_category
        data_type: string
        description: The category that users chose most.
      - name: bias_disparity
        data_type: *float
        description: Everyone's disparity on top_category under this setting.
      - *mean_absolute_excess_disparity
      - name: is_eligible
        data_type: boolean
        description: False for a setting from also_try, which is shown but never chosen.
      - name: is_chosen
        data_type: boolean
        description: Whether the audited lists use this setting.

  - name: tuning_disparities
    description: Does a conclusion hang on a setting? One row per tuning trial, group and category.
    config: *mart
    columns:
      - *experiment
      - *algorithm
      - *setting
      - *group_attribute
      - *user_group
      - name: category
        data_type: string
        description: The item category.
      - *user_count
      - name: category_user_count
        data_type: bigint
        description: How many of the users chose or were shown the category.
      - name: input_preference_ratio
        data_type: *float
        description: >
          Share of the training rows of the users with a list that is in the category, 0 to 1.
      - name: output_preference_ratio
        data_type: *float
        description: Share of the audited list slots that is in the category, 0 to 1.
      - name: bias_disparity
        data_type: *float
        description: >
          The paper's measure, output ratio / input ratio - 1. From -1 up; 0 is no change. Null when
          the input is 0.
      - name: excess_disparity
        data_type: *float
        description: >
          Output ratio / expected ratio - 1. From -1 up; 0 is calibrated. Null when the input is 0.

  - name: accuracy_by_fold
    description: >
      How do the scores vary? One row per algorithm, seed, fold and group.
    config: *mart
    columns:
      - *experiment
      - *algorithm
      - name: seed
        data_type: bigint
        description: The seed of the fit; null where training has no luck in it.
      - name: fold
        data_type: integer
        description: The fold that was held out.
      - *group_attribute
      - *user_group
      - *user_count
      - *ndcg
      - name: precision
        data_type: *float
        description: As in accuracy.
        quote: true
      - name: recall
        data_type: *float
        description: As in accuracy.
      - name: miscalibration
        data_type: *float
        description: As in calibration.

  - name: seed_disparities
    description: >
      What does each seed give by itself? One row per seed of an algorithm that has luck in it, group
      and category.
    config: *mart
    columns:
      - *experiment
      - *algorithm
      - name: seed
        data_type: bigint
        description: The seed of the fit.
      - *group_attribute
      - *user_group
      - *category
      - *user_count
      - name: category_user_count
        data_type: bigint
        description: How many of the users chose or were shown the category.
      - *output_preference_ratio
      - *bias_disparity
      - *excess_disparity
      - name: excess_ci_low
        data_type: *float
        description: Lower end of the 95% interval of the excess, for this fit.
      - name: excess_ci_high
        data_type: *float
        description: Upper end of the 95% interval of the excess, for this fit.

  - name: splits
    description: Which pairs does each fold hold out? One row per user and item of the cohort.
    config: *mart
    columns:
      - *experiment
      - *user_id
      - *item_id
      - name: fold
        data_type: integer
        description: The fold in which the pair is held out; null if never.
