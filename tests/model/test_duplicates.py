"""Copies are planted among drawings and among made-up vectors, and must be found."""

import csv
import os
import shutil
from itertools import combinations, starmap

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from PIL import Image, ImageDraw, ImageEnhance

import semetric
from semetric.bundle import ROOT
from semetric.cli import main
from semetric.dataset.embeddings.files import ids_file
from semetric.dataset.images.reading import read_image
from semetric.tasks import copies
from semetric.tasks.same_picture import same_picture, square_of

pytestmark = pytest.mark.filterwarnings("ignore::semetric.InputWarning")

DRAWINGS = sorted(ROOT.glob("data/clipart/images/*/*"))[::21]
EDITS = {
    "identical": lambda picture: picture,
    "resized": lambda picture: picture.resize([side * 2 // 3 for side in picture.size]),
    "cropped": lambda p: p.crop((p.width // 14, 0, p.width, p.height - p.height // 12)),
    "brightened": lambda picture: ImageEnhance.Brightness(picture).enhance(1.2),
}


def drawing(number):
    return Image.fromarray(read_image(DRAWINGS[number]))


def sets_of(table):
    names = table["path"].map(os.path.basename)
    return {frozenset(own) for _, own in names.groupby(table["set"])}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Two classes of drawings. The first four have a copy, which is filed under the other class."""
    root = tmp_path_factory.mktemp("duplicates")
    for name in ("even", "odd"):
        (root / name).mkdir()
    for number in range(len(DRAWINGS)):
        drawing(number).save(root / ("even", "odd")[number % 2] / f"{number}.png")
    for number, (name, edit) in enumerate(EDITS.items()):
        edit(drawing(number)).save(root / ("odd", "even")[number % 2] / f"{name}.png")
    return root


@pytest.fixture(scope="module")
def vectors(folder, tmp_path_factory):
    path = tmp_path_factory.mktemp("vectors") / "gist.npy"
    files = sorted(folder.glob("*/*"))
    ids = [file.relative_to(folder).as_posix() for file in files]
    np.save(path, [semetric.gist(read_image(file)) for file in files])
    ids_file(path).write_text("\n".join(ids))
    return path


PLANTED = {frozenset({f"{number}.png", f"{name}.png"}) for number, name in enumerate(EDITS)}


def test_the_command_lists_the_copies_with_their_labels(folder, vectors):
    done = CliRunner().invoke(main, ["duplicates", str(folder), "--embeddings", str(vectors)])
    assert done.exit_code == 0, done.output
    table = pd.DataFrame(csv.DictReader(done.stdout.splitlines()))
    assert list(table) == ["set", "path", "label", "distance"] and sets_of(table) == PLANTED
    assert table["label"].tolist() == [path.split(os.sep)[-2] for path in table["path"]]
    farthest = table["distance"].astype(float).groupby(table["set"]).max()
    assert (farthest == 0).sum() == 1 and farthest.max() < 1
    assert "4 sets of copies, with 8 images" in done.stderr and "4 sets the labels" in done.stderr


def test_two_loose_files_need_no_labels_and_no_vectors(folder, dinov2_folder):
    found = semetric.duplicates([folder / "even/2.png", folder / "odd/cropped.png"])
    assert sets_of(found) == {frozenset({"2.png", "cropped.png"})} and not found["label"].any()


def test_a_models_images_are_searched_also_once_they_are_gone(folder, tmp_path):
    shutil.copytree(folder, tmp_path / "images")
    model = semetric.fit(tmp_path / "images", features="color+gist", taxonomy="flat")
    model.save(tmp_path / "model.h5")
    assert sets_of(semetric.duplicates(tmp_path / "model.h5")) == PLANTED
    drawing(10).save(tmp_path / "images/even/resized.png")  # another picture under an old name
    (tmp_path / "images/even/0.png").unlink()
    with pytest.warns(semetric.InputWarning, match="vectors alone"):
        assert sets_of(semetric.duplicates(model)) == PLANTED


def test_the_same_shape_in_another_colour_or_with_an_animal_more_is_no_copy():
    picture = max(map(drawing, range(8)), key=lambda own: np.ptp(np.mean(own, axis=(0, 1))))
    visited = picture.copy()
    left, top, radius = picture.width // 2, picture.height // 2, min(picture.size) // 12
    ImageDraw.Draw(visited).circle((left, top), radius, fill=(255, 0, 255))
    own, visited = (square_of(np.array(each)) for each in (picture, visited))
    assert not same_picture(own, visited) and not same_picture(own, own[..., ::-1].copy())
    assert same_picture(np.full((64, 64, 3), 9, np.uint8), np.full((40, 40, 3), 10, np.uint8))


def test_a_mirrored_picture_is_a_copy_and_shirts_of_one_outline_are_not():
    own = square_of(np.array(drawing(5)))
    assert same_picture(own, own[:, ::-1].copy())
    shirts = sorted(ROOT.glob("data/fashion/images/[tT]?[sS]hirt*/*"))[:12]
    squares = [square_of(read_image(path)) for path in shirts]
    assert len(squares) == 12 and not any(starmap(same_picture, combinations(squares, 2)))


def among_vectors(X):
    table = pd.DataFrame({"id": [f"{n:05d}" for n in range(len(X))]})
    return sets_of(semetric.duplicates(table, embeddings={"x": X}))


@pytest.mark.parametrize("width", [2, 8, 128])
def test_vectors_without_copies_give_none(width, rng):
    centres = 4 * rng.normal(size=(10, width))
    assert not among_vectors(centres.repeat(60, axis=0) + rng.normal(size=(600, width)))


@pytest.mark.parametrize("most_exact", [20_000, 300])
def test_copies_among_vectors_are_found_however_many_a_set_has(most_exact, rng, monkeypatch):
    monkeypatch.setattr(copies, "MOST_EXACT_ROWS", most_exact)
    originals = np.concatenate([np.arange(600), [0, 1, 1], np.full(20, 2)])
    X = rng.normal(size=(600, 128))[originals]
    X[600:] += np.array([0.3, 0, 0.2, *[0.03] * 20])[:, None] * rng.normal(size=(23, 128))
    expected = {frozenset(f"{n:05d}" for n in np.flatnonzero(originals == own)) for own in range(3)}
    assert among_vectors(X) == expected


def test_one_image_gives_an_empty_table_and_none_is_refused(tmp_path):
    found = semetric.duplicates(pd.DataFrame({"id": ["a"]}), embeddings={"x": np.ones((1, 4))})
    assert found.empty and list(found) == ["set", "path", "label", "distance"]
    with pytest.raises(semetric.InputError, match="no images in"):
        semetric.duplicates(tmp_path)
