"""The manual's links, and the README's first screen."""

import re
import sys

import pytest
from support.builds import ROOT, run
from support.words import unmarked

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def anchors_of(page):
    headings = re.findall("^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere_and_the_readme_lists_every_page():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(
            r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
        ):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


@pytest.mark.integration
def test_the_readme_shows_what_its_first_audit_prints(tmp_path):
    printed = run([sys.executable, ROOT / "examples" / "first_audit.py"], tmp_path)
    audit, repair = re.findall("```text\n(.*?)```", PAGES[0].read_text(encoding="utf-8"), re.S)
    assert " ".join(printed.split()).startswith(" ".join(unmarked(audit).split()))
    assert repair.startswith("Passed") and unmarked(repair) in printed
