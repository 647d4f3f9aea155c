"""Opening a page as a reader would."""

import shutil
from contextlib import contextmanager

import pytest

QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]


@contextmanager
def chromium():
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        yield browser
        browser.close()


@contextmanager
def watched(browser):
    """A tab with a storage of its own. Fails on a console error, a dialog or a request."""
    events, requests = [], []
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda happened: events.append(str(happened)))
        page.on("request", lambda request: requests.append(request))
        yield page
        fetched = [request.url for request in requests if not _opens_a_file(request)]
    assert not events
    assert not [url for url in fetched if not url.startswith("data:")]


def _opens_a_file(request):
    return request.is_navigation_request() and request.url.startswith("file:")


def view(path):
    """The page's text. Fails as `watched` does, and on a broken picture."""
    with chromium() as browser, watched(browser) as page:
        assert path.stat().st_size < 15e6
        page.goto(path.as_uri())
        widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
        assert len(widths) > 1 and all(widths)
        return page.inner_text("body")
