import colorsys
from dataclasses import replace

import numpy as np
import pytest
from sklearn.cluster import KMeans

from semetric.describing.describing import Describers
from semetric.descriptors import color, patches
from semetric.descriptors.codebook import bag_of_words, fit_codebook
from semetric.descriptors.describer import Descriptor

WIDTHS = {
    "color": 256,
    "rgb": 4096,
    "lab": 4096,
    "hsv": 4096,
    "gist": 512,
    "sift": 1000,
    "hue": 100,
}


def test_color_bins_are_those_of_colorsys():
    colours = [(200, 40, 30), (30, 160, 90), (30, 160, 90), (70, 60, 110)]
    expected = np.zeros((16, 4, 4))
    for pixel in colours:
        h, s, v = colorsys.rgb_to_hsv(*np.divide(pixel, 255))
        expected[int(16 * h), int(4 * s), int(4 * v)] += 0.25
    np.testing.assert_allclose(color.color(np.array([colours], np.uint8)), expected.ravel())


def test_rgb_is_numpys_joint_histogram(rng):
    image = rng.integers(0, 256, (20, 30, 3), np.uint8)
    expected, _ = np.histogramdd(image.reshape(-1, 3), 16, [(0, 256)] * 3)
    np.testing.assert_allclose(color.rgb(image), expected.ravel() / 600, atol=1e-7)


@pytest.mark.parametrize(
    ("ramp", "bin"), [(np.s_[None, :], 0), (np.s_[:, None], 2), (np.s_[None, ::-1], 4)]
)
def test_sift_puts_a_ramp_in_its_direction(ramp, bin):
    image = np.broadcast_to((3 * np.arange(64, dtype=np.uint8))[ramp], (64, 64))
    found = patches.sift(image, step=8, cells=[4])
    np.testing.assert_allclose(found.reshape(-1, 16, 8)[..., bin], 0.25, atol=0.02)
    np.testing.assert_allclose(np.linalg.norm(found, axis=1), 1, atol=1e-5)


def test_hue_ignores_added_white_and_grey(rng):
    image = rng.integers(0, 150, (40, 40, 3), np.uint8)
    plain, brighter = (patches.hue(i, 4, [2]) ** 2 for i in (image, image + 100))
    np.testing.assert_allclose(plain, brighter, atol=1e-5)
    assert plain.any() and patches.hue(image[..., 0], 4, [2]).max() < 1e-3


def test_codebook_is_nearly_as_good_as_scikit_learns(rng):
    points = rng.normal(size=(2000, 4)).astype(np.float32)
    codebook = fit_codebook(points, 20, rng)
    distances = ((points[:, None] - codebook) ** 2).sum(axis=2)
    assert distances.min(axis=1).sum() < 1.05 * KMeans(20, random_state=0).fit(points).inertia_
    counts = np.bincount(distances.argmin(axis=1), minlength=20)
    np.testing.assert_allclose(bag_of_words(points, codebook), counts / 2000, atol=1e-3)


@pytest.mark.parametrize("name", WIDTHS)
def test_degenerate_images_give_finite_descriptors(name, rng):
    shapes = (1, 1, 3), (1, 3000, 3), (3000, 2, 3)
    flat = np.full((40, 40, 3), 128, np.uint8)
    images = [flat, *(rng.integers(0, 256, shape, np.uint8) for shape in shapes)]
    descriptor = Descriptor.named(name)
    if words := descriptor.settings.get("words"):
        codebook = fit_codebook(descriptor.patches()(flat), words, rng)
        descriptor = replace(descriptor, codebook=codebook)
    (vectors,) = Describers().read([descriptor], images).of([descriptor])
    assert vectors.shape == (4, WIDTHS[name]) and np.isfinite(vectors).all()
