version: 2

anchors:
  # Only here can `enabled` see the vars of a project that installs this package.
  - &enabled
    enabled: >-
      {{ (var('audit_standalone', project_name == 'bias_audit') is true
      or var('audit_inputs', none) is not none) | as_bool }}

models:
  - name: int_audit__fold_spread
    description: Internal. How each disparity varies over folds.
    config: *enabled
  - name: int_audit__log_caveats
    description: Internal. Habits of a log that bear on a whole algorithm.
    config: *enabled
  - name: int_audit__stock_caveats
    description: Internal. Where what could be shown or chosen puts verdicts in doubt.
    config: *enabled
  - name: int_audit__shared_sums
    description: Internal. Sums of products over the users whom two arms share.
    config: *enabled
  - name: int_audit__cell_caveats
    description: Internal. The caveats that bear on each cell.
    config: *enabled
  - name: int_audit__user_calibration
    description: Internal. Miscalibration per view, history and user.
    config: *enabled
  - name: int_audit__sampled_groups
    description: Internal. Each group's totals over its sampled users.
    config: *enabled
  - name: int_audit__cohort_sizes
    description: Internal. The users and choices of each group.
    config: *enabled
  - name: int_audit__chosen_items
    description: Internal. Choices per view, segment and item.
    config: *enabled
  - name: int_audit__group_items
    description: Internal. Choices per group and item.
    config: *enabled
  - name: int_audit__shown_items
    description: Internal. Slots per view, group and item.
    config: *enabled
  - name: int_audit__taste_bands
    description: Internal. Sums per view, group, category and band of taste.
    config: *enabled
  - name: int_audit__popularity_effects
    description: Internal. How far popularity alone would move each cell.
    config: *enabled
  - name: int_audit__user_scores
    description: Internal. Each user's scores, and their differences from the baseline's.
    config: *enabled
  - name: int_audit__score_estimates
    description: Internal. Each group's mean scores, with intervals.
    config: *enabled
  - name: int_audit__tastes
    description: Internal. Sums per view, segment, category and taste.
    config: *enabled
  - name: int_audit__history_bands
    description: Internal. Choices per view, segment, popularity band and category.
    config: *enabled
  - name: int_audit__list_errors
    description: Internal. Experiments with nothing to audit or compare. Any row stops the build.
    config: *enabled
  - name: int_audit__left_out
    description: Internal. The users and slots that experiments leave out.
    config: *enabled
  - name: int_audit__algorithms
    description: Internal. The views that are published, under their names.
    config: *enabled
  - name: int_audit__fits
    description: Internal. Each algorithm's view, or the views of its seeds.
    config: *enabled
  - name: int_audit__popularity
    description: Internal. Each item's popularity and band.
    config: *enabled
  - name: int_audit__taste_slopes
    description: Internal. Each view's and group's taste slope, and its lost tastes.
    config: *enabled
  - name: int_audit__cause_parts
    description: Internal. Each cell's change in share, split by cause.
    config: *enabled
  - name: int_audit__read_cells
    description: Internal. Each cell under each second reading.
    config: *enabled
  - name: int_audit__small_categories
    description: Internal. The cells whose category runs out of items.
    config: *enabled
  - name: int_audit__derived_attributes
    description: Internal. The attributes that were made from the history.
    config: *enabled
  - name: int_audit__arms
    description: Internal. Whom each algorithm served, beside its baseline.
    config: *enabled
  - name: int_audit__arm_caveats
    description: Internal. The groups whose arms cannot be compared.
    config: *enabled
  - name: int_audit__memberships
    description: Internal. The members of each cut.
    config: *enabled
  - name: int_audit__other_slots
    description: Internal. Sums over a cut's users, of its slots and their others.
    config: *enabled
  - name: int_audit__cut_gaps
    description: Internal. Each cut's excess beside that of all other slots.
    config: *enabled
  - name: int_audit__lost_slots
    description: Internal. Each group's slots that hold no known item, and are not audited.
    config: *enabled
  - name: int_audit__drift
    description: Internal. Each category's excess in people's own latest choices.
    config: *enabled
  - name: int_audit__fair_ranges
    description: Internal. The excess that is fair, for each view and category.
    config: *enabled
  - name: int_audit__cells
    description: Internal. Each group's estimates, with their fair range.
    config: *enabled
  - name: int_audit__moves
    description: Internal. The share of each group's slots that has moved.
    config: *enabled
  - name: int_audit__followed_lists
    description: Internal. How much of the history is choices from the audited lists, and how much chance explains.
    config: *enabled
  - name: int_audit__turned_cells
    description: Internal. The cells where leaving doubtful rows out would make or unmake a finding.
    config: *enabled
  - name: int_audit__swayed_cells
    description: Internal. The cells whose verdict would turn if each user counted once.
    config: *enabled
  - name: int_audit__user_relevance
    description: Internal. Each user's nDCG under an algorithm, and their tenth of history length.
    config: *enabled
  - name: int_audit__relevance_gaps
    description: Internal. Each group's nDCG over that of others who are as active.
    config: *enabled
  - name: int_audit__relevance_changes
    description: Internal. Each group's nDCG over the baseline's.
    config: *enabled
  - name: int_audit__account
    description: Internal. The users and slots of each group that were served, judged and left out.
    config: *enabled
  - name: int_audit__service
    description: Internal. How long and how often empty each group's lists are.
    config: *enabled
  - name: int_audit__shortfalls
    description: Internal. The clearest way in which each group is served less.
    config: *enabled
  - name: int_audit__ceilings
    description: Internal. The ceilings that slots which were left out would break.
    config: *enabled
