packages:
  - local: "old-site-packages/bias_audit"  # Kept current by `bias-audit refresh`.
