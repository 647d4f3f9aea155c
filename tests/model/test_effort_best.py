"""What `best` chooses, among tiny networks whose vectors are made to say more or less."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from semetric.descriptors.networks import has_deep

if not has_deep():
    pytest.skip("needs the extra [deep]: make deep", allow_module_level=True)

import semetric
from semetric.describing import pictures
from semetric.tasks import choosing
from tiny_networks import VIT, saved

pytestmark = pytest.mark.filterwarnings("ignore::semetric.InputWarning")
IMAGES, PILOT, CLASSES = 400, 200, 4


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """A picture's width tells a test its number, and its colours tell nothing."""
    folder, rng, rows = tmp_path_factory.mktemp("best"), np.random.default_rng(0), []
    for number in range(IMAGES):
        pixels = rng.integers(0, 256, (8, 8 + number, 3), np.uint8)
        Image.fromarray(pixels).save(path := folder / f"{number}.png")
        rows.append((str(path), f"c{number % CLASSES}"))
    networks = {name: folder / name for name in ("dinov2", "siglip", "dinov2-base")}
    for depth, place in enumerate(networks.values(), 8):
        saved(place, "Dinov2Model", VIT | {"num_hidden_layers": depth})
    return pd.DataFrame(rows, columns=["path", "label"]), networks


@pytest.fixture
def best(data, monkeypatch):
    """Fits with networks of the given strengths, and counts the images that each describes."""

    def fit(strengths, adapted_strengths=None):
        counts, compute, seen = dict.fromkeys(strengths, 0), pictures.Pictures._compute, set()

        def vector(descriptor, picture, number):
            rng = np.random.default_rng([number, *descriptor.name.encode()])
            strength = strengths.get(descriptor.name, 0)
            if descriptor.changes:
                strength = adapted_strengths[picture.digest not in seen]
            return (rng.normal(size=8) + strength * np.eye(8)[number % CLASSES]).astype(np.float32)

        def made_up(self, descriptors, some, pixels):
            for own in (d for d in descriptors if d.model):
                counts[own.name] = counts.get(own.name, 0) + len(some)
                for picture, array in zip(some, pixels, strict=True):
                    picture.vectors[own.key] = vector(own, picture, array.shape[1] - 8)
            return compute(self, descriptors, some, pixels)

        def adapt(descriptor, folder, training, *_):
            seen.update(training.items.digests[:280])
            return replace(descriptor, changes={"x": np.ones(1)}, seen=training.items.digests[:280])

        monkeypatch.setattr(pictures.Pictures, "_compute", made_up)
        monkeypatch.setattr(choosing, "adapt", adapt)
        monkeypatch.setattr(choosing, "PILOT_IMAGES", PILOT)
        return semetric.fit(data[0], effort="best", networks=data[1], taxonomy="flat"), counts

    return fit


def test_only_the_pilots_winner_describes_every_image(best):
    model, counts = best({"dinov2": 1, "siglip": 3, "dinov2-base": 0})
    assert counts["siglip"] >= IMAGES and counts["dinov2-base"] == PILOT
    (chosen,) = [candidate for candidate in model.candidates if candidate.chosen]
    assert "siglip" in chosen.features and chosen.score > 85
    assert {c.features: c.score for c in model.candidates}["dinov2-base (pilot)"] < 40


@pytest.mark.parametrize(("on_unseen", "is_kept"), [(3, True), (0, False)])
def test_adapting_is_kept_only_for_what_it_does_on_unseen_images(best, on_unseen, is_kept):
    model, _ = best({"dinov2": 1.5, "siglip": 0, "dinov2-base": 0}, (9, on_unseen))
    assert ("dinov2-adapted" in model.info()["features"]) == is_kept
    assert "siglip" not in model.info()["features"]
    promised = model.info()["expected_accuracy"]
    assert 85 < promised < 99.5 if is_kept else promised < 78
