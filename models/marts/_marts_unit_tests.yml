anchors:
  - &one_algorithm
    input: ref('bias_audit', 'int_audit__algorithms')
    rows: [{view_key: 1, experiment: x, experiment_key: 1, algorithm: s}]
  - &one_segment
    input: ref('bias_audit', 'int_audit__groups')
    rows: [{experiment: x, experiment_key: 1, segment_key: 1, cut_key: 0, is_cut: false, group_attribute: all, user_group: all}]
  - &all_sampled
    input: ref('bias_audit', 'int_audit__sampled_groups')
    rows:
      - {view_key: 1, group_attribute: all, user_group: all, user_count: 4, sum_m: 8, sample_share: 1, stands_for_its_group: true}
  - &policy
    input: ref('bias_audit', 'stg_audit__settings')
    rows: [{tolerance: 0.1, min_share_change: 0.01, min_group_size: 30}]
  - &everyone {view_key: 1, group_attribute: all, user_group: all}
  - &cohort {experiment: x, group_attribute: all, user_group: all}

unit_tests:
  - name: density_is_over_the_whole_catalogue
    model: cohorts
    given:
      - input: ref('bias_audit', 'int_audit__cohort_sizes')
        rows: [{<<: *cohort, user_count: 2, interaction_count: 2}]
      - input: ref('bias_audit', 'int_audit__group_items')
        rows: [{<<: *cohort, item_key: 1}]
      - input: ref('bias_audit', 'int_audit__catalog')
        rows: [{experiment: x, catalog_item_count: 2}]
    expect:
      rows: [{user_count: 2, interaction_count: 2, item_count: 1, catalog_item_count: 2, density: 0.5}]

  - name: an_input_ratio_is_pooled_and_an_unchosen_category_is_zero
    model: input_preference_ratios
    given:
      - input: ref('bias_audit', 'cohorts')
        rows: [{<<: *cohort, interaction_count: 4}]
      - input: ref('bias_audit', 'int_audit__group_items')
        rows:
          - {<<: *cohort, experiment_key: 1, item_key: 1, amount: 3}
          - {<<: *cohort, experiment_key: 1, item_key: 2, amount: 1}
      - input: ref('bias_audit', 'int_audit__catalog')
        rows:
          - {experiment: x, experiment_key: 1, item_key: 1, category: A, weight: 0.5, is_first_row: true, is_first_item: true}
          - {experiment: x, experiment_key: 1, item_key: 1, category: C, weight: 0.5, is_first_row: false, is_first_item: true}
          - {experiment: x, experiment_key: 1, item_key: 2, category: C, weight: 1, is_first_row: true}
          - {experiment: x, experiment_key: 1, item_key: 3, category: B, weight: 1, is_first_row: true, is_first_item: true}
    expect:
      rows: [{category: A, preference_ratio: 0.375}, {category: B, preference_ratio: 0}, {category: C, preference_ratio: 0.625}]

  - name: verdicts_use_the_excess_and_q_values_adjusted_over_the_experiment
    description: Four p-values of ranks 1, 2, 3 and 4 are scaled by 4, 2, 4/3 and 1, and kept in order.
    model: bias_disparity
    given:
      - *one_algorithm
      - *policy
      - input: ref('bias_audit', 'int_audit__experiments')
        rows: [{experiment: x}]
      - input: ref('bias_audit', 'int_audit__fold_spread')
        rows: []
      - input: ref('bias_audit', 'int_audit__catalog')
        rows: [{category_key: 1, is_first_item: true}]
      - input: ref('bias_audit', 'int_audit__cell_caveats')
        rows: [{<<: *everyone, category: doubted, caveat: heavy_users, can_hide: true}]
      - input: ref('bias_audit', 'int_audit__fair_ranges')
        rows: [{view_key: 1, category_key: 1, yardstick: history, drift_down: 0, drift_up: 0, fair_low: -0.1, fair_high: 0.1}]
      - input: ref('bias_audit', 'int_audit__cells')
        format: csv
        rows: |
          view_key,group_attribute,user_group,category_key,fair_low,fair_high,category,category_user_count,output_preference_ratio,expected_preference_ratio,excess_disparity,excess_ci_low,excess_ci_high,p_value
          1,all,all,1,-0.1,0.1,up,30,0.1,0.2,0.3,0.05,0.6,0.001
          1,all,all,1,-0.1,0.1,down,30,0.1,0.2,-0.3,-0.5,-0.2,0.01
          1,all,all,1,-0.1,0.1,unsure,30,0.1,0.2,0.3,-0.2,0.9,0.4
          1,all,all,1,-0.1,0.1,flat,30,0.1,0.2,0.02,-0.05,0.09,0.5
          1,all,all,1,-0.1,0.1,doubted,30,0.1,0.2,0.02,-0.05,0.09,
          1,all,all,1,-0.1,0.1,new,30,0.1,0,,,,
          1,all,all,1,-0.1,0.1,few,29,0.1,0,,,,
    expect:
      rows:
        - {category: up, q_value: 0.004, verdict: amplified}
        - {category: down, q_value: 0.02, verdict: dampened}
        - {category: unsure, q_value: 0.5, verdict: inconclusive}
        - {category: flat, q_value: 0.5, verdict: calibrated}
        - {category: doubted, q_value: null, verdict: inconclusive}
        - {category: new, q_value: null, verdict: introduced}
        - {category: few, q_value: null, verdict: too_few_users}

  - name: users_who_never_met_a_category_still_count_as_never_choosing_it
    model: disparity_by_taste
    given:
      - *one_algorithm
      - *one_segment
      - *all_sampled
      - input: ref('bias_audit', 'int_audit__estimates')
        rows: [{<<: *everyone, category_key: 1, basis: group, yardstick: history}]
      - input: ref('bias_audit', 'int_audit__tastes')
        format: csv
        rows: |
          view_key,cut_key,segment_key,category_key,taste,user_count,m,b,e
          1,0,1,1,0,1,2,1,0
          1,0,1,1,250000000,1,2,1,0.5
          1,0,1,1,1000000000,1,2,2,2
    expect:
      rows:
        - {band: never, user_count: 2, output_preference_ratio: 0.25, excess_disparity: null}
        - {band: 20-30%, user_count: 1, output_preference_ratio: 0.5, excess_disparity: 1}
        - {band: only, user_count: 1, output_preference_ratio: 1, excess_disparity: 0}

  - name: a_gap_adds_the_two_margins_in_squares
    model: disparity_gaps
    given:
      - *one_algorithm
      - *policy
      - input: ref('bias_audit', 'input_preference_ratios')
        rows: []
      - input: ref('bias_audit', 'int_audit__cut_gaps')
        rows: []
      - input: ref('bias_audit', 'accuracy_gaps')
        rows: []
      - input: ref('bias_audit', 'int_audit__estimates')
        format: csv
        rows: |
          view_key,group_attribute,user_group,category,basis,excess_disparity,excess_ci_low,excess_ci_high
          1,gender,F,A,group,1,0.625,1.75
          1,gender,F,A,rest,0.25,-0.75,0.75
    expect:
      rows: [{gap: 0.75, ci_low: 0.125, ci_high: 2}]

  - name: the_ndcg_gap_is_against_all_other_users
    model: accuracy_gaps
    given:
      - *one_algorithm
      - input: ref('bias_audit', 'int_audit__relevance_gaps')
        rows: []
      - input: ref('bias_audit', 'int_audit__score_estimates')
        rows:
          - {<<: *everyone, basis: own, measure: ndcg, user_count: 4, score: 0.5}
          - {view_key: 1, group_attribute: gender, user_group: F, basis: own, measure: ndcg, user_count: 2, score: 0.25}
    expect:
      rows: [{user_group: F, other_ndcg: 0.75, gap: -0.5}]

  - name: exposure_counts_unshown_items_as_zeros
    description: Slots of 3, 1, 0 and 0 differ by 20 over all ordered pairs, and 20 / (2 * 4 * 4) is 0.625.
    model: exposure
    given:
      - *one_algorithm
      - input: ref('bias_audit', 'int_audit__fits')
        rows: [{view_key: 1, experiment: x, algorithm: s}]
      - *one_segment
      - input: ref('bias_audit', 'cohorts')
        rows: [{<<: *cohort, catalog_item_count: 4, interaction_count: 4}]
      - input: ref('bias_audit', 'int_audit__shown_items')
        rows:
          - {<<: *everyone, experiment_key: 1, item_key: 1, amount: 3}
          - {<<: *everyone, experiment_key: 1, item_key: 2, amount: 1}
      - input: ref('bias_audit', 'int_audit__catalog')
        rows:
          - {experiment_key: 1, item_key: 1, category_count: 2, is_first_row: true}
          - {experiment_key: 1, item_key: 2, category_count: 1, is_first_row: true}
      - input: ref('bias_audit', 'int_audit__popularity')
        rows: [{experiment_key: 1, item_key: 1, user_count: 4, band: head}]
      - input: ref('bias_audit', 'int_audit__history_bands')
        rows: [{view_key: 1, cut_key: 0, segment_key: 1, popularity_sum: 8, whole_amount: 4}]
      - *all_sampled
      - input: ref('bias_audit', 'int_audit__views')
        rows: [{view_key: 1, kind: served}]
      - input: ref('bias_audit', 'int_audit__cuts')
        rows: [{experiment_key: 1, context_key: 0, cut_key: 0}]
      - *policy
      - input: ref('bias_audit', 'int_audit__cell_sums')
        rows: []
      - input: ref('bias_audit', 'int_audit__slots')
        rows:
          - {view_key: 1, experiment_key: 1, context_key: 0, segment_key: 1, is_audited: true}
          - {view_key: 1, experiment_key: 1, context_key: 0, segment_key: 1, is_audited: false}
    expect:
      rows:
        - {coverage_share: 0.5, gini: 0.625, popularity_lift: 0.5, categories_per_item: 1.75, audited_slot_share: 0.5, long_tail_share: 0.25}

  - name: items_contribute_in_the_direction_of_the_verdict
    model: contributing_items
    given:
      - *one_algorithm
      - input: ref('bias_audit', 'bias_disparity')
        rows: [{<<: *cohort, algorithm: s, category: A, yardstick: history, verdict: dampened, shown_total: 4}]
      - *one_segment
      - *all_sampled
      - input: ref('bias_audit', 'int_audit__chosen_items')
        rows:
          - {view_key: 1, cut_key: 0, segment_key: 1, item_key: 1, amount: 4}
          - {view_key: 1, cut_key: 0, segment_key: 1, item_key: 3, amount: 4}
          - {view_key: 0, cut_key: 0, segment_key: 1, item_key: 1, amount: 1}
      - input: ref('bias_audit', 'int_audit__catalog')
        rows:
          - {experiment: x, category: A, item_key: 1, weight: 1}
          - {experiment: x, category: A, item_key: 2, weight: 1}
      - input: ref('bias_audit', 'int_audit__shown_items')
        rows: [{<<: *everyone, item_key: 2, amount: 1}]
      - input: ref('bias_audit', 'int_audit__items')
        rows: [{item_key: 1, item_id: lost}, {item_key: 2, item_id: gained}]
    expect:
      rows: [{item_id: lost, rank: 1, share_change: -0.5}]

  - name: the_scorecard_averages_the_judged_disparities
    model: scorecard
    given:
      - input: ref('bias_audit', 'taste_fit')
        rows: []
      - input: ref('bias_audit', 'accuracy')
        rows: []
      - input: ref('bias_audit', 'bias_disparity')
        rows:
          - {excess_disparity: 0.5, verdict: amplified}
          - {excess_disparity: -0.25, verdict: inconclusive}
          - {verdict: introduced}
          - {excess_disparity: 20, verdict: too_few_users}
    expect:
      rows: [{mean_absolute_excess_disparity: 0.375, flagged_category_count: 2}]
