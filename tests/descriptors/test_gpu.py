"""What a GPU computes, against the processor. Skipped where PyTorch finds none."""

import numpy as np
import pytest

from semetric.descriptors.networks import has_deep

if not has_deep():
    pytest.skip("needs the extra [deep]: make deep", allow_module_level=True)

import torch

from semetric.descriptors.describer import Descriptor
from semetric.descriptors.dinov2.adapting import Adapter, Schedule
from semetric.descriptors.dinov2.losses import CrossEntropy, SemanticNca
from semetric.descriptors.networks import load_for_training, load_network
from tiny_networks import MODELS, SIZE, saved

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
SQUARES = np.random.default_rng(0).integers(0, 256, (64, SIZE, SIZE, 3), np.uint8)


@pytest.mark.parametrize("kind", MODELS)
def test_each_family_embeds_as_on_the_processor(kind, tmp_path, monkeypatch):
    def embedded(device, dtype):
        monkeypatch.setenv("SEMETRIC_DEVICE", device)
        settings = {"model": str(tmp_path), "size": SIZE, "dtype": dtype}
        network = load_network(Descriptor.named("net", settings), str(tmp_path))
        assert network.device == device
        return network.embed(SQUARES).last

    saved(tmp_path, kind)
    exact = embedded("cpu", "float32")
    np.testing.assert_allclose(embedded("cuda", "float32"), exact, atol=2e-3)
    assert np.sum(embedded("cuda", "auto") * exact, axis=1).mean() > 0.99


def test_adapting_takes_the_processors_steps(tmp_path, monkeypatch):
    def changes(device, loss_of):
        monkeypatch.setenv("SEMETRIC_DEVICE", device)
        network = load_for_training(Descriptor.named("dinov2", {"size": SIZE}), str(tmp_path))
        network.dtype = "float32"
        frozen = network.embed(SQUARES).last
        loss = loss_of(frozen, np.arange(len(SQUARES)) % 4)
        adapter = Adapter(network, loss, SQUARES, frozen, Schedule(6, batch=8, turns=True))
        list(adapter.steps())
        moved = np.concatenate([own.ravel() for own in adapter.changes().values()], dtype=float)
        return moved / np.linalg.norm(moved)

    saved(tmp_path, "Dinov2Model")
    for loss_of in CrossEntropy, lambda X, y: SemanticNca(X, y, 0.5 + np.eye(4) / 2):
        assert changes("cuda", loss_of) @ changes("cpu", loss_of) > 0.99
