"""Nothing that a host project says may cost it a table or its history, or let a breach pass."""

import shutil
from contextlib import nullcontext

import pytest
from support.engines import postgres_server
from support.host import VARIABLES, Host

pytestmark = pytest.mark.engines

ONE_SCHEMA = "{% macro generate_schema_name(name, node) %}{{ generate_schema_name_for_env(name, node) }}{% endmacro %}"
SHARED_BY_TARGETS = """
{% macro generate_schema_name(name, node) %}{{ name or "main" }}{% endmacro %}
{% macro generate_alias_name(name, node) %}shop_{{ name or node.name }}{% endmacro %}
"""
HISTORY = ("audit_runs", "audit_history", "audit_check_history", "audit_story_history")
FIRST_MODEL = ("--select", "+stg_audit__progress")


def test_in_the_hosts_one_schema_our_names_give_way_and_an_earlier_history_goes_on(tmp_path):
    host = Host(tmp_path)
    host.dbt("build")
    for table in HISTORY:  # Where a release that had no prefix kept them.
        host.sql(f"create table main.{table} as from audit.{table}")
    host.sql("drop schema main_bias_audit cascade; create table main.checks as select 7 as own")
    host.write("macros/schemas.sql", ONE_SCHEMA)
    host.write("models/cohorts.sql", "select 8 as own")
    host.write("models/stg_audit__users.sql", "select 9 as own")
    host.write("models/reader.sql", "select * from {{ ref('bias_audit', 'findings') }}")
    host.show(0, 2)
    log = host.dbt("build", expect=1)
    assert "FAIL 6 audit_policy" in log and "the history is copied from" in log
    assert host.nights("main.bias_audit_") == [None, "new"]
    assert host.nights("main.") == [None]
    assert host.sql("from main.checks, main.cohorts, main.stg_audit__users") == [(7, 8, 9)]
    assert host.sql("select count(score) from main.recommendations") == [(200,)]
    assert host.sql("select count(*) from main.reader") == [(6,)]


@pytest.mark.parametrize("engine", ["duckdb", "postgres"])
def test_no_schema_costs_a_table_or_the_history_and_no_pull_request_is_a_baseline(tmp_path, engine):
    with postgres_server() if engine == "postgres" else nullcontext() as server:
        host = Host(tmp_path, server).configure({"bias_audit": {"+schema": "marts"}})
        # Its columns are all among ours, and no model or source names it.
        host.sql(
            "create schema main_marts; create table main_marts.recommendations as "
            "select 'main' as experiment, 'live' as algorithm, 1 as user_id, 2 as item_id, 1 as rank"
        )
        for selection in ([], ["--select", "package:bias_audit,recommendations"]):
            log = host.dbt("run", *selection, expect=1)
            assert "would replace" in log and '"recommendations", which it did not build' in log
        built = "select table_name from information_schema.tables where table_schema = 'main_marts'"
        assert host.sql(built) == [("recommendations",)]
        assert host.sql("select item_id from main_marts.recommendations") == [(2,)]

        host.show(0, 2)
        host.configure().dbt("build")  # A true first run is a baseline.
        host.show(0, 1)
        host.dbt("build")
        assert host.nights() == ["new", "resolved"]
        shutil.copytree(tmp_path / "target", tmp_path / "production")

        host.show(0, 2)
        host.write(
            "models/recommendations.sql", "-- Changed.\n" + host.read("models/recommendations.sql")
        )
        slim = [
            "build",
            "--target",
            "ci",
            "-s",
            "state:modified+",
            "--defer",
            "--state",
            "production",
        ]
        for _ in range(2):
            log = host.dbt(*slim, expect=1)
            assert "FAIL 6 audit_policy" in log and "give the experiment `compare_to`" in log
        assert host.nights("pull_request_bias_audit.") == []
        log = host.dbt("build", "--target", "ci", expect=1)
        assert "FAIL 6 audit_policy" in log and "the first run here is no baseline" in log
        host.dbt(
            "clone", "--target", "ci", "--state", "production", "--full-refresh", "-s", *HISTORY
        )
        assert host.nights("pull_request_bias_audit.") == ["new", "resolved"]

        log = host.configure({"bias_audit": {"+schema": "moved"}}).dbt("build", expect=1)
        assert f"Put the config back, or move {', '.join(HISTORY)} to main_moved" in log
        for table in HISTORY:
            host.sql(f"create table main_moved.{table} as select * from audit.{table}")
        assert "FAIL 6 audit_policy" in host.dbt("build", expect=1)
        assert host.nights("main_moved.") == ["new", "resolved", "new"]


def test_a_hosts_own_names_hide_no_history_and_a_pull_request_adds_to_none(tmp_path):
    host = Host(tmp_path).configure({"bias_audit": {"+access": "public"}})
    host.write("macros/names.sql", SHARED_BY_TARGETS)
    host.dbt("build")
    shutil.copytree(tmp_path / "target", tmp_path / "production")
    host.show(0, 2)
    assert "is not recorded" in host.dbt(
        "build", "--target", "ci", "--state", "production", expect=1
    )
    assert host.nights("bias_audit.shop_") == [None]
    log = host.configure({"bias_audit": {"+schema": "moved"}}).dbt("build", *FIRST_MODEL, expect=1)
    assert 'history is in "shop"."bias_audit"."shop_audit_runs"' in log


def test_a_config_that_would_let_a_breach_pass_is_named(tmp_path):
    host = Host(tmp_path)
    for name, value in {
        "severity": "warn",
        "error_if": ">100",
        "limit": 0,
        "fail_calc": "0",
        "enabled": False,
    }.items():
        log = host.configure(tests={f"+{name}": value}).dbt("build", *FIRST_MODEL, expect=1)
        assert f"sets `+{name}: {str(value).lower()}` for bias-audit's tests too" in log

    never_fails = {**VARIABLES, "audit_policy": {"fail_on": "none"}}
    host.configure(variables=never_fails, tests={"+severity": "warn"}).dbt("build", *FIRST_MODEL)

    host.show(0, 2)
    strict = {**VARIABLES, "audit_policy": {"fail_on": "any"}}
    harmless = {"+limit": 5, "+warn_if": ">100", "shop": {"+severity": "warn"}}
    assert "FAIL 5 audit_policy" in host.configure(None, strict, harmless).dbt("build", expect=1)
    log = host.configure(None, strict, {"+severity": "warn"}).dbt(
        "test", "-s", "audit_policy", expect=1
    )
    assert "sets `+severity: warn`" in log
