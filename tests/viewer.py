"""Opening a report as a reader would."""

import shutil

import pytest

QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]


def view(path):
    """The page's text. Fails on a console error, a dialog, a request or a broken picture."""
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    assert path.stat().st_size < 15e6
    events, requests = [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        page = browser.new_context(offline=True).new_page()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda happened: events.append(str(happened)))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
        text = page.inner_text("body")
        browser.close()
    assert not events and len(widths) > 1 and all(widths)
    assert len([url for url in requests if not url.startswith("data:")]) == 1
    return text
