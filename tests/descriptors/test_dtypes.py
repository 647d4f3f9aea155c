"""Sixteen-bit arithmetic. A processor without it emulates it, so these run anywhere."""

from dataclasses import replace

import numpy as np
import pytest

from semetric.descriptors.networks import has_deep
from semetric.errors import InputError, InputWarning

if not has_deep():
    pytest.skip("needs the extra [deep]: make deep", allow_module_level=True)

import torch

from projects import class_folders
from semetric import fit, load_model
from semetric.describing.describing import Describers
from semetric.descriptors import attention, deep, devices
from semetric.descriptors.describer import Descriptor
from tiny_networks import PICTURES, SIZE, Network, edit_weights, saved


@pytest.fixture
def hardware(monkeypatch):
    fast = ["bfloat16"]
    monkeypatch.setattr(devices, "fast_dtypes", lambda: fast)
    return fast


@pytest.fixture
def folder(tmp_path):
    saved(tmp_path / "net", "Dinov2Model")
    return str(tmp_path / "net")


def test_auto_takes_16_bits_where_they_are_there_and_agree(folder, hardware, monkeypatch):
    exact, half = Network(folder, SIZE)(PICTURES), Network(folder, SIZE, dtype="auto")
    assert half.dtype == "bfloat16" and half(PICTURES).dtype == np.float32
    assert 1e-5 < np.abs(half(PICTURES) - exact).max() < 0.02
    monkeypatch.setattr(deep, "LEAST_AGREEMENT", 1.01)
    np.testing.assert_array_equal(Network(folder, SIZE, dtype="auto")(PICTURES), exact)
    with pytest.raises(InputError, match="'half' is none of"):
        Network(folder, SIZE, dtype="half")


@pytest.mark.parametrize("kind", ["Dinov2Model", "SiglipVisionModel"])
def test_short_passes_give_what_one_pass_does(kind, hardware, tmp_path, monkeypatch):
    saved(tmp_path, kind)
    with monkeypatch.context() as patch:
        patch.setattr(deep, "CACHED_PIXELS", 2 * SIZE**2)
        found = Network(str(tmp_path), SIZE, dtype="bfloat16")(PICTURES * 3)
    plain = Network(str(tmp_path), SIZE, dtype="bfloat16")(PICTURES * 3)
    np.testing.assert_allclose(found, plain, atol=0.01)


@pytest.mark.parametrize(
    "options",
    [{}, {"scale": 0.7}, {"is_causal": True}, {"attn_mask": torch.arange(9)[None] < 5}],
    ids=str,
)
def test_attention_by_products_equals_pytorchs(options, rng, monkeypatch):
    monkeypatch.setattr(attention, "CACHED_LOGITS", 400)  # two images at a time
    inputs = [torch.from_numpy(rng.normal(size=(5, 3, tokens, 8))) for tokens in (6, 9, 9)]
    expected = torch.nn.functional.scaled_dot_product_attention(*inputs, **options)
    with attention.AttentionByProducts():
        found = torch.nn.functional.scaled_dot_product_attention(*inputs, **options)
    np.testing.assert_allclose(found, expected, atol=1e-12)


def test_what_the_keys_share_costs_attention_no_digits(rng):
    query, key, value = torch.from_numpy(rng.normal(size=(3, 2, 3, 20, 16))).bfloat16()
    inputs = query, key + 100, value
    exact = torch.nn.functional.scaled_dot_product_attention(*(x.double() for x in inputs))
    with attention.AttentionByProducts():
        found = torch.nn.functional.scaled_dot_product_attention(*inputs)
    np.testing.assert_allclose(found.double(), exact, atol=0.03)


def test_an_overflow_in_float16_is_never_a_vector(folder, hardware, tmp_path):
    hardware[:] = ["float16"]
    edit_weights(
        tmp_path / "net", lambda w: {n: t * 1e8 if "fc1.w" in n else t for n, t in w.items()}
    )
    assert Network(folder, SIZE, dtype="auto").dtype == "float32"
    half = Descriptor.named("net", {"model": folder, "size": SIZE, "dtype": "float16"})
    with pytest.raises(InputError, match="not finite in float16"):
        Describers().read([half], PICTURES)


def test_a_gpu_that_is_asked_for_and_absent_is_an_error(folder, monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
    for device, message in (("cuda", "was asked for, but this PyTorch"), ("gpu", "is none of")):
        monkeypatch.setenv("SEMETRIC_DEVICE", device)
        with pytest.raises(InputError, match=message):
            Network(folder, SIZE)


def test_a_model_stored_without_a_dtype_keeps_float32(folder, hardware):
    stored = replace(Descriptor.named("dinov2"), settings={"model": folder, "size": SIZE})
    np.testing.assert_array_equal(
        Describers().read([stored], PICTURES).of([stored])[0], Network(folder, SIZE)(PICTURES)
    )


@pytest.mark.filterwarnings("ignore::semetric.InputWarning")
def test_a_model_records_its_dtype_and_says_where_it_cannot_be_had(folder, hardware, tmp_path):
    class_folders(tmp_path / "photos", "ab", 4)
    settings = {"taxonomy": "flat", "networks": {"net": folder}, "size": SIZE}
    fit(tmp_path / "photos", **settings).save(tmp_path / "half.h5")
    hardware.clear()
    fit(tmp_path / "photos", **settings).save(tmp_path / "full.h5")
    model = load_model(tmp_path / "half.h5")
    with pytest.warns(InputWarning, match="runs in float32, as this machine lacks bfloat16"):
        assert model.predict(tmp_path / "photos/a/0.png")[0].label == "a"
    hardware.append("bfloat16")
    for name, dtype in (("half", "bfloat16"), ("full", "float32")):
        model = load_model(tmp_path / f"{name}.h5")
        assert model.describers.settled(model.descriptors[0]).dtype == dtype
