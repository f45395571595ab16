"""The report's page, in a real browser."""

import html
import re

import bias_audit
import numpy as np
import pytest
import yaml
from bias_audit.reports.formats import markdown_text
from playwright.sync_api import expect
from support.browser import opened
from support.simulation import World


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    world = World(np.random.default_rng(0), [300, 300, 3], np.array([0.5, 0.3, 0.2]))
    inputs = world.inputs(
        world.lists(algorithm="fair"), world.lists({(1, 2): 1.5}, algorithm="it's live")
    )
    result = bias_audit.audit(**inputs, groups=["team"])
    path = tmp_path_factory.mktemp("page") / "report.html"
    result.save_report(path)
    return result, path


def test_cells_can_be_filtered_searched_sorted_and_traced(audited):
    result, path = audited
    with opened(path) as page:
        rows, count = page.locator("#cells tbody tr"), page.locator("#match-count")
        # Two systems, three categories, and everyone and two teams. The third team is too small to show.
        expect(count).to_have_text("18 of 18 cells match.")
        page.locator("select[name=algorithm]").select_option(label="it's live")
        page.locator("select[name=group_attribute]").select_option(label="team")
        expect(rows).to_have_count(6)

        page.locator("button[name=excess]").press("Enter")
        expect(rows.first).to_contain_text(re.compile("team 1.*amplified"))
        page.locator("button[name=excess]").press("Enter")
        expect(rows.first).to_contain_text("dampened")
        page.locator("select[name=verdict]").select_option(label="amplified")
        expect(rows).to_have_count(1)

        rows.first.get_by_role("button").click()
        [cell] = result.query(page.locator("#cells pre").inner_text()).itertuples()
        assert (cell.algorithm, cell.user_group, cell.category) == ("it's live", "1", "2")

        page.get_by_text("Its cells").first.click()
        expect(rows).to_have_count(int(result.stories.finding_count[0]))
        page.locator("input[name=search]").fill("FAIR team")
        expect(count).to_have_text("6 of 18 cells match.")


def test_the_page_reads_without_javascript_and_every_output_tells_the_same_story(audited):
    result, path = audited
    [headline] = result.stories.headline
    assert re.fullmatch(
        r"Of 10 items, .*team.* 1.* chose 2 in 2, and it's live shows them 5\.", headline
    )
    assert headline in str(result)
    with opened(path, java_script_enabled=False) as page:
        expect(page.locator("header")).to_contain_text(headline)
        expect(page.locator("#stories")).to_contain_text("The group is treated differently")
        expect(page.locator("#explorer")).to_be_hidden()


def test_the_settings_that_a_story_offers_can_be_pasted(audited):
    [offered] = re.findall(r"audit_algorithms:<pre>(.*?)</pre>", audited[1].read_text("utf-8"))
    assert yaml.safe_load(html.unescape(offered)) == {
        "it's live_fair": {"type": "rerank", "base": "it's live", "attribute": "team"}
    }


def test_a_label_cannot_reorder_our_words_or_become_markdown():
    world = World(np.random.default_rng(0), [300], np.array([0.5, 0.3, 0.2]))
    inputs = world.inputs(world.lists({(0, 2): 1.5}, algorithm="1. www.example.com @all"))
    items = inputs["items"].to_pandas().replace({"category": {2: "\u202eevil\u200f"}})
    result = bias_audit.audit(**{**inputs, "items": items})
    assert "in \u2068evil\u200f\u2069, and" in result.stories.headline[0]
    assert markdown_text("1. www.example.com @all") == "1\\. www\\.example.com @\u2060all"
