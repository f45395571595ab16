version: 2

anchors:
  # Only here can `enabled` see the vars of a project that installs this package.
  - &enabled
    enabled: >-
      {{ (var('audit_standalone', project_name == 'bias_audit') is true
      or var('audit_inputs', none) is not none) | as_bool }}

# A check needs no entry here: check_rows() gives it its config.
models:
  - name: int_audit__checks
    description: Internal. Every check's rows of this run, in one shape.
    config: *enabled
  - name: int_audit__arm_doubts
    description: Internal. The groups that are compared with a baseline, and the caveats that put that in doubt.
    config: *enabled
