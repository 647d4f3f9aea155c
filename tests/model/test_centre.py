"""The default features on mosaics of nine drawings, of which one gives the label."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from semetric import fit, load_model
from semetric.bundle import ROOT
from semetric.dataset.images.reading import read_image
from semetric.descriptors.pixels import square

pytestmark = pytest.mark.filterwarnings("ignore::semetric.InputWarning")
CLASSES, TILE = ("bird", "flag", "hat", "house"), 28


def mosaics(folder, rng):
    """The middle drawing gives the label. The other eight are of any class."""
    files = [p for c in CLASSES for p in sorted(ROOT.glob(f"data/clipart/images/{c}/*"))]
    tiles, rows = np.array([square(read_image(file), TILE) for file in files]), []
    for number, drawn in enumerate(rng.integers(len(files), size=(300, 3, 3))):
        pixels = tiles[drawn].swapaxes(1, 2).reshape(3 * TILE, 3 * TILE, 3)
        Image.fromarray(pixels).save(path := folder / f"{number}.png")
        rows.append((str(path), files[drawn[1, 1]].parent.name))
    return pd.DataFrame(rows, columns=["path", "label"])


def test_the_default_finds_a_subject_in_the_middle_of_clutter(dinov2_folder, tmp_path, rng):
    table, settings = mosaics(tmp_path, rng), {"taxonomy": "flat", "size": 3 * TILE}
    fit(table[:180], **settings).save(tmp_path / "m.h5")
    default = load_model(tmp_path / "m.h5")
    whole = fit(table[:180], features="dinov2+dinov2-inner+color+size", **settings)
    ours, theirs = (model.evaluate(table[180:])["accuracy"] for model in (default, whole))
    assert ours > theirs + 15
    looks = (model.classifier.training.looks for model in (default, whole))
    np.testing.assert_array_equal(*looks, "look-alikes go by the whole picture")
