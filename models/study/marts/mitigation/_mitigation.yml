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

models:
  - name: repairs
    description: "Does a repair pass, and who pays for it? One row per re-ranker with `method: auto` and group."
    config: *mart
    columns:
      - *experiment
      - *algorithm
      - *group_attribute
      - *user_group
      - name: base
        data_type: string
        description: The system that was repaired.
      - name: is_passed
        data_type: boolean
        description: Whether the repaired lists pass an audit of their own. The same in every group.
      - name: is_unchanged
        data_type: boolean
        description: Whether the base's lists were left as they are.
      - name: attributes
        data_type: string
        description: The attributes that serving must pass, with commas between them; null if none.
      - name: user_count
        data_type: bigint
        description: How many users the row rests on.
      - name: ndcg_loss_share
        data_type: *float
        description: Share of the base's nDCG that is lost. Below 0 is a gain. Null with nothing to score against.
      - name: changed_share
        data_type: *float
        description: Share of slots that hold an item which the base did not list, 0 to 1.
      - name: pull
        data_type: *float
        description: Above 0, items are chosen more by each person's taste than the base chose them; below 0, less.
      - name: ordering_pull
        data_type: *float
        description: The same, when the chosen items are put in order.
      - name: replaces_the_order
        data_type: boolean
        description: Whether the log had pinned, re-ordered or empty slots, which the repair does not keep.

  - name: rerank_offsets
    description: >
      What must serving add to scores to repair a group? One row per repair or group re-ranker, fold, group
      and category.
    config: *mart
    columns:
      - *experiment
      - *algorithm
      - name: fold
        data_type: integer
        description: The fold whose held-out rows the list did not see; null if none.
      - *group_attribute
      - *user_group
      - name: category
        data_type: string
        description: The item category.
      - name: score_offset
        data_type: *float
        description: >
          Add it to an item's score, times the item's weight in the category. For `method: auto`, scores are in
          standard deviations of their list.
      - name: tie_break
        data_type: *float
        description: >
          Also add uniform noise from 0 to this, so that tied users do not all switch at once.
      - name: score_basis
        data_type: string
        description: >
          `score`: the model's own, so they replace any offsets in use. `rank`: 1 / log2(rank + 1) of the
          logged order, so they add to whatever made that order.
      - name: target_ratio
        data_type: *float
        description: The output ratio aimed at, 0 to 1.
      - name: reached_ratio
        data_type: *float
        description: The output ratio reached, 0 to 1.
      - name: shortfall
        data_type: *float
        description: Target less reached.
      - name: shortfall_reason
        data_type: string
        description: Why the target was missed; null if it was met.
      - name: depth
        data_type: integer
        description: The offsets were fitted for this many of the best candidates. Apply them to no more.
      - name: is_bounded
        data_type: boolean
        description: Whether the offset was held back, as the target is out of reach or rests on few lists.
      - name: breaks_ties_by_user
        data_type: boolean
        description: Whether many users have the same candidates, so that the noise also follows their id.
      - name: unseen_user_count
        data_type: bigint
        description: How many users met the category, in a half that a second fit did not see.
      - name: unseen_excess_disparity
        data_type: *float
        description: The excess that the second fit leaves on that half, over all folds. 0 is best.
      - name: unseen_ci_low
        data_type: *float
        description: Lower end of its 95% interval.
      - name: unseen_ci_high
        data_type: *float
        description: Upper end of its 95% interval.
      - name: ordering_offset
        data_type: *float
        description: "For `method: auto`: what takes the place of score_offset when the chosen items are put in order."
      - name: mean_taste
        data_type: *float
        description: "For `method: auto`: the category's mean share of a history, which the pull starts from."

  - name: rerank_items
    description: >
      Which offsets apply to an item? One row per experiment, item and category; none without a re-ranker.
    config: *mart
    columns:
      - *experiment
      - name: item_id
        data_type: string
        description: The item's id, as text.
      - name: category
        data_type: string
        description: The item category.
      - name: weight
        data_type: *float
        description: How much the item counts in the category, 0 to 1.

  - name: mitigation_tradeoffs
    description: What does a repair cost? One row per re-ranker, strength and group.
    config: *mart
    data_tests:
      - bias_audit.unique_key:
          name: mitigation_tradeoffs_has_a_unique_key
          arguments: {table: mitigation_tradeoffs, columns: [experiment, algorithm, strength, group_attribute, user_group]}
    columns:
      - *experiment
      - *algorithm
      - name: strength
        data_type: *float
        description: From 0 (lists unchanged) to 1.
      - *group_attribute
      - *user_group
      - name: base
        data_type: string
        description: The system that was re-ranked.
      - name: user_count
        data_type: bigint
        description: How many users the row rests on.
      - name: mean_absolute_excess_disparity
        data_type: *float
        description: >
          Mean absolute excess over the categories that min_group_size users met. Lower is closer to
          what users chose.
      - name: max_absolute_excess_disparity
        data_type: *float
        description: The largest absolute excess over those categories.
      - name: miscalibration
        data_type: *float
        description: >
          Mean KL divergence of a user's list from their history (Steck, 2018), 0 to 4.6. Lower is
          better.
      - name: ndcg
        data_type: *float
        description: >
          nDCG at list_length on held-out items, 0 to 1. Higher is better. Null with nothing held
          out.
      - name: ndcg_loss_share
        data_type: *float
        description: Share of the base's nDCG that is lost. Below 0 is a gain.
      - name: changed_share
        data_type: *float
        description: Share of slots that hold an item which the base did not list, 0 to 1.
      - name: finding_count
        data_type: bigint
        description: >
          Categories whose interval lies beyond the tolerance, with enough users and share moved.
      - name: is_within_policy
        data_type: boolean
        description: Whether finding_count is 0 in every group at this strength.
      - name: is_cheapest
        data_type: boolean
        description: Whether this strength costs least among those that leave no finding.
      - name: taste_slope
        data_type: *float
        description: As in taste_fit.
