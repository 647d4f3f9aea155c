import pytest

from reviewing import Reviewer, fit, paint_batch, run
from viewer import chromium, watched


@pytest.fixture(scope="package")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture(scope="package")
def tab(browser):
    with watched(browser, local_images=True) as page:
        page.set_default_timeout(60_000)
        yield page


@pytest.fixture
def reviewer(tab, tmp_path):
    tab.set_viewport_size({"width": 1400, "height": 800})
    yield Reviewer(tab, tmp_path)
    if tab.url.startswith("file:"):
        tab.evaluate("localStorage.clear()")


@pytest.fixture(scope="package")
def classifier(tmp_path_factory):
    return fit(tmp_path_factory.mktemp("classifier"), ["label"])


@pytest.fixture(scope="package")
def both(tmp_path_factory):
    return fit(tmp_path_factory.mktemp("both"), ["label", "labels"])


@pytest.fixture
def batch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return paint_batch(tmp_path / "batch").name


@pytest.fixture(scope="package")
def pages(tmp_path_factory, classifier, both):
    folder = tmp_path_factory.mktemp("pages")
    for name, model in {"answers": classifier, "tagged": both}.items():
        run("review", model, paint_batch(folder / "batch"), "-o", folder / f"{name}.html")
    return folder


@pytest.fixture
def answers(reviewer, pages):
    """At a classifier's answers for the batch, whose first group is the eight yellow images."""
    return reviewer.visit(pages / "answers.html")


@pytest.fixture
def tagged(reviewer, pages):
    """The same, for a model with keywords too."""
    return reviewer.visit(pages / "tagged.html")
