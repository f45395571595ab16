"""A misspelt key or a bad value stops the build before any work. One pass reports them all."""

import json
import re

import duckdb
import jsonschema
import pytest
import yaml
from bias_audit import AuditError
from bias_audit.inprocess.preflight import check_settings
from bias_audit.inprocess.warehouse import Warehouse
from bias_audit.settings.generate import generated_files
from bias_audit.settings.presets import PRESETS
from support.builds import ROOT, Build

EDITOR = jsonschema.Draft202012Validator(
    json.loads((ROOT / "docs" / "settings.schema.json").read_bytes())
)


def errors_for(variables):
    with pytest.raises(AuditError) as error:
        check_settings(variables, "duckdb")
    return str(error.value)


def test_the_generated_files_follow_from_the_schema():
    for name, text in generated_files():
        assert (ROOT / name).read_text(encoding="utf-8") == text, "Run `make settings`."


def test_an_editor_accepts_the_presets_and_the_projects():
    for variables in PRESETS.values():
        EDITOR.validate(variables)
    for name in ("examples/own_data/vars.yml", "tests/release/project/dbt_project.yml"):
        EDITOR.validate(
            json.loads(json.dumps(yaml.safe_load((ROOT / name).read_text()), default=str))
        )


@pytest.mark.parametrize(
    "variables",
    [
        {"audit_seed": True},
        {"audit_experiments": {"x": {"position_weight": {"geometric": 0}}}},
        {"audit_experiments": {"x": {"position_weight": [1, -1]}}},
        {"audit_experiments": {"x": {"position_weight": "lg"}}},
        {"audit_experiments": {"x": {"groups": [[]]}}},
        {"audit_inputs": {"items": {"category_separator": ["|"]}}},
        {"audit_inputs": {"interactions": {"columns": {"ratng": "r"}}}},
        {"audit_algorithms": {"wrmf": {"factors": [8, 0]}}},
        {"audit_algorithms": {"mine": {"type": "bpr", "neighbors": 5}}},
    ],
)
def test_an_editor_and_the_build_refuse_the_same_values(variables):
    assert not EDITOR.is_valid({"vars": variables})
    assert "is missing" not in errors_for(variables)


def test_the_lists_may_map_only_our_columns_and_the_attributes():
    """An editor cannot tell these apart, since the attributes are another setting."""
    inputs = {"served_lists": {"columns": {"rnk": "r", "surface": "s"}}}
    errors = errors_for(
        {"audit_inputs": inputs, "audit_experiments": {"x": {"groups": ["surface"]}}}
    )
    assert 'columns.rnk is not a setting. Did you mean "rank"?' in errors
    assert "columns.surface" not in errors


@pytest.mark.integration
def test_each_bad_value_is_named_with_its_fix(tmp_path):
    """Under dbt itself, which a project that installs only our SQL relies on."""
    build = Build(tmp_path).run(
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
        expect=2,
    )
    log = build.log
    assert not build.output.exists()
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


def test_settings_that_do_not_go_together_are_named():
    log = errors_for(
        {
            "audit_inputs": {"interactions": {"path": "a.csv", "ref": "a"}},
            "audit_experiments": {
                "x": {
                    "groups": ["gender", "a+b", ["a", "b"]],
                    "window": {},
                    "history": "before_lists",
                    "position_weight": [1],
                }
            },
            "audit_policy": {"fail_on": "regression"},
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
        "before_lists, which needs audit_inputs.served_lists",
        "Give a number for each of the list_length (10) places",
        "give an experiment a `compare_to`",
        "groups needs user attributes",
        'groups has two entries named "a+b"',
        'attribute is "age", which is not in audit_experiments.x.groups',
        'base is "wmrf", which is neither trained nor served',
    ):
        assert message in log


@pytest.mark.parametrize("engine", ["databricks", "snowflake", "bigquery"])
def test_an_engine_with_no_file_is_refused_by_name_unless_the_package_is_off(engine):
    inputs = {name: {"ref": name} for name in ("interactions", "items", "served_lists")}
    assert check_settings({"audit_inputs": inputs}, "postgres")["is_enabled"]
    with pytest.raises(AuditError, match=f"The target is {engine}, on which"):
        check_settings({"audit_inputs": inputs}, engine)
    assert not check_settings({"audit_standalone": False}, engine)["is_enabled"]


@pytest.mark.parametrize("engine", ["duckdb", "postgres", "spark"])
@pytest.mark.parametrize("is_standalone", [True, False])
def test_an_address_with_a_secret_is_refused_everywhere_and_never_repeated(engine, is_standalone):
    inputs = {
        "interactions": {"path": "s3a://key:hunter2@logs/orders"},
        "items": {"path": "s3://logs/items.csv?X-Amz-Signature=hunter2"},
        "served_lists": {"path": "abfss://logs@shop.dfs.core.windows.net/lists"},
        "movielens": {"download": "ml-1m", "url": "https://me:hunter2@127.0.0.1/ml-1m.zip"},
    }
    with pytest.raises(AuditError) as error:
        check_settings({"audit_standalone": is_standalone, "audit_inputs": inputs}, engine)
    refused = re.findall(r"audit_inputs.(\w+).\w+ is an address with a password", str(error.value))
    assert sorted(refused) == ["interactions", "items", "movielens"]
    assert "hunter2" not in str(error.value)


def test_dbt_2_is_refused_by_its_own_name():
    macros, errors = Warehouse(duckdb.connect(), {}).templates, []
    macros["dbt_version"] = "1.12.8"
    macros["check_combination"](macros["audit_settings"](), errors)
    assert errors == []
    macros.update(dbt_version="2.0.9", bias_audit={})  # There, a package does not list its macros.
    macros["check_combination"](macros["audit_settings"](), errors)
    assert errors == [
        "This is dbt 2.0.9, on which bias-audit does not run. Use dbt Core 1.11 or 1.12."
    ]


@pytest.mark.parametrize(
    ("engine", "old", "new", "message"),
    [
        ("spark", "3.5.6 303c18c", "4.0.0 fa33ea0", "spark 3.5, .* needs version 4.0 or later"),
        (
            "postgres",
            "PostgreSQL 12.22 on x86_64",
            "PostgreSQL 13.1",
            "postgres 12.22, .* 13.0 or later",
        ),
        ("duckdb", "v1.2.2", "v1.10.0", "duckdb 1.2, .* 1.3 or later"),
    ],
)
def test_an_engine_that_is_too_old_is_refused(engine, old, new, message):
    inputs = {name: {"ref": name} for name in ("interactions", "items", "served_lists")}
    macros = Warehouse(duckdb.connect(), {"audit_inputs": inputs}, engine).templates
    macros["run_query"] = lambda _: [(new,)]
    macros["require_tested_engine_version"]()
    macros["run_query"] = lambda _: [(old,)]
    with pytest.raises(AuditError, match=message):
        macros["require_tested_engine_version"]()
