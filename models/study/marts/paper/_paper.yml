version: 2

anchors:
  # Only here can `enabled` see the vars of a project that installs this package.
  - &enabled
    enabled: >-
      {{ (var('audit_standalone', project_name == 'bias_audit') is true
      and target.type == 'duckdb') | as_bool }}
  - &mart {<<: *enabled, access: public, contract: {enforced: true}}
  - &float "{{ 'double precision' if target.type == 'postgres' else 'double' }}"

models:
  - name: paper_claims
    description: >
      Which of the paper's figures and claims hold? One row per claim; empty without the paper
      preset.
    config: *mart
    columns:
      - name: experiment
        data_type: string
        description: The experiment, as named in audit_experiments.
      - name: claim
        data_type: string
        description: The figure or claim.
      - name: claim_number
        data_type: integer
        description: Which of the ten claims it is part of; null for a printed figure.
      - name: printed
        data_type: string
        description: What the paper says.
      - name: measured
        data_type: *float
        description: What this build measures.
      - name: rule
        data_type: string
        description: When the claim counts as reproduced.
      - name: status
        data_type: string
        description: >
          reproduced, not_reproduced or paper_slip; not_measured if its algorithm or experiment was
          not run.
      - name: reason
        data_type: string
        description: Why the printed figure is a slip.
      - name: position
        data_type: integer
        description: Sorts the claims.
      - name: seed_count
        data_type: bigint
        description: How many seeds were trained. `measured` and `status` are of their mean.
      - name: reproduced_seed_count
        data_type: bigint
        description: Under how many of them, taken alone, it is reproduced.

  - name: int_audit__paper_measures
    description: Internal. The figures that claims are checked against.
    config: *enabled
