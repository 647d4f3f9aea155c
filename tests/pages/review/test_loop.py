"""The review page in a browser, from the command that writes it to the update that it feeds."""

import shutil

import numpy as np
import pandas as pd
import pytest

import semetric
from projects import write_csv
from reviewing import fit, learned, paint, run
from semetric.bundle import ROOT

AWKWARD = ["</script><script>alert(1)", "=SUM(A1)", "007", "NA", 'a "b", c; d', "שלום", "猫 1"]
AWKWARD += ["'=x", "'07", "-1", "1e5", "__proto__", "['a']"]


def test_an_unseen_class_comes_first_as_one_group_and_is_learned(reviewer, classifier, batch, rng):
    reviewer.open(classifier, batch)
    assert sorted(reviewer.ids("section")) == [f"yellow{n}.png" for n in range(8)]
    assert reviewer.page.locator(".alikes img").count() == 3
    reviewer.click("yellow0.png")
    reviewer.press("d")
    reviewer.on_group("label")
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


def test_awkward_names_come_back_unchanged(reviewer, both, tmp_path, rng):
    files = {f"{name.replace('/', '')}.png": name for name in AWKWARD}
    for file in files:
        paint(tmp_path / "odd" / file, "yellow", rng)
    reviewer.open(both, tmp_path / "odd")
    for file in reviewer.ids():
        reviewer.name("k", files[file], enter="Shift+Enter")
        reviewer.name("l", files[file], enter="Shift+Enter")
        reviewer.press("a")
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
    reviewer.press("Shift+A")
    reviewer.click("red0.png")
    reviewer.name("r", "warm")
    reviewer.press("a")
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
    reviewer.name("Shift+L", "c", enter="Shift+Enter")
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
    (tmp_path / "page.csv").write_text("mine")
    output = reviewer.open(classifier, f"{batch}/list.csv")
    assert "save page-2.csv here" in output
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
