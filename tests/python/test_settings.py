"""A misspelt key or a bad value stops the build before any work. One parse reports them all."""

from support.builds import Build


def errors_for(tmp_path, variables):
    build = Build(tmp_path).run(variables, expect=2)
    assert not build.output.exists()
    return build.log


def test_each_bad_value_is_named_with_its_fix(tmp_path):
    log = errors_for(
        tmp_path,
        """
        audit_experiment: {}
        audit_preset: papr
        audit_seed: -1
        fail_on: new
        groups: [gender]
        audit_inputs: {users: {pth: x.csv}}
        audit_experiments:
          x: {categories: [NO], groups: gender, split: {folds: 1}, window: {as_of: "2026-02-30"}}
        audit_algorithms: {bpr: {learning_rate: 1e-3, factor: 8}, wrmff: {}, fair: {type: rerank}}
        audit_policy: {tolerance: 10, accepted: [{reason: known, expires: 2026-03-01}, {reason: x}]}
        """,
    )
    for message in (
        'audit_experiment is not a setting. Did you mean "audit_experiments"?',
        'audit_preset is "papr". Did you mean "paper"?',
        "fail_on belongs under audit_policy.",
        "groups belongs under audit_experiments.NAME.",
        "audit_seed is -1. Use a whole number from 0.",
        'audit_inputs.users.pth is not a setting. Did you mean "path"?',
        "audit_experiments.x.categories[0] is false. It must be text",
        'groups is "gender". Write it as a list: [gender].',
        "split.folds is 1. Use a whole number from 2 to 100.",
        'as_of is "2026-02-30". Write a date as',
        "YAML reads 1e-3 as text",
        'bpr.factor is not a setting. Did you mean "factors"?',
        'unknown type "wrmff". Did you mean "wrmf"?',
        "audit_algorithms.fair has no `base`.",
        "audit_policy.tolerance is 10. Use a decimal number from 0 to 1.",
        "audit_policy.accepted[1] has no `expires`.",
    ):
        assert message in log
    assert "accepted[0]" not in log


def test_settings_that_do_not_go_together_are_named(tmp_path):
    log = errors_for(
        tmp_path,
        {
            "audit_inputs": {"interactions": {"path": "a.csv", "ref": "a"}},
            "audit_experiments": {"x": {"groups": ["gender", "a+b", ["a", "b"]], "window": {}}},
            "audit_algorithms": {
                "wrmf": {},
                "fair": {"type": "rerank", "base": "wmrf", "attribute": "age"},
            },
        },
    )
    for message in (
        "audit_inputs.items is missing",
        "needs exactly one of `path`, `ref` and `source`",
        "window selects served lists",
        "groups needs user attributes",
        'groups has two entries named "a+b"',
        'attribute is "age", which is not in audit_experiments.x.groups',
        'base is "wmrf", which is neither trained nor served',
    ):
        assert message in log
