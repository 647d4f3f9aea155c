"""Opening a page as a reader would."""

import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

AXE = Path(sys.prefix) / "axe/node_modules/axe-core/axe.min.js"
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
def watched(browser, local_images=False, **device):
    """A tab with a storage of its own. Fails on a console error, a dialog or a request.

    With `local_images` the page may look for image files, which need not be there.
    """
    events, requests = [], []
    with browser.new_context(offline=True, **device) as context:
        page = context.new_page()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda happened: events.append(str(happened)))
        page.on("request", lambda request: requests.append(request))
        yield page
        fetched = [request.url for request in requests if not _opens_a_file(request, local_images)]
    assert not [event for event in events if not (local_images and "FILE_NOT_FOUND" in event)]
    assert not [url for url in fetched if not url.startswith("data:")]


def _opens_a_file(request, local_images):
    is_image = local_images and request.resource_type == "image"
    return (request.is_navigation_request() or is_image) and request.url.startswith("file:")


def go(page, address):
    """To a view of the report, by its part of the address."""
    page.evaluate(
        """address => location.hash === address || new Promise(done => {
            addEventListener("hashchange", () => done(), {once: true});
            location.hash = address;
        })""",
        f"#{address}",
    )


def every_view(page):
    """The report's views in turn, with all that is folded in them unfolded."""
    for name in page.evaluate("views.map(view => view.id || view.parentElement.id)"):
        go(page, name)
        page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
        yield name


def layout_faults(page):
    """What makes the page scroll sideways, chart text under 11 pixels or cut off, broken images."""
    return page.evaluate(
        """async () => {
        const shown = (tag) => [...document.querySelectorAll(tag)].filter(e => e.checkVisibility());
        const small = (text) => {
            const {a, b} = text.getScreenCTM();
            return parseFloat(getComputedStyle(text).fontSize) * Math.hypot(a, b) < 11;
        };
        const cut = (text) => {
            const [own, all] = [text, text.ownerSVGElement].map(e => e.getBoundingClientRect());
            return Math.max(all.left - own.left, own.right - all.right, all.top - own.top) > 1;
        };
        const texts = shown("svg text").filter(text => text.getBoundingClientRect().width);
        const broken = await Promise.all(shown("img").map(i => i.decode().catch(() => i.alt)));
        return [
            document.documentElement.scrollWidth > innerWidth && "too wide",
            ...texts.filter(small).map(text => `small: ${text.textContent}`),
            ...texts.filter(cut).map(text => `cut: ${text.textContent}`),
            ...broken,
        ].filter(Boolean);
    }"""
    )


def barriers(page):
    """What axe-core finds serious or critical in what is shown."""
    if not AXE.is_file():
        pytest.skip(f"needs axe-core: npm install --no-save --prefix {AXE.parents[2]} axe-core")
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text(encoding="utf-8"))
    found = page.evaluate("axe.run({resultTypes: ['violations']}).then(found => found.violations)")
    return [
        f"{rule['id']}: {node['html'][:200]}"
        for rule in found
        for node in rule["nodes"]
        if node["impact"] in ("serious", "critical")
    ]


def rows_of(block):
    """The rows that a table shows, as lists of their cells' texts."""
    return block.locator("tbody tr:visible").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.textContent.trim()))"
    )


def block(page, title):
    """The table or figure under this heading, in the current view."""
    return page.locator(".block:visible").filter(has=page.locator("h3", has_text=title)).first


@contextmanager
def report(path):
    with chromium() as browser, watched(browser) as page:
        assert path.stat().st_size < 15e6
        page.goto(path.as_uri())
        yield page


def look_through(page, width, scheme, with_axe=True):
    """The text of every view. Fails on a fault of layout, and on a barrier."""
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)
    texts = []
    for name in every_view(page):
        assert not layout_faults(page) + (barriers(page) if with_axe else []), name
        texts.append(page.inner_text("main"))
    return "\n".join(texts)
