"""Updates of a model whose network was adapted: a tiny one, for a few steps."""

import numpy as np
import pandas as pd
import pytest

from semetric.descriptors.networks import has_deep

if not has_deep():
    pytest.skip("needs the extra [deep]: make deep", allow_module_level=True)

from projects import picture
from semetric import InputError, fit, load_model
from semetric.describing import adapting
from tiny_networks import VIT, saved

pytestmark = pytest.mark.filterwarnings("ignore::semetric.InputWarning")


def seen_ids(part):
    return set(part.training.items.ids[part.training.seen])


def test_an_update_keeps_the_adapted_weights_or_learns_them_again(tmp_path, rng, monkeypatch):
    monkeypatch.setattr(adapting, "steps_for", lambda *_: 2)
    saved(tmp_path / "net", "Dinov2Model", VIT)
    paths = [tmp_path / f"{number:02d}.png" for number in range(60)]
    for number, path in enumerate(paths):
        picture(number % 2, rng).save(path)
    table = pd.DataFrame({"path": paths, "label": ["a", "b"] * 30, "third": ["x", "y", ""] * 20})
    network = {"dinov2": tmp_path / "net"}
    options = {"networks": network, "size": 16, "taxonomy": "flat", "fields": ["third"]}
    fit(table[:40], features="dinov2-adapted", **options).save(tmp_path / "m.h5")
    old = load_model(tmp_path / "m.h5", networks=network)

    picture(0, rng).save(min(seen_ids(old.classifier)))
    kept = old.update(table, replace=True)
    assert "described 21 images" in kept.changes
    assert kept.descriptors[1].learned == old.descriptors[1].learned
    assert (
        seen_ids(kept.classifier) == seen_ids(old.classifier) and len(seen_ids(old.classifier)) > 20
    )
    for part in (kept.classifier, kept.fields["third"]):
        training = part.training
        assert training.validation.any() and not (training.validation & training.seen).any()
        assert part.expected["left_out_images"] == (~training.seen).sum()

    kept.update(adapt=True).save(tmp_path / "m.h5")
    again = load_model(tmp_path / "m.h5", networks=network)
    adapted = again.descriptors[1]
    assert adapted.learned != old.descriptors[1].learned
    assert len(seen_ids(again.classifier) - seen_ids(old.classifier)) > 10
    for training in (again.classifier.training, again.fields["third"].training):
        (vectors,) = again.describers.read([adapted], list(training.items.paths)).of([adapted])
        np.testing.assert_allclose(training.vectors[1], vectors, atol=1e-5)

    paths[3].unlink()
    picture(0, rng).save(paths[4])
    with pytest.raises(InputError, match=r"2 images cannot be found there: '.*03.png', '.*04.png'"):
        again.update(adapt=True)
