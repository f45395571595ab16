version: 2

seeds:
  - name: audit_paper_claims
    description: >
      Internal. The figures and claims of Lin, Sonboli, Mobasher and Burke (2019), in our words.
      A claim holds when `measure`, less any `less_measure`, lies strictly between `low` and `high`.
    config:
      alias: bias_audit_paper_claims  # dbt may load a seed before the first model has looked at what is there.
      enabled: >-
        {{ (var('audit_standalone', project_name == 'bias_audit') is true
        and target.type == 'duckdb') | as_bool }}
      column_types:
        position: integer
        claim_number: integer
        printed: text
        low: double
        high: double
        slip_value: double
