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
  - &ndcg
    name: ndcg
    data_type: *float
    description: >
      nDCG at list_length on held-out items, 0 to 1. Higher is better. Null with nothing held out.
  - &user_count
    name: user_count
    data_type: bigint
    description: How many users the row rests on.
  - &mean_absolute_excess_disparity
    name: mean_absolute_excess_disparity
    data_type: *float
    description: >
      Mean absolute excess over the categories that min_group_size users met. Lower is closer to
      what users chose.
  - &setting
    name: setting
    data_type: string
    description: The settings tried, as JSON.

models:
  - name: accuracy
    description: How good are the lists? One row per algorithm and group.
    config: *mart
    data_tests:
      - bias_audit.unique_key:
          name: accuracy_has_a_unique_key
          arguments: {columns: [experiment, algorithm, group_attribute, user_group]}
    columns:
      - *experiment
      - *algorithm
      - *group_attribute
      - *user_group
      - name: user_count
        data_type: bigint
        description: Users with a list and held-out items.
      - *ndcg
      - name: precision
        data_type: *float
        description: >
          Share of the list_length slots that hold a held-out item, 0 to 1. Higher is better.
        quote: true
      - name: recall
        data_type: *float
        description: Share of the held-out items that are listed, 0 to 1. Higher is better.
      - name: ndcg_ci_low
        data_type: *float
        description: Lower end of the 95% interval of ndcg.
      - name: ndcg_ci_high
        data_type: *float
        description: Upper end of the 95% interval of ndcg.
      - name: precision_ci_low
        data_type: *float
        description: Lower end of the 95% interval of precision.
      - name: precision_ci_high
        data_type: *float
        description: Upper end of the 95% interval of precision.
      - name: recall_ci_low
        data_type: *float
        description: Lower end of the 95% interval of recall.
      - name: recall_ci_high
        data_type: *float
        description: Upper end of the 95% interval of recall.

  - name: accuracy_gaps
    description: >
      Does a group get worse lists than everyone else? One row per algorithm and group with held-out
      items.
    config: *mart
    columns:
      - *experiment
      - *algorithm
      - *group_attribute
      - *user_group
      - *user_count
      - name: other_user_count
        data_type: bigint
        description: How many users are not in the group.
      - *ndcg
      - name: other_ndcg
        data_type: *float
        description: The nDCG of all other users.
      - name: gap
        data_type: *float
        description: The group's nDCG less the others'. Below 0 is worse.
      - name: ci_low
        data_type: *float
        description: Lower end of the 95% interval.
      - name: ci_high
        data_type: *float
        description: Upper end of the 95% interval.
      - name: p_value
        data_type: *float
        description: Two-sided, against no difference, 0 to 1.
      - name: q_value
        data_type: *float
        description: >
          The p-value after Benjamini and Hochberg's adjustment over the experiment's rows of this
          table.

  - name: calibration
    description: Does each user's list match their own history? One row per algorithm and group.
    config: *mart
    columns:
      - *experiment
      - *algorithm
      - *group_attribute
      - *user_group
      - *user_count
      - name: miscalibration
        data_type: *float
        description: >
          Mean KL divergence of a user's list from their history (Steck, 2018), 0 to 4.6. Lower is
          better.
      - name: ci_low
        data_type: *float
        description: Lower end of the 95% interval.
      - name: ci_high
        data_type: *float
        description: Upper end of the 95% interval.

  - name: exposure
    description: >
      How much of the catalogue is shown, and how evenly? One row per algorithm and group.
    config: *mart
    data_tests:
      - bias_audit.unique_key:
          name: exposure_has_a_unique_key
          arguments: {columns: [experiment, algorithm, group_attribute, user_group]}
    columns:
      - *experiment
      - *algorithm
      - *group_attribute
      - *user_group
      - *user_count
      - name: coverage_share
        data_type: *float
        description: Share of the catalogue shown to anyone in the group, 0 to 1. Higher is broader.
      - name: gini
        data_type: *float
        description: Inequality of slots over the whole catalogue, 0 to 1. Lower is more even.
      - name: popularity_lift
        data_type: *float
        description: >
          Popularity of listed items / that of the same users' histories - 1. Above 0 leans to hits.
      - name: categories_per_item
        data_type: *float
        description: Mean number of categories of a listed item, from 1.
      - name: audited_slot_share
        data_type: *float
        description: Share of list slots inside the experiment's categories, 0 to 1.
      - name: long_tail_share
        data_type: *float
        description: Share of audited slots that hold an item of the tail band, 0 to 1.

  - name: scorecard
    description: How do the systems compare overall? One row per algorithm and group.
    config: *mart
    columns:
      - *experiment
      - *algorithm
      - *group_attribute
      - *user_group
      - *user_count
      - *mean_absolute_excess_disparity
      - name: mean_absolute_bias_disparity
        data_type: *float
        description: The same mean of the paper's measure.
      - name: flagged_category_count
        data_type: bigint
        description: Categories that are amplified, dampened or introduced.
      - *ndcg

  - name: tuning_trials
    description: Which settings were tried, and which won? One row per tuned algorithm and setting.
    config: *mart
    data_tests:
      - bias_audit.unique_key:
          name: tuning_trials_has_a_unique_key
          arguments: {columns: [experiment, algorithm, setting]}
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

  - name: accuracy_comparisons
    description: >
      Is an algorithm more accurate or better calibrated than compare_to? One row per algorithm, group
      and measure.
    config: *mart
    columns:
      - *experiment
      - *algorithm
      - *group_attribute
      - *user_group
      - name: measure
        data_type: string
        description: One of ndcg, precision, recall and miscalibration.
      - name: baseline_algorithm
        data_type: string
        description: The algorithm that compare_to names.
      - name: user_count
        data_type: bigint
        description: Users who have a score under both.
      - name: difference
        data_type: *float
        description: The mean of their score less their score under the baseline.
      - name: ci_low
        data_type: *float
        description: Lower end of the 95% interval.
      - name: ci_high
        data_type: *float
        description: Upper end of the 95% interval.
      - name: standard_error
        data_type: *float
        description: Of the difference, over users and seeds.
      - name: degrees_of_freedom
        data_type: *float
        description: Of the t test.
      - name: p_value
        data_type: *float
        description: Two-sided, against no difference, 0 to 1.
      - name: q_value
        data_type: *float
        description: The p-value after Benjamini and Hochberg's adjustment over the experiment's rows.
      - name: verdict
        data_type: string
        description: One of better, worse, inconclusive and too_few_users.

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

  - name: user_accuracy
    description: >
      How good is each user's list? One row per algorithm and user, as a mean over folds and seeds.
    config: *mart
    columns:
      - *experiment
      - *algorithm
      - name: user_id
        data_type: string
        description: The user's id, as text.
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
