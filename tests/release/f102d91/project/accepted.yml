# Findings that do not fail the audit. `bias-audit accept` adds to this file; commit it.
- {experiment: main, algorithm: campaign, group_attribute: all, user_group: all, category: A, excess: 0.4, reason: Spring campaign, expires: 2999-01-01}
- {experiment: main, algorithm: campaign, group_attribute: all, user_group: all, category: B, excess: -0.4, reason: Spring campaign, expires: 2999-01-01}
- {experiment: main, algorithm: campaign, group_attribute: plan, user_group: x, category: A, excess: 0.4253, reason: Spring campaign, expires: 2999-01-01}
- {experiment: main, algorithm: campaign, group_attribute: plan, user_group: x, category: B, excess: -0.4253, reason: Spring campaign, expires: 2999-01-01}
- {experiment: main, algorithm: campaign, group_attribute: plan, user_group: y, category: A, excess: 0.3747, reason: Spring campaign, expires: 2999-01-01}
- {experiment: main, algorithm: campaign, group_attribute: plan, user_group: y, category: B, excess: -0.3747, reason: Spring campaign, expires: 2999-01-01}
- {check: taste_slope, experiment: main, algorithm: campaign, group_attribute: all, user_group: all, reason: Not personal, expires: 2999-01-01}
- {check: taste_slope, experiment: main, algorithm: campaign, group_attribute: plan, user_group: x, reason: Not personal, expires: 2999-01-01}
- {check: taste_slope, experiment: main, algorithm: campaign, group_attribute: plan, user_group: y, reason: Not personal, expires: 2999-01-01}
