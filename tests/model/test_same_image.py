"""Which rows of an update are images that the model has, and that none is lost on the way."""

import os
import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import ExifTags, Image, ImageEnhance

import semetric
from made_up import World
from projects import write_csv
from semetric import InputError, InputWarning, load_model
from semetric.dataset.images.reading import inspect_image

pytestmark = pytest.mark.filterwarnings("ignore::semetric.InputWarning")

TINTS = {"cat": (90, 0, 0), "dog": (0, 90, 0), "owl": (0, 0, 90)}


def paint(path, label, rng, **options):
    """A patchwork of its own, in its class's tint."""
    pixels = (rng.integers(0, 160, (4, 4, 3)) + TINTS[label]).astype(np.uint8)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).resize((48, 48), Image.Resampling.BICUBIC).save(path, **options)
    return path


def week(folder, rng, count=8):
    for label in ("cat", "dog"):
        for number in range(count):
            paint(folder / label / f"{number}.png", label, rng)
    return folder


def fitted(data, **options):
    return semetric.fit(data, **{"features": "color", "taxonomy": "flat"} | options)


def held(model, column="labels"):
    items = model.parts[0].training.items
    return dict(zip(items.ids, getattr(items, column), strict=True))


def said(model):
    return "\n".join(model.changes)


@pytest.fixture
def photos(tmp_path, rng):
    return week(tmp_path / "week1/photos", rng)


@pytest.fixture
def model(photos):
    return fitted(photos)


def test_a_model_copied_beside_other_photos_of_the_same_names_adds_them(
    model, photos, tmp_path, rng
):
    model.save(tmp_path / "week1/model.h5")
    new = week(tmp_path / "week2/photos", rng)
    copy = load_model(shutil.copy(tmp_path / "week1/model.h5", tmp_path / "week2"))
    assert set(copy.audit()["path"]) == set(map(str, photos.glob("*/*")))
    paths = held(copy.update(new), "paths")
    assert set(paths.values()) == set(map(str, tmp_path.glob("*/photos/*/*"))) and len(paths) == 32


def test_a_moved_project_finds_its_images_and_a_moved_file_is_told_by_its_digest(model, tmp_path):
    model.save(tmp_path / "week1/model.h5")
    moved = (tmp_path / "week1").rename(tmp_path / "archive")
    model = load_model(moved / "model.h5")
    assert all(map(os.path.exists, held(model, "paths").values()))
    (moved / "photos/cat/0.png").rename(moved / "photos/dog/was a cat.png")
    (moved / "photos/cat/1.png").rename(moved / "photos/cat/0.png")
    updated = model.update(moved / "photos")
    assert held(updated) == held(model) | {"cat/0.png": "dog"}
    assert held(updated, "paths")["cat/1.png"] == str(moved / "photos/cat/0.png")


def test_new_pictures_at_old_paths_are_added_unless_they_are_to_replace(model, photos, rng):
    (link := photos.with_name("inbox")).symlink_to(week(photos, rng))
    added, replaced = model.update(photos), model.update(link, replace=True)
    new = {inspect_image(path)[0] for path in photos.glob("*/*")}
    assert set(held(added, "digests").values()) == new | set(held(model, "digests").values())
    assert "added 16" in said(added) and "--replace" in said(added)
    assert {held(added, "paths")[name] for name in held(model)} == {""}  # they show other pictures
    assert set(held(replaced, "digests").values()) == new and held(replaced) == held(model)
    assert "replaced 16" in said(replaced) and all(
        repr(name) in said(replaced) for name in held(model)
    )


def test_an_edited_picture_replaces_its_original_beside_a_new_one(photos, rng):
    model = fitted(photos, features="color+gist")
    ImageEnhance.Brightness(Image.open(photos / "cat/0.png")).enhance(1.02).save(
        photos / "cat/0.png"
    )
    Image.open(photos / "dog/0.png").resize((96, 96)).save(photos / "dog/0.png")
    paint(photos / "cat/1.png", "cat", rng)
    updated = model.update(photos)
    assert held(updated) == held(model) | {"cat/1.png (2)": "cat"}
    assert "replaced 2 images: 'cat/0.png', 'dog/0.png'" in updated.changes
    assert updated.search(photos / "cat/0.png", by="look")["score"][0] == pytest.approx(1, abs=1e-5)


def test_the_next_frame_of_a_fixed_camera_is_no_edit(photos):
    def shoot(time, quality):
        exif = Image.Exif()
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"2026:03:01 {time}"
        paint(photos / "cat/trap.jpg", "cat", np.random.default_rng(7), exif=exif, quality=quality)

    shoot("10:00:00", 99)
    model = fitted(photos).update(photos)
    shoot("10:00:00", 98)
    assert "replaced 1" in said(model.update(photos))
    shoot("17:30:00", 98)
    assert "added 1" in said(model.update(photos))


def test_a_missing_file_is_named_and_a_correction_by_id_is_not(model, tmp_path, rng):
    paint(tmp_path / "B/cat/new.png", "cat", rng)
    for rows in ([["cat/0.png", "dog"]], [["dog/0.png", "cat"], ["cat/new.png", "cat"]]):
        write_csv(tmp_path / "B/new.csv", [["path", "label"], *rows])
        with pytest.raises(InputError, match=f"B/{rows[0][0]}: No such file.*`id` column"):
            model.update(tmp_path / "B/new.csv")
    skipping = model.update(tmp_path / "B/new.csv", skip_unreadable=True)
    assert held(skipping) == held(model) | {"cat/new.png": "cat"}
    write_csv(tmp_path / "B/ids.csv", [["id", "label"], ["cat/0.png", "dog"]])
    assert held(model.update(tmp_path / "B/ids.csv")) == held(model) | {"cat/0.png": "dog"}


def test_a_removal_keeps_a_new_or_broken_file_of_the_same_update_out(model, photos, rng, recwarn):
    new, broken = paint(photos / "cat/new.png", "cat", rng), photos / "dog/0.png"
    broken.write_bytes(b"")
    assert held(model.update(photos, remove=[new, broken])).keys() == held(model).keys() - {
        "dog/0.png"
    }
    assert not [found for found in recwarn if found.category is InputWarning]


def test_a_folder_is_removed_by_its_path_its_ids_or_its_pictures(photos, tmp_path, rng):
    for number in range(3):
        paint(photos / f"owl/{number}.png", "owl", rng)
    model = fitted(photos)
    rest = {name: label for name, label in held(model).items() if label != "owl"}
    (photos / "owl/2.png").rename(tmp_path / "2.png")
    assert held(model.update(remove=photos / "owl")) == rest
    (tmp_path / "2.png").rename(photos / "owl/2.png")
    (photos / "owl").rename(tmp_path / "gone")
    for name in (photos / "owl", "owl/", tmp_path / "gone"):
        updated = model.update(remove=name)
        assert held(updated) == rest
        assert "removed 3 images: 'owl/0.png', 'owl/1.png', 'owl/2.png'" in updated.changes
    with pytest.warns(InputWarning, match="not removed: 'ow', '.'"):
        assert held(model.update(remove=["ow", ""])) == held(model)


@pytest.mark.parametrize("with_files", [True, False])
def test_imported_vectors_in_another_folder_are_other_images(tmp_path, rng, with_files):
    names = [f"{label}/{n}.png" for label in ("cat", "dog") for n in range(8)]

    def listed(folder, vectors):
        (folder / "photos").mkdir(parents=True)
        if with_files:
            week(folder / "photos", rng)
        write_csv(folder / "photos/list.csv", [["path", "label"], *([n, n[:3]] for n in names)])
        np.save(folder / "x.npy", vectors)
        (folder / "x.ids.txt").write_text("\n".join(names))
        return {"data": folder / "photos/list.csv", "embeddings": {"x": folder / "x.npy"}}

    first, second = rng.normal(size=(2, 16, 12)).astype(np.float32)
    model = fitted(**listed(tmp_path / "week1", first), features=None)
    model = model.update(**listed(tmp_path / "week2", second))
    model = model.update(**listed(tmp_path / "moved", second))
    found = model.classifier.training.vectors[0]
    assert sorted(found.tolist()) == sorted([*first.tolist(), *second.tolist()])


def test_a_bare_id_takes_its_changed_vector_with_a_warning_if_that_is_unrelated(recwarn):
    world = World(2)
    table, vectors = world.each(15)
    model = fitted(table, embeddings=vectors, features=None)
    nudged, unrelated = vectors["x"][:2] + 0.01, world.each(1)[1]["x"]
    for changed, warnings in ((nudged, 0), (unrelated, 1)):
        updated = model.update(table[:2], embeddings={"x": changed})
        expected = np.vstack([changed, vectors["x"][2:]])
        np.testing.assert_array_equal(updated.classifier.training.vectors[0], expected)
        assert "replaced 2 images: 'i00000', 'i00001'" in updated.changes
        assert sum("unrelated" in str(found.message) for found in recwarn) == warnings


@pytest.mark.parametrize("features", ["color", "gist"], ids=["shared", "its own"])
def test_keywords_for_an_image_whose_file_is_gone_are_learned_or_named(photos, features):
    paths = sorted(photos.glob("*/*"))
    table = pd.DataFrame({"path": paths, "label": [path.parent.name for path in paths]})
    model = fitted(table)
    tagged = table[2:].rename(columns={"label": "labels"})
    model.tagger = fitted(tagged, features=features).tagger
    paths[0].unlink()
    with pytest.warns(InputWarning) as caught:
        updated = model.update(pd.DataFrame({"path": paths[:2], "labels": ["cat|asleep", "cat"]}))
    items = updated.tagger.training.items
    tags = dict(zip(items.paths, items.tags, strict=True))
    named = any("cat/0.png' cannot be learned" in str(found.message) for found in caught)
    expected = ("asleep|cat", False) if features == "color" else (None, True)
    assert (tags.get(str(paths[0])), named) == expected and tags[str(paths[1])] == "cat"


class Shelf:
    """A user's files and model, beside a plain dictionary of what the model should hold."""

    def __init__(self, root, rng):
        self.root, self.rng, self.moves = root, rng, 0
        self.home = root / "start"
        self.labels = {self.digest(p): p.parent.name for p in week(self.photos, rng, 7).glob("*/*")}
        fitted(self.photos).save(self.home / "model.h5")

    @property
    def photos(self):
        return self.home / "photos"

    @staticmethod
    def digest(path):
        return inspect_image(path)[0]

    def pick(self, choices):
        choices = sorted(choices)
        return choices[self.rng.integers(len(choices))]

    def update(self, *data, **options):
        load_model(self.home / "model.h5").update(*data, **options).save(self.home / "model.h5")

    def teach_folder(self, **options):
        self.labels |= {self.digest(path): path.parent.name for path in self.photos.glob("*/*")}
        self.update(self.photos, **options)

    def add(self):
        label = self.pick(TINTS)
        paint(self.photos / label / f"{self.rng.integers(10**6)}.png", label, self.rng)
        self.teach_folder()

    def reuse_a_name(self):
        path = self.pick(self.photos.glob("*/*"))
        paint(path, path.parent.name, self.rng)
        self.teach_folder()

    def replace(self):
        self.teach_folder()
        del self.labels[self.digest(path := self.pick(self.photos.glob("*/*")))]
        paint(path, path.parent.name, self.rng)
        self.teach_folder(replace=True)

    def swap_two_files(self):
        first, second = (self.pick(self.photos.glob("*/*")) for _ in range(2))
        contents = first.read_bytes(), second.read_bytes()
        second.write_bytes(contents[0]), first.write_bytes(contents[1])
        self.teach_folder()

    def some_image(self):
        items = load_model(self.home / "model.h5").classifier.training.items
        row = self.rng.integers(len(items))
        return items.ids[row], items.digests[row]

    def correct_by_id(self):
        (name, digest), label = self.some_image(), self.pick(TINTS)
        write_csv(self.root / "fixes.csv", [["id", "label"], [name, label]])
        self.labels[digest] = label
        self.update(self.root / "fixes.csv")

    def remove_by_id(self):
        name, digest = self.some_image()
        del self.labels[digest]
        self.update(remove=name)

    def remove_by_path(self):
        self.labels.pop(self.digest(path := self.pick(self.photos.glob("*/*"))), None)
        self.update(remove=path)

    def move_the_folder(self):
        self.moves += 1
        self.home = self.home.rename(self.root / f"moved{self.moves}")

    def copy_the_model(self):
        self.moves += 1
        before, self.home = self.home, self.root / f"week{self.moves}"
        week(self.photos, self.rng, 3)
        shutil.copy(before / "model.h5", self.home)
        self.teach_folder()

    def check(self):
        items = load_model(self.home / "model.h5").classifier.training.items
        assert sorted(zip(items.digests, items.labels, strict=True)) == sorted(self.labels.items())
        assert len(set(items.ids)) == len(items)
        for path, digest in zip(items.paths, items.digests, strict=True):
            assert not os.path.exists(path) or self.digest(path) == digest


STEPS = "add reuse_a_name replace swap_two_files correct_by_id remove_by_id remove_by_path"
STEPS += " move_the_folder copy_the_model"


@pytest.mark.parametrize("seed", range(3))
def test_after_any_chain_of_steps_the_model_holds_exactly_what_it_should(tmp_path, seed):
    shelf = Shelf(tmp_path, np.random.default_rng(seed))
    for step in shelf.rng.choice(STEPS.split() * 2, 12, replace=False):
        print(step)
        getattr(shelf, step)()
        shelf.check()
