version: 2

anchors:
  # Only here can `enabled` see the vars of a project that installs this package.
  - &enabled
    enabled: >-
      {{ (var('audit_standalone', project_name == 'bias_audit') is true
      or var('audit_inputs', none) is not none) | as_bool }}
  - &python_step
    enabled: >-
      {{ (var('audit_standalone', project_name == 'bias_audit') is true
      and target.type == 'duckdb') | as_bool }}
    materialized: table
    post_hook: "{{ bias_audit.stop_on_step_error(this) }}"

models:
  - name: stg_audit__progress
    description: Internal. The models and tests that this run has finished, over however many dbt commands.
    config: *enabled
  - name: stg_audit__settings
    description: Internal. The resolved settings and the policy, in one row.
    config: *enabled
  - name: stg_audit__accepted
    description: Internal. The accepted findings.
    config: *enabled
  - name: stg_audit__files
    description: Internal. Unpacks files and frames. One row per input, and one per repair.
    config: *python_step
  - name: stg_audit__stored
    description: Internal. Offers the published history and accepted.yml to the warehouse.
    config: *python_step
  - name: stg_audit__interactions
    description: Internal. The interactions, with our column names and types.
    config: *enabled
  - name: stg_audit__items
    description: Internal. One row per item and category.
    config: *enabled
  - name: stg_audit__served_lists
    description: Internal. One row per served slot, with our column names and types.
    config: *enabled
  - name: stg_audit__users
    description: Internal. The users, with the attributes in use.
    config: *enabled
  - name: stg_audit__uses
    description: Internal. What each column of each input is taken for.
    config: *enabled
  - name: stg_audit__columns
    description: Internal. Which attributes are columns of the lists, and which other columns are searched.
    config: *enabled
  - name: stg_audit__titles
    description: Internal. The titles in the lists, under `match`.
    config: *enabled
  - name: stg_audit__matching
    description: Internal. Finds those titles among the items.
    config: *python_step
