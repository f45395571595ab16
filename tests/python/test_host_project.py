"""As a package in someone else's dbt project. The cases that need several more builds run with the engines."""

import json
from graphlib import TopologicalSorter

import pytest
from support.engines import postgres_server
from support.host import HOSTILE, VARIABLES, Host, assert_keeps_three_nights

UNFINISHED = "tested its policy on an unfinished run"


def parents_of_our_models(nodes):
    ours = {key for key in nodes if key.startswith("model.bias_audit.")}
    return {key: ours & set(nodes[key]["depends_on"]["nodes"]) for key in sorted(ours)}


def nodes_of(host):
    return json.loads((host.folder / "target" / "manifest.json").read_bytes())["nodes"]


def test_it_audits_the_hosts_models_and_keeps_three_nights_whatever_is_configured(tmp_path, demo):
    assert_keeps_three_nights(host := Host(tmp_path))
    findings = "select distinct category, excess_disparity from audit.findings order by 1"
    assert host.sql(findings) == [("A", 1), ("B", -1)]
    assert host.sql("select count(score) from main.recommendations") == [(200,)]
    assert not (tmp_path / "output").exists()
    for nodes in (nodes_of(host), demo.manifest["nodes"]):
        first = [key for key, parents in parents_of_our_models(nodes).items() if not parents]
        assert first == ["model.bias_audit.stg_audit__progress"]


@pytest.mark.engines
def test_on_postgres_too(tmp_path):
    with postgres_server() as environment:
        assert_keeps_three_nights(host := Host(tmp_path, environment))
        # Our own materialization takes the tables over, and pays no heed to the rest.
        host.configure({key: value for key, value in HOSTILE.items() if key != "+materialized"})
        host.show(0, 1)
        host.dbt("build", "--full-refresh")
        assert host.nights() == [None, "new", "persisting", "resolved"]


@pytest.mark.engines
def test_a_run_in_many_tasks_is_recorded_and_one_with_gaps_fails_with_the_reason(tmp_path):
    host = Host(tmp_path).configure(require_ref_searches_node_package_before_root=True)
    host.dbt("build", "--empty")
    assert UNFINISHED in host.dbt("test", "--select", "audit_policy", expect=2)
    assert host.nights() == []
    host.dbt("run", "--select", "package:shop", "package:tracking")
    order = TopologicalSorter(parents_of_our_models(nodes_of(host))).static_order()
    names = [key.rpartition(".")[2] for key in order]
    gate = names.index("gate")
    for task in (names[:1], names[1 : gate - 1], [names[gate - 1]], ["gate"], names[gate + 1 :]):
        selected = [f"package:bias_audit,{name}" for name in task]
        host.dbt("build", "--indirect-selection", "buildable", "--select", *selected or ["events"])
    assert host.nights() == [None]

    host.show(0, 2)
    assert UNFINISHED in host.dbt("build", "--select", "bias_audit.monitoring", expect=2)
    log = host.dbt("build", "--exclude", "int_audit__counts", expect=2)
    assert "It lacks int_audit__counts. Run" in log
    host.dbt("run", "--select", "int_audit__counts")  # Its children are now older than it.
    assert UNFINISHED in host.dbt("test", "--select", "audit_policy", expect=2)
    assert host.nights() == [None]

    assert "FAIL 6" in host.dbt("build", "--select", "shop.recommendations+", expect=1)
    assert host.nights() == [None, "new"]

    for kind in ("view", "incremental"):
        log = host.configure({"+materialized": kind, "+on_schema_change": "fail"}).dbt(
            "build", expect=1
        )
        assert f"sets `+materialized: {kind}` for bias-audit's models too" in log
        assert host.nights() == [None, "new"]
    host.configure({"shop": {"+materialized": "view"}}, {**VARIABLES, "audit_seed": 1}).dbt("build")
    assert host.nights() == [None, "new", "persisting"]
