"""The review page in a browser, from the command that writes it to the update that it feeds."""

import csv
import logging
import shutil
import warnings

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from PIL import Image

import semetric
from projects import write_csv
from semetric.bundle import ROOT
from semetric.cli import main
from viewer import chromium, watched

COLOURS = {"red": (200, 50, 50), "green": (50, 180, 60), "blue": (50, 60, 210)}
COLOURS |= {"yellow": (220, 210, 50)}
KNOWN = ["red", "green", "blue"]
AWKWARD = ["</script><script>alert(1)", "=SUM(A1)", "007", "NA", 'a "b", c; d', "שלום", "猫 1"]
AWKWARD += ["'=x", "'07", "-1", "1e5", "__proto__", "['a']"]


def paint(path, colour, rng):
    path.parent.mkdir(parents=True, exist_ok=True)
    pixels = np.array(COLOURS[colour]) + rng.normal(0, 5, 3) + rng.normal(0, 25, (24, 24, 3))
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(path)
    return str(path)


def run(*arguments, fails=False):
    log = logging.getLogger("semetric")
    with warnings.catch_warnings(), pytest.MonkeyPatch.context() as patch:
        for name in ("handlers", "propagate", "level"):  # the command sets these
            patch.setattr(log, name, getattr(log, name))
        done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert bool(done.exit_code) == fails, done.output
    return done.output


def fit(folder, columns, wrong=()):
    """Twelve images of each known colour. Those numbered `wrong` among the red are called green."""
    rng, rows = np.random.default_rng(0), []
    for colour in KNOWN:
        for n in range(12):
            path = paint(folder / "train" / f"{colour}{n}.png", colour, rng)
            label = "green" if colour == "red" and n in wrong else colour
            rows.append((path, label, f"{label}|{'warm' if label == 'red' else 'cool'}"))
    write_csv(tree := folder / "tree.csv", [("child", "parent")])
    with open(tree, "a") as file:
        file.writelines(f"{name},colour\n" for name in [*COLOURS, "violet"])
    table = pd.DataFrame(rows, columns=["path", "label", "labels"])[["path", *columns]]
    semetric.fit(table, features="color", taxonomy=tree).save(folder / "model.h5")
    return folder / "model.h5"


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture(scope="module")
def classifier(tmp_path_factory):
    return fit(tmp_path_factory.mktemp("classifier"), ["label"])


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    return fit(tmp_path_factory.mktemp("both"), ["label", "labels"])


@pytest.fixture
def batch(tmp_path, monkeypatch):
    rng = np.random.default_rng(1)
    for colour in COLOURS:
        for n in range(8 if colour == "yellow" else 3):
            paint(tmp_path / "batch" / "day 1" / f"{colour}{n}.png", colour, rng)
    monkeypatch.chdir(tmp_path)
    return "batch"


class Reviewer:
    def __init__(self, page, folder):
        self.page, self.folder = page, folder

    def open(self, model, *arguments, name="page.html"):
        self.model = model
        output = run("review", model, *arguments, "-o", self.folder / name)
        self.page.goto((self.folder / name).as_uri())
        return output

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def name(self, key, text, *keys):
        self.press(key)
        self.page.keyboard.insert_text(text)
        self.press(*keys, "Enter")

    def click(self, image, **options):
        self.page.click(f'.tile[title$="{image}"]', **options)

    def ids(self, within="body"):
        tiles = self.page.locator(within).first.locator(".tile")
        return tiles.evaluate_all("tiles => tiles.map(tile => tile.title.split('/').pop())")

    def decided(self):
        return int(self.page.inner_text("#progress").split()[0])

    def save(self):
        with self.page.expect_download() as download:
            self.page.click("#save")
        download.value.save_as(path := self.folder / "downloads" / "saved.csv")
        with open(path, encoding="utf-8-sig", newline="") as file:
            self.rows = list(csv.DictReader(file))
        return path

    def update(self, *options):
        self.output = run("update", self.model, self.save(), "-o", self.folder / "new.h5", *options)
        return semetric.load_model(self.folder / "new.h5")


@pytest.fixture
def reviewer(browser, tmp_path):
    with watched(browser) as page:
        yield Reviewer(page, tmp_path)


def learned(part, column="labels"):
    items = part.training.items
    names = [path.rpartition("/")[2] for path in items.paths]
    return dict(zip(names, getattr(items, column), strict=True))


def test_an_unseen_class_comes_first_as_one_group_and_is_learned(reviewer, classifier, batch, rng):
    reviewer.open(classifier, batch)
    assert sorted(reviewer.ids("section")) == [f"yellow{n}.png" for n in range(8)]
    assert reviewer.page.locator(".alikes img").count() == 3
    reviewer.click("yellow0.png")
    reviewer.press("d")
    reviewer.page.locator(".heading").first.get_by_text("Label…").click()
    reviewer.page.keyboard.type("yel")
    reviewer.page.get_by_role("option").filter(has_text="in the taxonomy").click()
    reviewer.click("red1.png")
    reviewer.press("a")

    model = reviewer.update()
    assert len(reviewer.rows) == 8 and "warning" not in reviewer.output
    assert len(model.classifier.training) == 36 + 8
    assert "yellow0.png" not in learned(model.classifier)
    assert model.predict(paint(reviewer.folder / "later.png", "yellow", rng))[0].label == "yellow"


def test_audit_corrections_need_no_training_files(reviewer, tmp_path):
    reviewer.open(fit(tmp_path, ["label"], wrong=[3]))
    assert reviewer.ids()[0] == "red3.png" and len(reviewer.ids()) == 36
    assert "likely wrong label" in reviewer.page.inner_text("#details")
    reviewer.press("1")
    reviewer.click("blue2.png")
    reviewer.page.click("#actions [data-action=drop]")
    reviewer.click("green5.png")
    reviewer.press("a")
    expected = learned(semetric.load_model(reviewer.model).classifier) | {"red3.png": "red"}
    del expected["blue2.png"]
    shutil.rmtree(tmp_path / "train")
    assert learned(reviewer.update().classifier) == expected


def test_undo_selection_and_reload(reviewer, classifier, batch):
    page = reviewer.page
    reviewer.open(classifier, batch)
    reviewer.press("Shift+A", "d")
    assert reviewer.decided() == 9
    reviewer.press("u")
    assert reviewer.decided() == 8
    reviewer.press("Control+z")
    assert reviewer.decided() == 0
    reviewer.press("Space", "ArrowRight", "ArrowRight", "Space")
    reviewer.name("l", "vio", "ArrowDown")
    order = reviewer.ids()
    reviewer.click(order[4])
    reviewer.click(order[6], modifiers=["Shift"])
    reviewer.press("d")
    assert reviewer.decided() == 5

    reviewer.open(classifier, name="audit.html")
    assert reviewer.decided() == 0
    page.goto((reviewer.folder / "page.html").as_uri())
    page.reload()
    assert reviewer.decided() == 5 and page.locator(".dropped").count() == 3
    reviewer.save()
    saved = [(row["path"].rpartition("/")[2], row["label"]) for row in reviewer.rows]
    assert saved == [(order[0], "violet"), (order[2], "violet")]


def test_another_spelling_is_warned_of_and_not_the_default(reviewer, classifier, batch):
    reviewer.open(classifier, batch)
    reviewer.press("l")
    reviewer.page.keyboard.type("Gr een")
    assert "only in case or spacing" in reviewer.page.inner_text("#name-warning")
    reviewer.press("Enter")
    reviewer.name("l", "Green", "ArrowDown")
    reviewer.name("l", "gre")
    reviewer.save()
    assert [row["label"] for row in reviewer.rows] == ["green", "Green", "gre"]


def test_awkward_names_come_back_unchanged(reviewer, both, tmp_path, rng):
    files = {f"{name.replace('/', '')}.png": name for name in AWKWARD}
    for file in files:
        paint(tmp_path / "odd" / file, "yellow", rng)
    reviewer.open(both, tmp_path / "odd")
    for file in reviewer.ids():
        reviewer.name("k", files[file])
        reviewer.name("l", files[file])
    model = reviewer.update()
    labels, tags = learned(model.classifier), learned(model.tagger, "tags")
    for file, name in files.items():
        assert labels[file] == name and name in tags[file].split("|")
    cells = [cell for row in reviewer.rows for cell in row.values()]
    assert "'007" in cells and not any(cell.startswith(tuple("=+-@")) for cell in cells)
    assert "keyword" not in "".join(s for s in reviewer.output.splitlines() if "warning" in s)

    reviewer.open(shutil.copy(tmp_path / "new.h5", tmp_path / "odd.h5"))
    order = reviewer.ids()
    for file, name in files.items():
        reviewer.page.locator(".tile").nth(order.index(file)).dispatch_event("click")
        assert reviewer.page.locator(".choice bdi").first.text_content() == name


def test_a_tagger_gains_and_loses_keywords(reviewer, tmp_path, batch):
    reviewer.open(model := fit(tmp_path, ["labels"]), batch)
    reviewer.name("Shift+K", "sun, low")
    reviewer.click("red0.png")
    reviewer.name("r", "warm")
    reviewer.click("blue0.png")
    reviewer.press("a")
    reviewer.save()
    saved = {row["path"].rpartition("/")[2]: row["labels"] for row in reviewer.rows}
    assert saved["red0.png"] == "red|" and len(saved) == 10
    tags = reviewer.update().tagger.training.items.tags
    assert sum("sun, low" in own.split("|") for own in tags) == 8

    reviewer.open(model)
    reviewer.click("green1.png")
    reviewer.press("1", "2")
    assert learned(reviewer.update().tagger, "tags")["green1.png"] == ""


def test_a_new_label_keeps_the_keywords_and_cleared_ones_are_not_lost(reviewer, both):
    reviewer.open(both)
    reviewer.click("red1.png")
    reviewer.name("r", "red")
    reviewer.name("r", "warm")
    reviewer.press("a")
    assert learned(reviewer.update().tagger, "tags")["red1.png"] == ""
    reviewer.click("blue1.png")
    reviewer.name("l", "green")
    model = reviewer.update()
    tags, labels = learned(model.tagger, "tags"), learned(model.classifier)
    assert (labels["red1.png"], tags["red1.png"]) == ("red", "")
    assert (labels["blue1.png"], tags["blue1.png"]) == ("green", "blue|cool")


def test_imported_vectors_are_reviewed_by_id(reviewer, tmp_path, rng):
    X = np.repeat(8 * np.eye(3, 6), 10, axis=0) + rng.normal(size=(30, 6))
    table = pd.DataFrame({"id": [f"t{n}" for n in range(20)], "label": ["a"] * 10 + ["b"] * 10})
    semetric.fit(table, embeddings={"mine": X[:20]}, taxonomy="flat").save(tmp_path / "m.h5")
    np.save(vectors := tmp_path / "new.npy", X[20:])
    (tmp_path / "new.ids.txt").write_text("".join(f"00{n}\n" for n in range(10)))
    assert f"--embeddings={vectors}" in reviewer.open(tmp_path / "m.h5", "--embeddings", vectors)
    assert "no picture could be read for 10" in reviewer.page.inner_text(".notices")
    reviewer.name("Shift+L", "c")
    model = reviewer.update("--embeddings", vectors)
    assert model.predict(embeddings={"mine": X[20:21]})[0].label == "c"
    assert "007" in model.classifier.training.items.ids

    reviewer.open(tmp_path / "m.h5")
    reviewer.click("t3")
    reviewer.press("d")
    assert set(table["id"]) - set(reviewer.update().classifier.training.items.ids) == {"t3"}


def test_a_manifest_gives_suggestions_and_groups(reviewer, classifier, batch, tmp_path):
    rows = [("path", "label", "group"), ("day 1/red0.png", "blue", "x"), ("gone.png", "", "")]
    write_csv(tmp_path / batch / "list.csv", rows)
    output = reviewer.open(classifier, f"{batch}/list.csv")
    assert "gone.png" in output and "gone.png" in reviewer.page.inner_text(".notices")
    reviewer.press("1")
    items = reviewer.update().classifier.training.items
    assert items.labels[items.group_names == "x"].tolist() == ["blue"]


def test_limit_keeps_the_most_doubtful_and_only_bounds_the_choices(reviewer, classifier, batch):
    output = reviewer.open(classifier, batch, "--limit", 5, "--only", "red", "--only", "blue")
    assert "12 less doubtful images" in output
    assert "12 less doubtful images" in reviewer.page.inner_text("main")
    assert len(reviewer.ids()) == 5
    assert set(reviewer.page.locator(".choice bdi").all_inner_texts()) <= {"red", "blue"}
    reviewer.open(classifier, batch, "--limit", 5)
    assert all(name.startswith("yellow") for name in reviewer.ids())


@pytest.mark.parametrize("kind", ["classifier", "tagger"])
def test_format_1_reviews_a_batch_and_says_what_it_cannot_do(reviewer, batch, kind):
    model = ROOT / "tests" / "data" / "format-1" / f"{kind}.h5"
    assert "refuses" in reviewer.open(model, batch)
    assert "refuses" in reviewer.page.inner_text(".notices") and len(reviewer.ids()) == 17
    assert "format 1" in run("review", model, "-o", "audit.html", fails=True)


def test_what_is_refused(classifier, batch, tmp_path):
    (tmp_path / "notes.html").write_text("<p>mine</p>")
    for path in ("notes.html", classifier, batch):
        assert "no review page" in run("review", classifier, "-o", path, fails=True)
    assert (tmp_path / "notes.html").read_text() == "<p>mine</p>"
    assert "name DATA" in run("review", classifier, "--only", "red", "-o", "a.html", fails=True)
    assert "no image to review" in run("review", classifier, "no.png", "-o", "a.html", fails=True)
    assert not (tmp_path / "a.html").exists()
