version: 2

anchors:
  # Only here can `enabled` see the vars of a project that installs this package.
  - &enabled
    enabled: >-
      {{ (var('audit_standalone', project_name == 'bias_audit') is true
      or var('audit_inputs', none) is not none) | as_bool }}

models:
  - name: stg_audit__errors
    description: Internal. What is wrong with the inputs. Any row stops the build.
    config: *enabled
  - name: stg_audit__experiments
    description: Internal. Each experiment with the bounds of its window.
    config: *enabled
  - name: stg_audit__input_summary
    description: Internal. Row counts and a fingerprint of each input.
    config: *enabled
  - name: stg_audit__interactions
    description: Internal. One row per window of history, user and item.
    config: *enabled
  - name: stg_audit__item_categories
    description: Internal. One row per item and category.
    config: *enabled
  - name: stg_audit__items
    description: Internal. One row per item in any input.
    config: *enabled
  - name: stg_audit__served_errors
    description: Internal. What is wrong with the served lists. Any row stops the build.
    config: *enabled
  - name: stg_audit__served_lists
    description: Internal. One row per served list and item, ranked from 1.
    config: *enabled
  - name: stg_audit__served_systems
    description: Internal. One row per spelling of a served algorithm.
    config: *enabled
  - name: stg_audit__served_users
    description: Internal. One row per user with a served list.
    config: *enabled
  - name: stg_audit__user_attributes
    description: Internal. Each stated attribute value, banded and under its commonest spelling.
    config: *enabled
  - name: stg_audit__users
    description: Internal. One row per user with interactions.
    config: *enabled
