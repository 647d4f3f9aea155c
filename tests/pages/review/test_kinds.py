"""Fields, a precision, a sample, copies, and a first manifest from images with no model."""

import io
import shlex
import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import semetric
from reviewing import learned, run
from semetric.bundle import ROOT


def made_up(rng, prefix, count, noise):
    """Vectors whose first values tell a label, and whose next tell a size."""
    label, size = np.arange(count) % 3, np.arange(count) // 3 % 2
    X = np.hstack([np.eye(3)[label], np.eye(2)[size]]) + rng.normal(0, noise, (count, 5))
    columns = {"label": np.array(["cup", "jug", "pot"])[label], "Size": np.array(["S", "L"])[size]}
    return pd.DataFrame({"id": [f"{prefix}{n}" for n in range(count)]} | columns), X


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """A model with a field, a batch's vectors, and the batch's true values by id."""
    folder, rng = tmp_path_factory.mktemp("shop"), np.random.default_rng(0)
    table, X = made_up(rng, "t", 300, 0.4)
    table.loc[0, "Size"], table.loc[1, "Size"], X[0] = "L", "", [1, 0, 0, 1, 0]
    model = semetric.fit(table, embeddings={"v": X}, taxonomy="flat", fields=["Size"])
    model.save(folder / "shop.h5")
    truth, X = made_up(rng, "n", 60, 0.4)
    np.save(folder / "v.npy", X)
    (folder / "v.ids.txt").write_text("\n".join(truth["id"]))
    return folder / "shop.h5", f"--embeddings={folder / 'v.npy'}", truth.set_index("id")


def values(classifier):
    return dict(zip(classifier.training.items.ids, classifier.training.items.labels, strict=True))


def next_command(reviewer, monkeypatch, name="page.csv"):
    """Saves the CSV, and runs what the page then says."""
    monkeypatch.chdir(reviewer.folder)
    shutil.move(reviewer.save(), name)
    return run(*shlex.split(reviewer.text("#command code"))[1:])


def test_each_field_is_decided_by_itself_and_learned(reviewer, shop):
    model, vectors, _ = shop
    reviewer.open(model, vectors)
    labelled, typed, unlabelled = reviewer.ids()[:3]
    reviewer.name("l", "cup")
    assert reviewer.current() == labelled and "to decide: Size" in reviewer.text(".current")
    reviewer.press("ArrowRight", "f")
    reviewer.name("l", "huge")
    assert "huge" in reviewer.text(".tabs [aria-pressed=true]")
    reviewer.press("a")
    reviewer.name("l", "huge")

    new = reviewer.update(vectors)
    assert "Not saved: 1 image" in reviewer.text("#status")
    labels, sizes = values(new.classifier), values(new.fields["Size"])
    assert labels[labelled] == "cup" and labelled not in sizes
    assert sizes[typed] == "huge" and unlabelled not in labels


def test_an_audit_flags_a_field_and_changes_nothing_else(reviewer, shop):
    old = semetric.load_model(shop[0])
    reviewer.open(shop[0])
    reviewer.click("t0")
    assert "likely wrong Size" in reviewer.text(".current")
    reviewer.press("f", "1")
    reviewer.page.locator('.tile[title="t1"]').dispatch_event("click")
    reviewer.name("l", "S")
    new = reviewer.update()
    assert values(new.fields["Size"]) == values(old.fields["Size"]) | {"t0": "S", "t1": "S"}
    assert values(new.classifier) == values(old.classifier)


def test_a_precision_leaves_just_what_predict_does_not_accept(reviewer, shop):
    model, vectors, truth = shop
    answers = semetric.load_model(model).predict(
        embeddings={"v": vectors.partition("=")[2]}, precision=97
    )
    of_label = {name for name, a in zip(truth.index, answers, strict=True) if not a.accepted}
    of_size = {
        n for n, a in zip(truth.index, answers, strict=True) if not a.fields_accepted["Size"]
    }
    assert of_label - of_size and of_size - of_label and len(of_label | of_size) < 40
    output = reviewer.open(model, vectors, "--precision", 97)
    assert set(reviewer.ids()) == of_label | of_size
    assert f"Accepted at this precision: {60 - len(of_label | of_size)} other" in output
    reviewer.page.locator(f'.tile[title="{min(of_size - of_label)}"]').click()
    assert [
        tab.endswith("?") for tab in reviewer.page.locator(".tabs button").all_inner_texts()
    ] == [
        False,
        True,
    ]


def test_a_page_with_nothing_left_says_so(reviewer, shop, tmp_path):
    np.save(tmp_path / "v.npy", [[1.0, 0, 0, 1, 0]])
    (tmp_path / "v.ids.txt").write_text("plain")
    output = reviewer.open(shop[0], "--embeddings", tmp_path / "v.npy", "--precision", 80)
    assert "Nothing is left" in reviewer.text("main") and "semetric update" not in output


def test_a_sample_is_random_and_serves_count(reviewer, shop, monkeypatch):
    model, vectors, truth = shop
    reviewer.open(model, vectors, "--limit", 12)
    doubtful = set(reviewer.ids())
    assert "sample of 12 of 60" in reviewer.open(model, vectors, "--sample", 12)
    order = reviewer.ids()
    assert len(set(order)) == 12 and len(doubtful & set(order)) < 7
    assert max(int(name[1:]) for name in order) > 30
    reviewer.press("Shift+A", "ArrowRight", "a", "s")
    assert reviewer.decided() == 1 and "no longer a random sample" in reviewer.text("#status")
    reviewer.press("u", "j")

    reviewer.open(model, vectors, "--sample", 60, name="all.html")
    for name in reviewer.ids():  # the whole batch is checked, so its counts are known
        if name == "n0":
            reviewer.press("d")
        elif reviewer.text(".current .label") == truth["label"][name]:
            reviewer.press("a")
        else:
            reviewer.name("l", truth["label"][name])
            reviewer.press("a")
    output = next_command(reviewer, monkeypatch, "all.csv")
    table = output[output.index("label,count") :].splitlines()[:4]
    counts = pd.read_csv(io.StringIO("\n".join(table))).set_index("label")["count"]
    assert counts.round().to_dict() == {"cup": 19, "jug": 20, "pot": 20}


def test_a_strange_batch_is_warned_of_last_and_on_the_page(reviewer, shop, tmp_path, rng):
    assert "stranger" not in run("review", shop[0], shop[1], "-o", tmp_path / "usual.html")
    np.save(tmp_path / "v.npy", rng.normal(0, 3, (40, 5)))
    (tmp_path / "v.ids.txt").write_text("\n".join(f"s{n}" for n in range(40)))
    output = reviewer.open(shop[0], "--embeddings", tmp_path / "v.npy")
    assert output.count("stranger") == 1 and "stranger" in output.splitlines()[-1]
    assert "stranger" in reviewer.text(".notices")


def test_unlabelled_drawings_become_a_model_with_no_file_edited(reviewer, tmp_path, monkeypatch):
    later, topics = {}, ("flag", "flower")
    (tmp_path / "box").mkdir()
    for topic in topics:
        for n, path in enumerate(sorted((ROOT / "data/clipart/images" / topic).iterdir())[:24]):
            if n % 4:
                shutil.copy(path, tmp_path / "box" / f"{topic}{n}.webp")
            else:
                later[str(path)] = topic
    reviewer.open(tmp_path / "box", "--features", "color+gist")
    groups = reviewer.page.locator("section").evaluate_all(
        "all => all.map(own => [...own.querySelectorAll('.tile')].map(tile => tile.title))"
    )
    assert 1 < len(groups) < 18 and not reviewer.page.locator("[data-action=accept]").count()
    spared = 0
    for group in groups:  # as the page advises: the odd ones out first, then the group
        own = [name.rpartition("/")[2] for name in group]
        topic = max(topics, key=lambda topic: sum(name.startswith(topic) for name in own))
        for name in (name for name in own if not name.startswith(topic)):
            reviewer.click(name)
            reviewer.press("d")
            spared += 1
        reviewer.click(own[0])
        reviewer.name("Shift+L", topic)
    assert spared <= 6 and "All 36 are decided" in reviewer.text("#guide")

    next_command(reviewer, monkeypatch)
    labels = learned(semetric.load_model("model.h5").classifier)
    assert len(labels) == 36 - spared and all(n.startswith(own) for n, own in labels.items())
    answers = pd.read_csv(io.StringIO(run("predict", "model.h5", *later)))
    assert (answers["label"] == answers["path"].map(later)).sum() >= 10


def test_options_that_do_not_go_together_are_refused(classifier, batch):
    for message, arguments in {
        "name a MODEL too": [batch, "--sample", 5],
        "name DATA too": [classifier, "--precision", 90],
        "does not go with": [classifier, batch, "--sample", 5, "--precision", 90],
        "in percent": [classifier, batch, "--precision", 0.9],
        "has its own": [classifier, batch, "--features", "color"],
        "gone.h5": ["gone.h5", batch],
        "MODEL, DATA or both": [],
    }.items():
        assert message in run("review", *arguments, "-o", "a.html", fails=True)


def test_copies_stand_together_and_all_but_one_can_be_dropped(reviewer, tmp_path):
    for topic in ("flag", "flower"):
        (tmp_path / "all" / topic).mkdir(parents=True)
        for path in sorted((ROOT / "data/clipart/images" / topic).iterdir())[::3]:
            shutil.copy(path, tmp_path / "all" / topic)
    with Image.open(path) as picture:
        picture.resize((picture.width - 20, picture.height - 20)).save(
            tmp_path / "all/flower/b.png"
        )
    shutil.copy(path, tmp_path / "all/flower/c.webp")
    semetric.fit(tmp_path / "all", features="color", taxonomy="flat").save(
        model := tmp_path / "m.h5"
    )
    copies = "section:has-text('3 copies of one picture')"
    for given in ([tmp_path / "all", "--features", "color"], [model, tmp_path / "all"], [model]):
        assert "of copies" in reviewer.open(*given)
        assert set(reviewer.ids(copies)) == {path.name, "b.png", "c.webp"}
    reviewer.click("c.webp")
    reviewer.page.get_by_role("button", name="Drop its copies").click()
    before = learned(semetric.load_model(model).classifier)
    assert set(before) - set(learned(reviewer.update().classifier)) == {path.name, "b.png"}
