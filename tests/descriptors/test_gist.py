from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import naive
from semetric import gist

y, x = np.mgrid[:128, :128]
FORMULAS = {
    "ripples": (x * x + 3 * y * y + 5 * x * y) // 16 % 256,
    "tiles": np.where((x // 9 + y // 23) % 2 == 0, 40 + x, 255 - y),
}


def relative_error(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


@pytest.mark.parametrize("name", FORMULAS)
def test_matches_lmgist_on_formulas(name):
    expected = np.loadtxt(Path(__file__).parents[1] / "data" / f"gist-{name}.txt")
    assert relative_error(gist(FORMULAS[name].astype(np.uint8)), expected) < 1e-5


@pytest.mark.parametrize("name", ["dolphin", "flamingo"])
def test_matches_lmgist_on_photos(name, benchmark_data):
    folder = benchmark_data / "gist-reference"
    found = gist(np.asarray(Image.open(folder / f"{name}.png")))
    assert relative_error(found, np.loadtxt(folder / f"{name}.txt")) < 1e-5


def test_matches_the_plain_formula_on_the_mean_of_the_channels(rng):
    image = rng.integers(0, 256, (128, 128, 3), np.uint8)
    assert relative_error(gist(image), naive.gist(image.mean(axis=2))) < 1e-5


def test_crops_the_centre(rng):
    wide = rng.integers(0, 256, (128, 200), np.uint8)
    assert relative_error(gist(wide), naive.gist(wide[:, 36:164].astype(float))) < 1e-5


def test_a_flat_image_has_no_texture():
    assert not gist(np.full((50, 70, 3), (13, 77, 201), np.uint8)).any()


@pytest.mark.parametrize("image", [np.zeros((9, 9)), np.zeros((9, 9, 4), np.uint8)])
def test_refuses_other_arrays(image):
    with pytest.raises(ValueError, match="expected a"):
        gist(image)
