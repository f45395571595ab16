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

models:
  - name: accuracy
    description: How good are the lists? One row per algorithm and group.
    config: *mart
    data_tests:
      - bias_audit.unique_key:
          name: accuracy_has_a_unique_key
          arguments: {table: accuracy, columns: [experiment, algorithm, group_attribute, user_group]}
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
      - name: adjusted_ratio
        data_type: *float
        description: >
          The group's nDCG over what other users get at its mix of tenths of history length. 1 is equal. Null if half
          of the group is in tenths that hold nobody else.
      - name: adjusted_ci_low
        data_type: *float
        description: Lower end of its 95% interval.
      - name: adjusted_ci_high
        data_type: *float
        description: Upper end of that interval.
      - name: is_beyond_chance
        data_type: boolean
        description: Whether the q_value of the gap is under 0.05.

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
          arguments: {table: exposure, columns: [experiment, algorithm, group_attribute, user_group]}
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
        description: Share of audited slots that hold an item of the tail band, 0 to 1. Null without interactions.
      - name: unshown_category_count
        data_type: bigint
        description: How many categories got no slot, of those that the yardstick gives a share.
      - name: unshown_demand_share
        data_type: *float
        description: Their part of all that the yardstick expects, 0 to 1.
      - name: unshown_category_chance
        data_type: *float
        description: How many would get no slot if as many slots were drawn by lot, in proportion to the yardstick.
      - name: unshown_demand_chance
        data_type: *float
        description: The part that those would hold.
      - name: is_much_unshown
        data_type: boolean
        description: Whether the unshown part is beyond chance by over half the tolerance, so that the summary says it.
      - name: sample_share
        data_type: *float
        description: >
          The share of the group's users whose choices popularity_lift rests on: 1 unless over 50,000 users have lists.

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
