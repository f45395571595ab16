version: 2

anchors:
  # Only here can `enabled` see the vars of a project that installs this package.
  - &enabled
    enabled: >-
      {{ (var('audit_standalone', project_name == 'bias_audit') is true
      or var('audit_inputs', none) is not none) | as_bool }}

models:
  - name: int_audit__input_summary
    description: Internal. Row counts of each input.
    config: *enabled
  - name: int_audit__input_errors
    description: Internal. What is wrong with the inputs. Any row stops the build.
    config: *enabled
  - name: int_audit__served_errors
    description: Internal. What is wrong with the served lists. Any row stops the build.
    config: *enabled
  - name: int_audit__yardstick_errors
    description: Internal. Stops the build at targets that cannot be met, or that name nothing.
    config: *enabled
  - name: int_audit__cohort_errors
    description: Internal. Cohorts that are empty or too large. Any row stops the build.
    config: *enabled
  - name: int_audit__input_repairs
    description: Internal. What was dropped, merged or assumed in reading the inputs.
    config: *enabled
