import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@contextmanager
def opened(path, **options):
    """The page, which must log nothing, show no dialog and load nothing else."""
    browser_path = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if not browser_path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=browser_path, args=_QUIET)
        page, noise, requests = browser.new_page(**options), [], []
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda message: noise.append(str(message)))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        yield page
    assert noise == []
    assert {url for url in requests if not url.startswith(("data:", "blob:"))} == {path.as_uri()}


def check_page(path):
    """Load the page wide, narrow and for print. Returns how many figures it has."""
    with opened(path) as page:
        page.wait_for_selector("#cells tbody tr")
        assert page.evaluate("document.scripts.length") == 1
        for width in (1280, 360):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        images = page.evaluate("[...document.images].map(image => [image.naturalWidth, image.alt])")
        page.emulate_media(media="print")
        assert page.evaluate(
            "[...document.querySelectorAll('details:not(.drawn) table')].every(t => t.checkVisibility())"
        )
    assert all(width > 0 and alt for width, alt in images)
    return len(images)
