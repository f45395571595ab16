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
  - &user_id
    name: user_id
    data_type: string
    description: The user's id, as text.
  - &item_id
    name: item_id
    data_type: string
    description: The item's id, as text.

models:
  - name: input_checksums
    description: Which files were read? One row per input that bias-audit loaded from the user's files or frames.
    config: *mart
    columns:
      - name: input_name
        data_type: string
        description: One of interactions, items, served_lists and users.
      - name: file_count
        data_type: bigint
        description: How many files it has. Null for a frame.
      - name: sha256
        data_type: string
        description: >
          The file's SHA-256; of several, the SHA-256 of theirs, sorted and each on a line. Null above 500 MB.
      - name: row_count
        data_type: bigint
        description: How many rows it has as it was given, before any is split, merged or dropped. Null above 500 MB.

  - name: input_columns
    description: What was each column taken for? One row per input and column.
    config: *mart
    columns:
      - name: input_name
        data_type: string
        description: One of interactions, items, served_lists and users.
      - name: column_name
        data_type: string
        description: As the input names it. A record's fields stand in its place, where they were read.
      - name: used_as
        data_type: string
        description: >
          Our name for it, such as occurred_at; or attribute, keep or drop. Several are parted by commas. Null if no
          figure rests on the column, though it may be searched.

  - name: cohorts
    description: Who is in each experiment? One row per group.
    config: *mart
    data_tests:
      - bias_audit.unique_key:
          name: cohorts_has_a_unique_key
          arguments: {table: cohorts, columns: [experiment, group_attribute, user_group]}
    columns:
      - *experiment
      - *group_attribute
      - *user_group
      - *user_count
      - name: interaction_count
        data_type: bigint
        description: Distinct user and item pairs.
      - name: item_count
        data_type: bigint
        description: Items that the group chose.
      - name: catalog_item_count
        data_type: bigint
        description: Items in the experiment's categories, chosen or not.
      - name: density
        data_type: *float
        description: Interactions / (users x catalogue items), 0 to 1.
      - name: is_of_lists
        data_type: boolean
        description: Whether a column of the lists defines it. Its users are then those who were given such a list.

  - name: input_preference_ratios
    description: What does each group choose? One row per group and category, over the whole cohort.
    config: *mart
    data_tests:
      - bias_audit.unique_key:
          name: input_preference_ratios_has_a_unique_key
          arguments: {table: input_preference_ratios, columns: [experiment, group_attribute, user_group, category]}
    columns:
      - *experiment
      - *group_attribute
      - *user_group
      - name: category
        data_type: string
        description: The item category.
      - *user_count
      - name: preference_ratio
        data_type: *float
        description: Share of the group's interactions that is in the category, 0 to 1.
      - name: catalog_item_count
        data_type: bigint
        description: Items in the category.
      - name: catalog_share
        data_type: *float
        description: The category's share of the experiment's catalogue, 0 to 1.

  - name: recommendations
    description: >
      What did each system list? One row per slot, cut to list_length, for users in the cohort.
    config: *mart
    columns:
      - *experiment
      - name: algorithm
        data_type: string
        description: The trained, served or re-ranked system.
      - name: fold
        data_type: integer
        description: The fold whose held-out rows the list did not see; null if none.
      - name: served_at
        data_type: timestamp
        description: When the list was served, in UTC; null if not given.
      - *user_id
      - name: rank
        data_type: integer
        description: Place in the list, from 1.
      - *item_id
      - name: score
        data_type: *float
        description: The system's own score, if any. Higher ranks first.
      - name: is_audited
        data_type: boolean
        description: False for an item outside the experiment's categories.
      - name: seed
        data_type: bigint
        description: The seed of the fit; null where training has no luck in it.

  - name: title_matches
    description: Which item does each title mean? One row per title in the lists, where they are matched by title.
    config: *mart
    columns:
      - name: title
        data_type: string
        description: As the lists wrote it, without its number or bullet.
      - name: outcome
        data_type: string
        description: >
          `exact` or `typo` if it means one item, `ambiguous` if several fit as well, and `invented` if none does.
      - name: item_id
        data_type: string
        description: The item's id; null if the title is ambiguous or invented.
      - name: item_title
        data_type: string
        description: The item's own title, or those of up to five items that fit.
      - name: slot_count
        data_type: bigint
        description: How often the lists have it, at any rank.

  - name: unmatched_titles
    description: >
      Whose lists hold titles that mean no one item? One row per algorithm and group, if there are any such titles.
    config: *mart
    columns:
      - *experiment
      - name: algorithm
        data_type: string
        description: The served or re-ranked system.
      - *group_attribute
      - *user_group
      - name: slot_count
        data_type: bigint
        description: All the group's slots within list_length.
      - name: invented_count
        data_type: bigint
        description: Those whose title no item has.
      - name: ambiguous_count
        data_type: bigint
        description: Those whose title fits several items.
      - name: unmatched_share
        data_type: *float
        description: Their share of what would be audited with them, under the experiment's weights, 0 to 1.

  - name: unjudged_lists
    description: >
      What were users shown who have no history in the experiment? One row per served algorithm and
      category.
    config: *mart
    columns:
      - *experiment
      - name: algorithm
        data_type: string
        description: The trained, served or re-ranked system.
      - name: category
        data_type: string
        description: The item category.
      - *user_count
      - name: slot_count
        data_type: bigint
        description: How many slots those users got, within list_length.
      - name: output_preference_ratio
        data_type: *float
        description: Share of those slots that is in the category, 0 to 1.

  - name: user_groups
    description: >
      Who is in each group? One row per experiment, user and attribute.
    config: *mart
    columns:
      - *experiment
      - name: user_id
        data_type: string
        description: The user's id, as text.
      - *group_attribute
      - *user_group
