"""Our own DINOv2, on onnxruntime and on PyTorch, against transformers with the real weights."""

import runpy

import numpy as np
import pytest
from PIL import Image

from semetric.bundle import ROOT
from semetric.describing.describing import Describers
from semetric.descriptors.describer import Descriptor
from semetric.descriptors.dinov2.runtime import DTYPES, graph_file
from semetric.descriptors.networks import load_for_training

SIZE = 70
FILES = sorted(ROOT.glob("data/clipart/images/*/*"))[::97][:4]


def described(folder, dtype, names=("dinov2", "dinov2-inner"), files=FILES):
    settings = {"model": folder, "size": SIZE, "dtype": dtype}
    descriptors = [Descriptor.named(name, settings) for name in names]
    return Describers().read(descriptors, files).of(descriptors)


@pytest.fixture(scope="module")
def squares():
    from semetric.dataset.images.reading import read_image

    pictures = (Image.fromarray(read_image(file)) for file in FILES)
    return np.array([p.resize((SIZE, SIZE), Image.Resampling.BICUBIC) for p in pictures])


@pytest.fixture(scope="module")
def tokens(dinov2_folder, squares):
    """By transformers: pictures × blocks × tokens × values."""
    torch, transformers = map(pytest.importorskip, ("torch", "transformers"))
    model = transformers.AutoModel.from_pretrained(dinov2_folder)
    scaled = (squares / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    with torch.no_grad():
        output = model(torch.tensor(scaled).float().permute(0, 3, 1, 2), output_hidden_states=True)
        inner = [model.layernorm(tokens) for tokens in output.hidden_states[1:-1]]
        return torch.stack([*inner, output.last_hidden_state], dim=1).numpy()


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


@pytest.fixture(scope="module")
def by_transformers(tokens):
    return np.dstack([unit(tokens[:, :, 0]), unit(tokens[:, :, 1:].mean(axis=2))]) / 2**0.5


@pytest.fixture(scope="module")
def centres(tokens):
    """Five patches a side, so the Gaussian's deviation is one patch."""
    weights = [
        np.exp(-((row - 2) ** 2 + (column - 2) ** 2) / 2) for row, column in np.ndindex(5, 5)
    ]
    return unit(np.average(tokens[:, -1, 1:], axis=1, weights=weights))


@pytest.mark.parametrize("dtype", DTYPES)
def test_the_stored_graph_is_the_one_that_the_script_makes(dtype):
    made = runpy.run_path(str(ROOT / "scripts/make_graphs.py"))["graph"](dtype)
    assert made.SerializeToString() == graph_file(dtype).read_bytes()


def test_onnxruntime_gives_transformers_last_and_inner_blocks(dinov2_folder, by_transformers):
    last, inner = described(dinov2_folder, "float32")
    np.testing.assert_allclose(last, by_transformers[:, 11], atol=2e-5)
    sixth_and_eighth = by_transformers[:, [5, 7]].reshape(len(FILES), -1) / 2**0.5
    np.testing.assert_allclose(inner, sixth_and_eighth, atol=2e-5)


def test_the_centre_is_a_gaussian_mean_of_the_last_blocks_patches(dinov2_folder, centres):
    (found,) = described(dinov2_folder, "float32", ["dinov2-centre"])
    np.testing.assert_allclose(found, centres, atol=2e-5)


def test_our_pytorch_network_gives_them_too(dinov2_folder, by_transformers, centres, squares):
    network = load_for_training(Descriptor.named("dinov2", {"size": SIZE}), dinov2_folder)
    network.dtype = "float32"
    found = network.embed(squares)
    np.testing.assert_allclose(found.blocks, by_transformers, atol=2e-5)
    np.testing.assert_allclose(found.centre, centres, atol=2e-5)


def test_8_bits_stay_close_and_never_depend_on_the_batch(dinov2_folder):
    (exact,), (rounded,) = (described(dinov2_folder, t, ["dinov2"]) for t in ("float32", "int8"))
    cosines = np.sum(exact * rounded, axis=1)
    assert cosines.mean() > 0.99 and cosines.max() < 0.99999
    (alone,) = described(dinov2_folder, "int8", ["dinov2"], FILES[2:3])
    np.testing.assert_array_equal(alone[0], rounded[2])
