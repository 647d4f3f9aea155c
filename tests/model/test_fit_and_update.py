"""The loop of fit, evaluate and update, on images."""

import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.metrics import accuracy_score, precision_recall_fscore_support

import semetric
from projects import class_folders, picture, write_csv
from semetric import InputError, InputWarning, load_model
from semetric.bundle import ROOT
from semetric.descriptors.describer import Descriptor
from semetric.storage import hdf5

pytestmark = pytest.mark.filterwarnings("ignore::semetric.InputWarning")

TREE = [["child", "parent"], ["cat", "pet"], ["dog", "pet"], ["owl", "bird"], ["tit", "bird"]]


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """A model whose images and taxonomy file are gone."""
    folder = tmp_path_factory.mktemp("first")
    class_folders(folder / "photos", ["cat", "dog", "owl"], 15)
    write_csv(folder / "tree.csv", TREE)
    model = semetric.fit(folder / "photos", features="color+gist", taxonomy=folder / "tree.csv")
    model.save(folder / "model.h5")
    (folder / "photos").rename(folder / "kept")
    (folder / "tree.csv").unlink()
    return folder / "model.h5"


@pytest.fixture
def model(stored):
    return load_model(stored)


@pytest.fixture
def described(monkeypatch):
    """A 1 for each picture whose colours were counted. No cache is in the way."""
    counts, patches = [], Descriptor.patches

    def counting(self):
        def describe(picture):
            counts.extend([1] * (self.name == "color"))
            return patches(self)(picture)

        return describe

    monkeypatch.setenv("SEMETRIC_CACHE", "off")
    monkeypatch.setattr(Descriptor, "patches", counting)
    return counts


def new_images(folder, kinds, count=8):
    rng = np.random.default_rng(1)
    for label, kind in kinds.items():
        (folder / label).mkdir(parents=True)
        for number in range(count):
            picture(kind, rng).save(folder / label / f"{number}.png")
    return folder


def labels_of(model):
    items = model.classifier.training.items
    return dict(zip(items.ids, items.labels, strict=True))


def test_fit_learns_from_every_image_and_says_what_to_expect(model):
    facts = model.info()
    assert (facts["images"], facts["features"], facts["method"]) == (45, "color+gist", "auto")
    assert (
        facts["expected_accuracy_low"]
        < facts["expected_accuracy"]
        < facts["expected_accuracy_high"]
    )
    assert facts["expected_accuracy"] > 70 and facts["format_version"] == 4


def test_every_form_of_an_image_gets_the_same_answer(model, tmp_path):
    large = picture(1, np.random.default_rng(5)).resize((900, 700))
    large.save(tmp_path / "a.png")
    (expected,) = model.predict(tmp_path / "a.png")
    for form in (
        large,
        np.asarray(large),
        [large],
        np.asarray(large)[None],
        tmp_path,
        iter([large]),
    ):
        assert model.predict(form) == [expected]
    probabilities = model.predict_proba([tmp_path / "a.png"])
    assert list(probabilities) == model.classes and probabilities.iloc[0].sum() == pytest.approx(1)
    assert probabilities[expected.label].item() == pytest.approx(expected.confidence)
    for wrong in (np.zeros((9, 9, 3)), 7, [None]):
        with pytest.raises(InputError):
            model.predict(wrong)


def test_an_update_adds_a_class_in_its_place_and_describes_only_what_is_new(
    model, stored, tmp_path, described
):
    new = new_images(tmp_path / "new", {"tit": 3, "cat": 0})  # its cat/0.png is another picture
    shutil.copy(stored.parent / "kept/dog/3.png", new / "cat/was a dog.png")
    shutil.copy(stored.parent / "kept/cat/9.png", new / "cat/9.png")
    updated = model.update(new)
    assert sum(described) == 16 and model.classes == ["cat", "dog", "owl"]
    assert len(labels := labels_of(updated)) == 61 and labels["dog/3.png"] == "cat"
    assert {"cat/0.png", "cat/0.png (2)"} <= labels.keys()
    said = "\n".join(updated.changes)
    assert all(part in said for part in ("added 16", "dog/3.png: dog → cat", "knew 1", "'tit'"))
    assert updated.classifier.method == model.classifier.method
    answers = updated.predict([picture(3, np.random.default_rng(n)) for n in range(10, 20)])
    assert sum(answer.lineage == ("bird", "tit") for answer in answers) >= 7

    described.clear()
    assert labels_of(updated.update(new)) == labels and not described


def test_corrections_and_removals_need_no_image(model, stored, tmp_path):
    rows = [["path", "label", "remove"], ["cat/1.png", "dog", ""], ["cat/2.png", "", "yes"]]
    write_csv(tmp_path / "fixes.csv", [*rows, [stored.parent / "photos/owl/0.png", "newt", ""]])
    with pytest.warns(InputWarning) as caught:
        updated = model.update(tmp_path / "fixes.csv", remove=["dog/4.png", "nowhere.png"])
    expected = labels_of(model) | {"cat/1.png": "dog", "owl/0.png": "newt"}
    del expected["cat/2.png"], expected["dog/4.png"]
    assert labels_of(updated) == expected
    warned = " ".join(str(warning.message) for warning in caught)
    assert "lacks 'newt'" in warned and "not removed: 'nowhere.png'" in warned


def test_a_removal_wins_over_a_listing_and_two_labels_for_one_image_are_refused(
    model, stored, tmp_path
):
    assert model.update(stored.parent / "kept", remove="cat/1.png").info()["images"] == 44
    for label in ("dog", "owl"):
        (tmp_path / label).mkdir()
        shutil.copy(stored.parent / "kept/cat/1.png", tmp_path / label / "copy.png")
    with pytest.raises(InputError, match="disagree"):
        model.update(tmp_path)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([["path", "label"], ["typo.png", "cat"]], "typo.png: No such file"),
        ([["path", "labels"], ["cat/1.png", "a|b"]], "needs a label column"),
        (
            [
                ["path", "remove"],
                *([f"{c}/{n}.png", "x"] for c in ("cat", "dog") for n in range(15)),
            ],
            "only one class",
        ),
    ],
)
def test_an_update_that_cannot_be_made_says_why(model, tmp_path, rows, message):
    write_csv(tmp_path / "rows.csv", rows)
    with pytest.raises(InputError, match=message):
        model.update(tmp_path / "rows.csv")


def test_a_failed_save_leaves_the_old_model_and_no_other_file_is_overwritten(
    model, stored, tmp_path, monkeypatch
):
    shutil.copy(stored, tmp_path / "m.h5")
    (tmp_path / "labels.csv").write_text("mine")
    with pytest.raises(InputError, match="no model"):
        model.save(tmp_path / "labels.csv")

    def interrupted(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(hdf5, "_store", interrupted)
    with pytest.raises(KeyboardInterrupt):
        model.save(tmp_path / "m.h5")
    assert (tmp_path / "m.h5").read_bytes() == stored.read_bytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["labels.csv", "m.h5"]


def test_evaluate_equals_scikit_learn_and_names_what_would_mislead(model, stored, tmp_path):
    new = new_images(tmp_path / "new", {"cat": 0, "dog": 1, "tit": 3})
    shutil.copy(stored.parent / "kept/cat/7.png", new / "cat/seen.png")
    with pytest.warns(InputWarning) as caught:
        scores = model.evaluate(new)
    warned = " ".join(str(warning.message) for warning in caught)
    assert "lacks the classes 'tit'" in warned and "'cat/seen.png'" in warned
    paths = sorted(new.glob("*/*"))
    truth, answers = [p.parent.name for p in paths], [a.label for a in model.predict(paths)]
    assert scores["accuracy"] == pytest.approx(100 * accuracy_score(truth, answers))
    assert (scores["images"], scores["seen_images"]) == (25, 1)
    rows = model.evaluate(new, by="label").fillna(0)
    expected = precision_recall_fscore_support(
        truth, answers, labels=rows["label"].tolist(), zero_division=0
    )
    np.testing.assert_allclose(rows[["precision", "recall", "f1"]].T / 100, expected[:3])


def test_a_marked_test_split_is_left_out_of_fit_and_alone_in_evaluate(tmp_path):
    new_images(tmp_path / "train", {"a": 0, "b": 1})
    class_folders(tmp_path / "test", "ab", 3)
    model = semetric.fit(tmp_path, features="color", taxonomy="flat")
    assert model.info()["images"] == 16
    assert model.evaluate(tmp_path)[["images", "seen_images"]].tolist() == [6, 0]


@pytest.mark.parametrize("column", ["label", "labels"])
def test_fit_warns_where_the_test_split_belies_its_promise(column, rng, recwarn):
    y, test = np.arange(400) % 4, np.arange(400) >= 300
    X = 5 * np.eye(4)[y] + rng.normal(size=(400, 4))
    table = pd.DataFrame({"id": range(400), column: np.array([*"abcd"])[y]}).astype(str)
    table["split"] = np.where(test, "test", "train")
    alike = semetric.fit(table, embeddings={"x": X}, taxonomy="flat")
    assert not [found for found in recwarn if "promise" in str(found.message)]
    X[test] = rng.normal(size=(100, 4))
    with pytest.warns(InputWarning, match=r"100 of the test images give .* of only [123]\d%"):
        shifted = semetric.fit(table, embeddings={"x": X}, taxonomy="flat")
    assert shifted.info() == alike.info()


def test_a_cropped_copy_finds_its_original():
    paths = sorted(ROOT.glob("data/clipart/images/b[io]*/*"))
    table = pd.DataFrame({"path": paths, "label": [p.parent.name for p in paths]})
    model, found = semetric.fit(table, features="color+gist", taxonomy="flat"), []
    for path in paths[::2]:
        whole = Image.open(path)
        w, h = whole.size
        (answer,) = model.predict(whole.crop((w // 20, h // 20, w - w // 20, h - h // 20)))
        found.append(str(path) in answer.neighbours)
    assert len(found) > 20 and np.mean(found) >= 0.95


def test_a_blank_picture_is_unknown(model):
    answers = model.predict([np.full((40, 40, 3), level, np.uint8) for level in (0, 255)])
    assert [(answer.novelty, answer.unknown) for answer in answers] == [(1, True)] * 2


def test_classes_and_keywords_together(tmp_path, rng, described):
    rows = [["path", "label", "labels"]]
    for n in range(36):
        picture(n % 3, rng).save(tmp_path / f"{n}.png")
        rows.append(
            [f"{n}.png", "abc"[n % 3], f"{'rgb'[n % 3]}|{'warm' if n % 3 == 0 else 'cold'}"]
        )
    write_csv(tmp_path / "items.csv", rows)
    model = semetric.fit(tmp_path / "items.csv", features="color", taxonomy="flat")
    assert sum(described) == 36 and {"accuracy", "f1"} <= set(
        model.evaluate(tmp_path / "items.csv").index
    )

    write_csv(tmp_path / "fix.csv", [["path", "labels"], ["0.png", "r|sunny"], ["1.png", ""]])
    updated = model.update(tmp_path / "fix.csv").update(new_images(tmp_path / "new", {"d": 3}, 3))
    updated.save(tmp_path / "m.h5")
    facts, tagged = load_model(tmp_path / "m.h5").info(), updated.tagger.training.items
    assert facts["classes"] == list("abcd") and "sunny" in facts["keywords"]
    # Images that came with a class alone say nothing about keywords.
    assert (facts["images"], facts["tagger_images"]) == (39, 36)
    assert tagged.tags[np.isin(tagged.ids, ["0.png", "1.png"])].tolist() == ["r|sunny", ""]
    (stored,), (live,) = (
        m.predict(tmp_path / "5.png") for m in (load_model(tmp_path / "m.h5"), updated)
    )
    assert (stored.label, stored.tags[:2], stored.novelty) == (
        live.label,
        live.tags[:2],
        live.novelty,
    )
    assert stored.tag_confidences == pytest.approx(live.tag_confidences, abs=1e-5)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"features": "colour"}, "unknown feature 'colour'. Choose from: color"),
        ({"features": "gist+gist"}, "each feature once"),
        ({"features": "gist", "size": 64}, "pretrained"),
        ({"features": "gist", "balance": "yes"}, "balance must be"),
        ({"embeddings": {"x": np.ones((45, 3))}}, "DataFrame"),
    ],
)
def test_wrong_settings_are_named(stored, settings, message):
    with pytest.raises(InputError, match=message):
        semetric.fit(stored.parent / "kept", taxonomy="flat", **settings)
