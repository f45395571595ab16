"""Whole audits of users' own files, as they are published."""

import base64
import gzip
import json
import re
import shutil
import sys

import numpy as np
import pytest
import yaml
from support.audits import Built
from support.browser import check_page
from support.builds import BIN, ROOT, Build, run, write_csv
from support.refreshes import command

pytestmark = pytest.mark.integration


def refreshed(folder, variables):
    project = Build(folder).initialised()
    command("refresh", folder, "--vars", variables, draws=True)
    return project


def test_the_guides_example_gives_what_the_guide_shows(tmp_path):
    guide = (ROOT / "docs" / "first-audit.md").read_text(encoding="utf-8")
    variables = (ROOT / "examples" / "own_data" / "vars.yml").read_text()
    assert variables in guide
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    build = refreshed(tmp_path, f"{variables}\naudit_policy: {{}}")
    sql, shown = re.search(
        r'bias-audit query "(.*?)"\n```\n\n```text\n(.*?)```', guide, re.DOTALL
    ).groups()
    assert run([BIN / "bias-audit", "query", sql], BIAS_AUDIT_DIR=build.output) == shown
    assert build.values(
        "select user_group, user_count from cohorts where group_attribute = 'age' order by 1"
    ) == [
        ("30 and over", 2),
        ("under 30", 2),
    ]
    assert build.values("select * from duckdb_columns() where column_name = 'user_id'") == []
    assert "Nothing could be judged" in build.page
    assert "<img" not in build.page


def test_the_architectures_query_lists_the_users_behind_its_cell(monkeypatch):
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    monkeypatch.chdir(ROOT)
    variables = yaml.safe_load((ROOT / "examples" / "own_data" / "vars.yml").read_bytes())
    built = Built(variables, "bias_disparity", "user_bias_disparity", "user_groups")
    sql = re.search(r'sql\("""(.*?)"""', page, re.DOTALL)[1]
    users = built.rows(sql)
    [cell] = built.rows(f"from bias_disparity {sql[sql.index('where') :]}")
    assert len(users) == cell["category_user_count"] > 1
    quotient = sum(user["b"] for user in users) / sum(user["e"] for user in users)
    assert cell["excess_disparity"] == pytest.approx(quotient - 1)


def test_the_worked_example_gives_what_its_page_shows(monkeypatch):
    page = (ROOT / "docs" / "method.md").read_text(encoding="utf-8")
    monkeypatch.chdir(ROOT)
    names = {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names)
    steps = re.findall(r"```sql\n([^`]*)```\n\n((?:\|.*\n)+)", page)
    assert len(steps) == page.count("```sql") >= 5
    for sql, shown in steps:
        header, _, *rows = (
            [text.strip() for text in line.strip("|").split("|")] for line in shown.splitlines()
        )
        found = names["result"].query(sql)
        assert list(found.columns) == header
        for row, expected in zip(found.values.tolist(), rows, strict=True):
            assert [v if isinstance(v, str) else f"{round(v, 4) + 0:g}" for v in row] == expected


def test_the_implicit_example_runs(tmp_path):
    log = run([sys.executable, ROOT / "examples" / "implicit_als.py"], tmp_path)
    before, after = log.split("After the repair:\n")
    assert before.count("Failed: served has") == 1
    assert after.startswith("Passed: served_repaired passes")
    assert re.search(r"is shown \[(\d+, ){9}\d+\]", after)


CATEGORIES = [
    "<script>alert(1)</script>",
    "$5 to $10",
    "=1+1",
    "{{ 1/0 }} 100%",
    'it\'s "a" \\',
    "ドラマ",
    "\U00013000",
]
NAME, ATTRIBUTE = "it's {{ x }} 100%/..", "who's {% x %}"


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """Hostile text everywhere, no ratings, a temporal split, one's own model, and re-ranked logs."""
    folder, generator = (
        tmp_path_factory.mktemp("awkward") / "it's [a] 100%",
        np.random.default_rng(0),
    )
    users = [f"secret{number}" for number in range(90)]
    events = [
        [u, i, generator.integers(1e9, 2e9)] for u in users for i in generator.choice(70, 15, False)
    ]
    served = [
        [user, item, rank]
        for user in users[1:]
        for rank, item in enumerate([0, 7, 14, *generator.permutation(range(15, 70))[:30]])
    ]
    groups = [
        [user, "<b>&" if number < 45 else "小" if number < 87 else "rare"]
        for number, user in enumerate(users)
    ]
    variables = {
        "audit_publish_user_level": True,
        "audit_policy": {},
        "audit_inputs": {
            "interactions": {
                "path": write_csv(folder / "a.csv", ["user_id", "item_id", "timestamp"], events)
            },
            "users": {"path": write_csv(folder / "b.csv", ["user_id", ATTRIBUTE], groups)},
            "items": {
                "path": write_csv(
                    folder / "c.csv",
                    ["item_id", "category"],
                    [[i, CATEGORIES[i % 7]] for i in range(70)],
                )
            },
            "served_lists": {
                "path": write_csv(folder / "d.csv", ["user_id", "item_id", "rank"], served)
            },
        },
        "audit_experiments": {
            NAME: {
                "categories": CATEGORIES,
                "groups": [ATTRIBUTE],
                "split": {"method": "temporal"},
                "list_length": 5,
            }
        },
        "audit_algorithms": {
            "mine": {"type": "examples.co_occurrence:CoOccurrence", "damping": [0, 0.5]},
            "fair": {
                "type": "rerank",
                "base": "served",
                "attribute": ATTRIBUTE,
                "compare_strengths": [0],
            },
            "short": {"type": "rerank", "base": "served", "candidates": 6, "compare_strengths": []},
            "steck": {
                "type": "rerank",
                "base": "served",
                "method": "calibrated",
                "compare_strengths": [],
            },
        },
    }
    shutil.copytree(ROOT / "examples", folder / "examples")
    return refreshed(folder, json.dumps(variables, ensure_ascii=False))


def test_labels_stay_text(awkward):
    assert {c for (c,) in awkward.values("select category from bias_disparity")} == set(CATEGORIES)
    assert awkward.values("select distinct experiment from findings") == [(NAME,)]
    assert awkward.page.count("<script") == 1
    assert "&lt;script&gt;alert(1)" in awkward.page
    assert "\\<script\\>" in (awkward.output / "summary.md").read_text(encoding="utf-8")
    assert check_page(awkward.output / "report" / "index.html") >= 3


def test_the_report_shows_no_user_and_no_small_group(awkward):
    assert awkward.value("select count(*) from bias_disparity where user_group = 'rare'") > 0
    for path in [*(awkward.output / "report").glob("*.svg"), awkward.output / "summary.md"]:
        assert not re.search(
            "secret|rare", re.sub(r"base64,[^\"]*", "", path.read_text(encoding="utf-8"))
        )
    [packed] = re.findall(r'data-packed="(.*?)"', awkward.page)
    cells = gzip.decompress(base64.b64decode(packed)).decode()
    text = re.sub(r"base64,[^\"]*", "", awkward.page.replace(packed, cells))
    assert not re.search("secret|rare", text)


def test_a_temporal_split_holds_out_a_fifth_and_ones_own_model_is_tuned(awkward):
    assert awkward.value("select count(fold) from splits") == 90 * 15 / 5
    assert awkward.values("select count(*), sum(is_chosen::int) from tuning_trials") == [(2, 1)]


def test_a_user_who_was_never_served_is_not_missed_by_the_re_rankers(awkward):
    assert awkward.values("from input_problems where problem = 'user_not_audited'") == []


def test_served_lists_are_re_ranked_or_the_shortfall_is_explained(awkward):
    def of(algorithm, column, table):
        return awkward.value(
            f"select {column} from {table} where algorithm = '{algorithm}' and user_group = 'all'"
        )

    assert of("served", "max(abs(excess_disparity))", "bias_disparity") > 2
    repaired = "algorithm = 'fair' and user_group in ('<b>&', '小')"
    assert (
        awkward.value(f"select max(abs(excess_disparity)) from bias_disparity where {repaired}")
        < 0.05
    )
    # Three users are too few to fit an offset on.
    assert awkward.values(
        "select distinct score_offset from rerank_offsets where algorithm = 'fair' and user_group = 'rare'"
    ) == [(0,)]
    assert "leaves 1 group unrepaired" in awkward.page
    assert (
        of("steck", "miscalibration", "calibration")
        < of("served", "miscalibration", "calibration") / 2
    )
    assert of("fair", "max(changed_share)", "mitigation_tradeoffs") > 0.4
    assert "too few items outside this category" in of(
        "short", "list(shortfall_reason)::text", "rerank_offsets"
    )
