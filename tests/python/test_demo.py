"""The default build, with the dbt unit tests switched on."""

import json

import duckdb
from bias_audit import __version__
from jinja2 import Template
from support.browser import check_page
from support.builds import BIN, ROOT, run


def test_every_unit_test_ran_and_the_build_says_where_the_results_are(demo):
    written = sum(
        path.read_text().count("\n  - name: ") for path in ROOT.glob("models/**/*unit_tests.yml")
    )
    results = json.loads((demo.folder / "target" / "run_results.json").read_bytes())["results"]
    assert [r["status"] for r in results if r["unique_id"].startswith("unit_test")] == [
        "pass"
    ] * written
    assert str(demo.output / "report" / "index.html") in demo.log


def test_the_planted_taste_is_found_and_repaired(demo):
    verdicts = "select algorithm, verdict from bias_disparity where user_group = 'M' and category = 'Action'"
    found = dict(demo.values(verdicts))
    assert found["item_knn"] == "amplified"
    # The group re-ranker counts slots alike, and leaves Action at the top.
    assert demo.values(
        """select abs(excess_disparity) < 0.01, caveats from bias_disparity
        where (algorithm, user_group, category) = ('item_knn_by_group', 'M', 'Action')"""
    ) == [(True, "top_slots")]
    assert demo.value("select count(*) - count(distinct algorithm) from caveats") == 0
    assert demo.value("select count(*) from findings where algorithm like 'item_knn_%'") == 0
    assert demo.values(
        "select distinct changed_share from mitigation_tradeoffs where strength = 0"
    ) == [(0,)]
    assert (
        demo.value("select count(target_ratio) from rerank_offsets where shortfall_reason is null")
        == 12
    )
    assert demo.values("select distinct algorithm, is_passed from repairs") == [
        ("item_knn_repaired", True)
    ]
    assert "“item_knn_repaired” passes;" in (demo.output / "summary.md").read_text(
        encoding="utf-8"
    ).replace("\\", "")
    assert (demo.output / "repairs" / "synthetic_demo.item_knn_repaired.json").exists()


def test_the_first_screen_tells_both_planted_effects_in_five_stories_at_most(demo):
    headlines = json.loads((demo.output / "findings.json").read_bytes())["headlines"]
    assert len(headlines) <= 5
    for start in (
        "For users with gender “M”, “Action” is",
        "For users with gender “F”, “Romance” is",
    ):
        assert any(text.startswith(start) for text in headlines)


def test_trained_lists_hold_no_training_item(demo):
    leaks = """select count(*) from recommendations as r join splits as s using (experiment, user_id, item_id)
        where s.fold is distinct from r.fold"""
    assert demo.value(leaks) == 0
    assert demo.value("select count(distinct algorithm) from recommendations") == 12


def test_everything_published_is_labelled_synthetic_and_carries_the_run_id(demo):
    [(run_id, version)] = demo.values("select run_id, version from audit_runs where is_synthetic")
    assert version == __version__
    figures = list((demo.output / "report").glob("*.svg"))
    assert {figure.stem for figure in figures} == {
        png.stem for png in (demo.output / "report").glob("*.png")
    }
    for path in [
        *figures,
        *(demo.output / name for name in ("findings.json", "summary.md", "report/index.html")),
    ]:
        assert run_id in path.read_text(encoding="utf-8")
        assert "synthetic" in path.read_text(encoding="utf-8").lower()
    stamps = duckdb.sql(
        f"select distinct run_id from read_parquet('{demo.output}/marts/*', union_by_name = true)"
    )
    assert stamps.fetchall() == [(run_id,)]
    assert not (demo.output / "marts" / "splits.parquet").exists()


def test_the_report_loads_in_a_browser_with_no_errors_or_requests(demo):
    assert check_page(demo.output / "report" / "index.html") == 4


def test_the_catalogue_is_described_and_every_analysis_answers(demo):
    manifest = demo.manifest
    assert "exposure.bias_audit.bias_audit_report" in manifest["exposures"]
    nodes = manifest["nodes"].values()
    models = [node for node in nodes if node["resource_type"] == "model"]
    # A check is described by its first comment and by the manual.
    assert all(node["description"] or node["name"].startswith("check_") for node in models)
    analyses = [node for node in nodes if node["resource_type"] == "analysis"]
    assert len(analyses) == 10
    for analysis in analyses:
        sql = Template(analysis["raw_code"]).render(
            ref=lambda _, name: name, config=lambda **_: "", audit_settings=dict
        )
        assert demo.rows(sql), analysis["name"]


def test_query_prints_a_table_csv_or_json_and_cannot_write(demo):
    def query(sql, *options, expect=0):
        return run(
            [BIN / "bias-audit", "query", sql, *options], expect=expect, BIAS_AUDIT_DIR=demo.output
        )

    sql = "select '=1+1' as label, -0.5 as value, count(*) as n from cohorts"
    assert query(sql).split()[-3:] == ["=1+1", "-0.5", "3"]
    assert query(sql, "--format", "csv") == "label,value,n\n'=1+1,-0.5,3\n"
    assert json.loads(query(sql, "--format", "json")) == [{"label": "=1+1", "value": -0.5, "n": 3}]
    assert "read-only" in query("delete from audit_history", expect=2)
