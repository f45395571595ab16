"""The report's page, in a real browser."""

import csv
import io
import re
from datetime import timedelta

import bias_audit
import pytest
from bias_audit.reports.page.page import render_page
from bias_audit.reports.summary.formats import markdown_text
from bias_audit.reports.summary.summary import Summary
from bias_audit.reports.text import wording
from playwright.sync_api import expect
from support.browser import opened
from support.models import Model
from support.runs import START, Runs, shown, tilted
from support.shops import Shop
from support.words import unmarked

pytestmark = pytest.mark.integration

PHONE = {"viewport": {"width": 390, "height": 844}}
FORMULA = '=1+1, "Art"'


def night(counts, users=range(200)):
    """The last of several nights, on each of which so many of 200 users get a sixth A."""
    runs = Runs()
    for day, count in enumerate(counts):
        own = users if day == len(counts) - 1 else range(200)
        lists = shown(
            lambda user, count=count: tilted(5 + (user < count))(user),
            users=own,
            at=START + timedelta(4 + day),
        )
        policy = {"fail_on": "new", "first_run": "baseline", "confirm_runs": 4}
        runs.run(lists, genders=lambda user: "FM"[user % 2], policy=policy)
    return runs.as_reported()


def audit_of(kind):
    shop = Shop(3)
    if kind == "comparison":
        inputs = shop.inputs(shop.lists("live"), shop.lists("it's next", 3, who="gender == 'F'"))
        inputs["items"] = shop.items.replace({"Art": FORMULA})
        return bias_audit.audit(**inputs, groups=["gender", "age"], compare_to="live")._audit()
    if kind == "caveats":
        inputs = shop.inputs(shop.lists(boost=2)) | {
            "items": shop.items[shop.items.item_id % 7 > 0]
        }
        inputs["interactions"] = shop.interactions.query("user_id % 3 > 0")
        return bias_audit.audit(**inputs, groups=["gender"])._audit()
    if kind == "simulation":
        options = {"algorithms": {"item_knn": {}}, "feedback": {"rounds": 2, "repeats": 1}}
        return bias_audit.audit(
            **bias_audit.demo_data(400, 150), groups=["gender"], **options
        )._audit()
    return night([100, 150]) if kind == "pending" else night([200, 0], range(70))


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    made, folder = {}, tmp_path_factory.mktemp("pages")

    def page_of(kind):
        if kind not in made:
            made[kind] = audit_of(kind), folder / f"{kind}.html"
            made[kind][1].write_text(render_page(Summary.of(made[kind][0]), None), encoding="utf-8")
        return made[kind]

    return page_of


FIRST_SCREENS = {
    "comparison": "Not ready to ship: it's next has 1 problem.*For users with gender F, Beer.*Next:",
    "caveats": "Failed: served has.*Beer.*Next: Clear the caveat",
    "simulation": "a simulation of the feedback loop, which is not a forecast.*Failed: item_knn",
    "pending": "Passed for now: served seems to show.*not confirmed yet.*Next: Nothing yet",
    "unconfirmed": "Passed for now: this run can neither confirm nor clear 1 problem.*Next:",
}
each_page = pytest.mark.parametrize("kind", FIRST_SCREENS)


def choose(page, **labels):
    for name, label in labels.items():
        page.locator(f"select[name={name}]").select_option(label=label)


def downloaded(page):
    with page.expect_download() as download:
        page.get_by_text("Download as CSV").click()
    return list(csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig"))))


@each_page
def test_on_a_phone_the_answer_is_on_the_first_screen_and_nothing_scrolls_sideways(pages, kind):
    with opened(pages(kind)[1], **PHONE) as page:
        page.wait_for_selector("#cells tbody tr")
        first_screen = page.evaluate(
            """[...document.querySelectorAll("header p")].filter((p) => p.getBoundingClientRect().bottom <= 844)
            .map((p) => p.innerText).join(" ")"""
        )
        assert re.search(FIRST_SCREENS[kind], unmarked(first_screen))
        page.evaluate("document.querySelectorAll('details').forEach((own) => own.open = true)")
        assert page.evaluate(
            """[document.documentElement, ...document.querySelectorAll(".scroll, td, img")]
            .filter((own) => own.scrollWidth > 390 || own.getBoundingClientRect().right > 390).length"""
        ) == 0  # fmt: skip
        name, verdict = (
            page.locator(f"#cells td.{own}").first.bounding_box() for own in ("name", "verdict")
        )
        assert 0 <= verdict["y"] - name["y"] < 60
        assert page.evaluate(
            """[...document.querySelectorAll("a[href^='#']")].map((a) => a.hash.slice(1).split("?")[0])
            .filter((id) => !document.getElementById(id))"""
        ) == []  # fmt: skip


@each_page
def test_a_view_is_exact_and_can_be_sent_downloaded_and_printed(pages, kind):
    audit, path = pages(kind)
    cells = audit.rows("bias_disparity", "main")
    wanted = sorted(
        (row for row in cells if row["user_group"] == "M"),
        key=lambda row: round(100 * row["excess_disparity"]),
    )
    with opened(path) as page:
        rows = page.locator("#cells tbody tr")
        choose(page, group="gender M", sort="Excess, lowest first")
        expect(rows).to_have_count(len(wanted))
        texts, address = rows.all_inner_texts(), page.url
        page.get_by_role("button", name="Clear").click()
        expect(page.locator("#match-count")).to_have_text(
            f"{len(cells)} of {len(cells)} rows match."
        )

        page.goto(address)
        page.reload()
        expect(rows).to_have_count(len(wanted))
        assert rows.all_inner_texts() == texts
        saved = downloaded(page)
        assert {row["Group"] for row in saved} == {"gender M"}
        assert sorted(float(row["Excess"]) for row in saved) == pytest.approx(
            sorted(row["excess_disparity"] for row in wanted), abs=1e-9
        )
        headings = page.locator("#cells th button").all_text_contents()
        assert {key.removesuffix(" from").removesuffix(" to") for key in saved[0]} == {*headings}

        page.emulate_media(media="print")
        expect(rows.last).to_be_visible()
        expect(page.locator("#filters")).to_be_hidden()
        expect(page.locator("#left-out")).to_be_visible()
        expect(page.locator("#explorer > p")).to_contain_text(
            f"group gender M. Printed here: {len(wanted)}. Left out: 0 more that match, and {len(cells) - len(wanted)}"
        )


def test_every_group_and_category_gives_its_one_row_with_the_figures_of_the_summary(pages):
    audit, path = pages("comparison")
    with opened(path) as page:
        rows = page.locator("#cells tbody tr")
        for cell in audit.rows("bias_disparity", "main", algorithm="it's next"):
            group = (
                "everyone"
                if cell["user_group"] == "all"
                else f"{cell['group_attribute']} {cell['user_group']}"
            )
            choose(page, algorithm="it's next", group=group, category=cell["category"])
            [text] = rows.all_inner_texts()
            assert (
                f"\t{wording.expected(cell)}\t{wording.shown(cell)}\t{wording.change(cell['excess_disparity'])}\t"
                in text
            )
        choose(page, group="gender F", category=FORMULA)
        assert [row["Category"] for row in downloaded(page)] == [f"'{FORMULA}"]
        rows.first.get_by_role("button").click()
        query = page.locator("#cells pre").inner_text().partition("where")[2]
        assert len(audit.marts["bias_disparity"].filter(query)) == 1

        page.goto(f"{path.as_uri()}#explore?category=Gone")
        expect(page.locator("#match-count")).to_contain_text("This audit has no category Gone")


def test_a_story_names_each_category_that_links_to_it_and_focus_survives_show_more(pages):
    audit, path = pages("comparison")
    with opened(path) as page:
        sizes = [
            int(text) for text in page.locator("#cells td[data-heading=Size]").all_inner_texts()
        ]
        assert sizes == sorted(sizes, reverse=True)
        page.locator("#show-more").press("Enter")
        expect(page.locator("#cells tbody tr").nth(25).get_by_role("button")).to_be_focused()
        linked = page.locator("#cells tbody tr:has(a)").all()
        assert len(linked) == len(audit.findings)
        for row in linked:
            category = row.locator("[data-heading=Category]").inner_text()
            assert category in page.locator(row.locator("a").get_attribute("href")).text_content()
        page.get_by_text("Its findings").first.click()
        expect(page.locator("#cells tbody tr")).to_have_count(audit.stories[0]["finding_count"])


def test_a_jump_keeps_the_view_and_takes_the_focus_and_a_search_finds_one_group(pages):
    audit, path = pages("comparison")
    with opened(path, permissions=["clipboard-read", "clipboard-write"]) as page:
        page.get_by_label("Search").fill("gender F")
        groups = page.locator("#cells td[data-heading=Group]")
        expect(groups).to_have_count(len(audit.rows("bias_disparity", "main", user_group="F")))
        assert set(groups.all_inner_texts()) == {"gender F"}
        for link in (page.locator("#cells td a").first, page.locator("nav a[href='#method']")):
            link.press("Enter")
            expect(page.locator(link.get_attribute("href"))).to_be_focused()
            assert page.url.endswith(f"{link.get_attribute('href')}?search=gender+F")
        page.reload()
        expect(page.get_by_label("Search")).to_have_value("gender F")
        expect(page.locator("#method")).to_be_in_viewport()
        page.get_by_role("button", name="Copy link").click()
        expect(page.locator("#copied")).to_have_text("The link is copied.")
        assert page.evaluate("navigator.clipboard.readText()").endswith("#explore?search=gender+F")


@each_page
def test_the_first_printed_sheet_has_no_code_and_says_what_was_judged(pages, kind):
    with opened(pages(kind)[1]) as page:
        sheet = page.locator("main > :first-child")
        expect(sheet).to_be_hidden()
        page.emulate_media(media="print")
        text = sheet.inner_text()
        assert sheet.locator("code, pre").count() == 0 and sheet.bounding_box()["height"] < 950
    assert not re.search(r"\w_\w|[={}]|\btable\b", re.sub("“.*?”", "", text))
    for words in (
        "What was audited:",
        "Groups that were judged:",
        "Relevance:",
        "not a legal test",
    ):
        assert words in text
    assert "Scale:" in text or not len(pages(kind)[0].marts["reference_points"])


def test_the_contents_have_the_trend_and_the_repair(pages, tmp_path):
    model = Model()
    model.audit(model.candidates(3)).repair().save_report(tmp_path / "repair.html")
    for path, title in {
        pages("pending")[1]: "Trend",
        tmp_path / "repair.html": "The repair",
    }.items():
        with opened(path) as page:
            link = page.locator("nav").get_by_role("link", name=title)
            expect(page.locator(link.get_attribute("href"))).to_contain_text(title)


def test_a_floor_is_called_one_and_an_auditor_gets_the_rows_of_the_file(tmp_path):
    shop = Shop(0)
    items = shop.items.assign(category=shop.items.category + "|All")
    items.to_csv(tmp_path / "items.csv", index=False)
    inputs = shop.inputs(shop.lists()) | {"items": tmp_path / "items.csv"}
    result = bias_audit.audit(**inputs, category_separator="|", against={"Eggs": {"at_least": 0.1}})
    result.save_report(tmp_path / "page.html")
    with opened(tmp_path / "page.html") as page:
        expect(page.locator("#cells td[data-heading=Expected]")).to_have_text("at least 10%")
        assert downloaded(page)[0]["Target"] == "at least"
        expect(page.locator("#method")).to_contain_text("Any result but a floor or a ceiling is")
        expect(page.locator("main")).to_contain_text(
            "A square with none may be met, or inconclusive."
        )
        row = page.locator("#record tr", has_text="items.csv")
        expect(row.locator("[data-heading=Rows]")).to_have_text("2,000")


def test_a_caveats_evidence_starts_with_the_row_that_it_quotes(tmp_path):
    shop = Shop(0, 3000)
    lists = shop.lists()
    is_moved = (lists.item_id % 5 == 3) & lists.user_id.isin(
        shop.users.query("age == 'teen'").user_id
    )
    lists["rank"] = (lists["rank"] - 20 * is_moved).groupby(lists.user_id).rank().astype(int)
    result = bias_audit.audit(**shop.inputs(lists), groups=["gender", "age"])
    result.save_report(tmp_path / "page.html")
    with opened(tmp_path / "page.html") as page:
        expect(page.locator("#caveat-1")).to_contain_text(
            re.compile("“Dance” is off by .* age “teen”")
        )
        expect(page.locator("#caveat-1 tbody tr").first).to_contain_text("age teenDance")


def test_each_caveat_links_to_its_evidence(pages):
    audit, path = pages("caveats")
    with opened(path) as page:
        expect(page.locator("#trust")).to_contain_text("Partly.")
        links = page.locator("header").get_by_role("link", name="Evidence").all()
        assert len(links) == len(audit.caveats) == 2
        for link in links:
            expect(
                page.locator(link.get_attribute("href")).locator("tbody tr").first
            ).to_be_visible()
        expect(page.locator("header")).to_contain_text(
            re.compile(r'One such id is "0", where items has ids such as "1"')
        )


def test_the_page_reads_without_javascript_and_tells_the_story_of_the_table(pages):
    audit, path = pages("comparison")
    with opened(path, java_script_enabled=False) as page:
        expect(page.locator("#stories")).to_contain_text(
            f"too much “{audit.stories[0]['category']}”"
        )
        expect(page.locator("#stories")).to_contain_text("The group is treated differently")
        expect(page.locator("#explorer")).to_be_hidden()


def test_a_label_cannot_reorder_our_words_or_become_markdown():
    shop = Shop(0)
    inputs = shop.inputs(shop.lists("1. www.example.com @all `x`", 3))
    result = bias_audit.audit(
        **inputs | {"items": shop.items.replace({"Beer": "\u202eevil\u200f"})}
    )
    for text in (result.stories.headline[0], str(result)):
        assert ", “\u2068evil\u200f\u2069” is" in text
    assert markdown_text("1. www.example.com @all") == "1\\. www\\.example.com @\u2060all"
    assert "@all" not in re.sub("`` .*? ``", "", unmarked(result.to_markdown()))
