"""What an update learns again, what it says, and what its command does beside another."""

import threading
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import semetric
from made_up import World
from semetric import InputError, InputWarning, load_model
from semetric.cli import update as cli
from semetric.storage.locks import locked
from semetric.tasks.model import Model
from semetric.tasks.update_comparison import comparison

pytestmark = pytest.mark.filterwarnings("ignore::semetric.InputWarning")


def fitted(table, vectors, **options):
    return semetric.fit(table, embeddings=vectors, taxonomy="flat", **options)


def in_two_parts(rng, first, second, labels, start=0):
    """Rows whose two features show these classes, of which 0 shows nothing."""
    table = pd.DataFrame({"id": [f"i{start + n:04d}" for n in range(len(labels))], "label": labels})
    shown = (5 * np.eye(4)[classes][:, 1:] for classes in (first, second))
    return table, {n: v + rng.normal(size=v.shape) for n, v in zip("xy", shown, strict=True)}


@pytest.fixture(scope="module")
def blind():
    """A model whose second feature was of no use, and so has no weight."""
    rng, y = np.random.default_rng(0), np.arange(150) % 3
    table, vectors = in_two_parts(rng, y + 1, 0 * y, np.array([*"abc"])[y])
    model = fitted(table, vectors)
    first, second = model.classifier.fusion
    fusion = [replace(first, scale=1.0), replace(second, scale=0.0)]
    model.classifier = replace(model.classifier, fusion=fusion).refitted()
    return model, table, vectors


def accuracy_on_the_second_feature(model, rng, other):
    """Of telling `other` from a, which differ in nothing else."""
    y = np.arange(200) % 2
    table, vectors = in_two_parts(rng, 0 * y + 1, y, np.array(["a", other])[y], 5000)
    return model.evaluate(table, embeddings=vectors)["accuracy"]


def test_settings_are_chosen_again_for_a_new_class(blind, rng):
    table, vectors = in_two_parts(rng, [1] * 25, [1] * 25, ["new"] * 25, 1000)
    updated = blind[0].update(table, embeddings=vectors)
    assert accuracy_on_the_second_feature(updated, rng, "new") > 93


def test_settings_are_chosen_again_once_the_images_have_grown_by_half(blind, rng):
    model = blind[0]
    for start in (1000, 2000):
        assert model.classifier.fusion[1].scale == 0
        table, vectors = in_two_parts(rng, [1] * 40, [1] * 40, ["b"] * 40, start)
        model = model.update(table, embeddings=vectors)
    assert accuracy_on_the_second_feature(model, rng, "b") > 93


def test_settings_are_chosen_again_once_many_rows_have_changed_over_several_updates(
    blind, rng, tmp_path
):
    model, rows = blind[0], blind[1].query("label == 'b'")
    for part in (rows[:20], rows[20:40]):
        assert model.classifier.fusion[1].scale == 0
        _, vectors = in_two_parts(rng, [1] * 20, [1] * 20, ["b"] * 20)
        model.update(part, embeddings=vectors).save(tmp_path / "m.h5")
        model = load_model(tmp_path / "m.h5")
    assert accuracy_on_the_second_feature(model, rng, "b") > 93


def test_a_tagger_keeps_its_kernel_until_its_images_have_grown_by_half(rng):
    def rows(first, second, words, start):
        table, vectors = in_two_parts(rng, first, second, words, start)
        return {"data": table.rename(columns={"label": "labels"}), "embeddings": vectors}

    y = np.arange(60) % 2
    models = [semetric.fit(**rows(y + 1, 0 * y, np.array([*"ab"])[y], 0))]
    for y, start in ((np.arange(20) % 2, 1000), (np.arange(200) % 2, 2000)):
        models.append(models[-1].update(**rows(0 * y, y + 1, np.array([*"ab"])[y], start)))
    first, kept, grown = (model.tagger.chosen["y"] for model in models)
    assert first == kept < grown


def test_an_update_gives_the_notices_of_a_fit_once():
    world = World(2)
    table, vectors = world.each(10)
    model = fitted(table.assign(label=["gull", "tern"] * 10, group="nest"), vectors)
    table, vectors = world.each(1)
    table = table.assign(label=["GULL", "tern"], split=["train", "test"], group="nest")
    with pytest.warns(InputWarning) as caught:
        model = model.update(table, embeddings=vectors)
    warned = "\n".join(str(found.message) for found in caught)
    assert "'GULL / gull'" in warned and "one image: 'GULL'" in warned
    assert "'nest' is in both training and test" in warned
    with pytest.warns(InputWarning) as caught:
        model.update(remove=["i00000", "nothing"])
    assert len(caught) == 1


@pytest.mark.parametrize("in_file", [True, False])
def test_a_huge_imported_value_is_named(tmp_path, in_file):
    table, vectors = World(2).each(10)

    def fit_with(value):
        vectors["x"][7, 3] = value
        np.save(tmp_path / "x.npy", vectors["x"])
        (tmp_path / "x.ids.txt").write_text("\n".join(table["id"]))
        return fitted(table, {"x": tmp_path / "x.npy"} if in_file else vectors)

    with pytest.raises(InputError, match="beyond 1e.15 for 'i00007'" if in_file else "in row 7"):
        fit_with(-1e30)
    with pytest.warns(InputWarning, match="1000 times those of most rows: '(i0000)?7'"):
        assert np.isfinite(fit_with(9e14).predict_proba(embeddings=vectors)).all(axis=None)


def test_an_update_serves_fields_and_remembers_columns_and_ranks(tmp_path):
    world = World(4, spread=0.3)

    def export(classes):
        table, vectors = world.draw(classes)
        table["family"] = [f"family{n // 2}" for n in classes]
        table["colour"] = [("red", "blue", "", "green")[n] for n in classes]
        return table.rename(columns={"label": "type", "id": "sku"}), vectors

    options = {"columns": {"label": "type", "id": "sku"}, "ranks": ["family"], "fields": ["colour"]}
    table, vectors = export(np.arange(30) % 3)
    semetric.fit(table, embeddings=vectors, **options).save(tmp_path / "m.h5")
    table, vectors = export([3] * 8)
    model = load_model(tmp_path / "m.h5").update(table, embeddings=vectors)
    fixes = pd.DataFrame(
        {"id": ["i00000", "i00001", "i00002"], "label": "", "colour": ["blue", "", "red"]}
    )
    model.update(fixes, remove="i00003", rename={"colour:green": "lime"}).save(tmp_path / "m.h5")

    model = load_model(tmp_path / "m.h5")
    (answer,) = model.predict(embeddings=export([3])[1])
    assert answer.lineage == ("family1", "c03") and answer.fields["colour"][0] == "lime"
    items = model.fields["colour"].training.items
    assert items.labels[:4].tolist() == ["blue", "blue", "red", "blue"] and len(items) == 28
    with pytest.raises(InputError, match="no column 'kind'"):
        model.update(table, columns={"label": "kind"})


@pytest.mark.parametrize("column", ["label", "labels"])
def test_old_and_new_are_compared_on_the_images_whose_labels_both_share(column):
    world = World(4, spread=0.4)
    table, vectors = world.each(15)
    old = fitted(table.rename(columns={"label": column}), vectors)
    # Consistent but wrong labels, for images that look like another class, raise no doubt.
    wrong, their_vectors = world.draw([0] * 120)
    wrong = wrong.assign(label="c02").rename(columns={"label": column})
    fixes = pd.DataFrame({"id": ["i00001"], column: ["c03"]})
    new = old.update(wrong, embeddings=their_vectors).update(fixes, rename={"c01": "one"})
    compared, advice = comparison(old, new, "old.h5", "new.h5")
    assert "On the 59 images" in compared and ": worse" in compared
    assert "evaluate new.h5 CHECKED --against old.h5" in advice
    assert "no clear difference" in comparison(old, old.update(rename={"c01": "z"}), "", "")[0]


def test_the_comparison_says_what_is_lost_to_a_new_class():
    world = World(2, spread=0.2)
    old = fitted(*world.each(10))
    table, vectors = world.draw([0] * 60)
    new = old.update(table.assign(label="twin"), embeddings=vectors)
    answers = new.classifier.left_out_answers
    lost = (new.classifier.labels[answers.answers[answers.rows < 20]] == "twin").sum()
    assert lost and f"{5 * lost:.1f} points are lost to new" in comparison(old, new, "", "")[0]


@pytest.fixture
def stored(tmp_path):
    table, vectors = World(2).each(10)
    fitted(table.assign(label=["a=b", "c"] * 10), vectors).save(tmp_path / "m.h5")
    return str(tmp_path / "m.h5")


def test_a_second_update_waits_for_the_first_and_goes_on_from_its_result(stored, monkeypatch):
    is_waiting = threading.Event()
    monkeypatch.setattr(cli.click, "echo", lambda text, **_: "waiting" in text and is_waiting.set())
    arguments = [stored, "--remove", "i00001", "--rename", "a=b=d=e", "-o", stored]
    second = threading.Thread(
        target=cli.command, args=[arguments], kwargs={"standalone_mode": False}
    )
    with locked(stored, pytest.fail):
        first = load_model(stored).update(remove="i00000")
        second.start()
        assert is_waiting.wait(60)
        first.save(stored)
    second.join()
    assert (load_model(stored).info()["images"], load_model(stored).classes) == (18, ["c", "d=e"])


def test_a_second_update_that_would_discard_the_first_is_refused(stored, tmp_path):
    with locked(output := str(tmp_path / "new.h5"), pytest.fail):
        done = CliRunner().invoke(cli.command, [stored, "--remove", "i00001", "-o", output])
    assert "another update is writing" in str(done.exception)


def test_what_is_taken_out_is_said_before_the_save(stored, monkeypatch):
    def full_disk(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(Model, "save", full_disk)
    done = CliRunner().invoke(cli.command, [stored, "--remove", "i00001", "-o", stored])
    assert "removed 1 image: 'i00001'" in done.output and "Wrote" not in done.output
