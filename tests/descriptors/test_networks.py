"""Each family against its own library's embedding, on tiny models with random weights."""

import json
import logging
import shutil
from types import SimpleNamespace

import numpy as np
import pytest

from semetric.descriptors.networks import has_deep
from semetric.errors import InputError
from semetric.storage import networks
from semetric.storage.networks import fetch_network, reads_text, weights_digest

if not has_deep():
    pytest.skip("needs the extra [deep]: make deep", allow_module_level=True)

import huggingface_hub
import torch
import transformers

from semetric.descriptors import families
from semetric.descriptors.text import BATCH_SIZE, encode_texts
from tiny_networks import (
    MODELS,
    PICTURES,
    SCALING,
    SIZE,
    VIT,
    Network,
    assert_embeds,
    class_and_patches,
    drop_weights,
    edit_weights,
    expected,
    image_features,
    saved,
    saved_timm,
    saved_tokenizer,
)


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """On models this small, threads only wait for each other."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.mark.parametrize("name", MODELS)
def test_a_family_gives_its_own_embedding(name, tmp_path):
    assert_embeds(tmp_path, expected(MODELS[name][1], saved(tmp_path, name)))


def test_every_family_is_compared():
    model_types = {getattr(transformers, name).config_class.model_type for name in MODELS}
    assert model_types == set(families.BY_MODEL_TYPE)
    assert set(families.BY_ARCHITECTURE) <= set(MODELS)


@pytest.mark.parametrize(
    ("name", "settings"), [("test_resnet", {}), ("test_vit", {"img_size": SIZE, "depth": 1})]
)
def test_a_timm_model_gives_its_own_embedding(name, settings, tmp_path):
    def embed(model, pixels):
        return [model.forward_head(model.forward_features(pixels), pre_logits=True)]

    rows = expected(embed, saved_timm(tmp_path, name, **settings))
    assert_embeds(tmp_path, rows)
    assert_embeds(tmp_path, rows, "first-token")


@pytest.mark.parametrize(
    "name", ["SiglipModel", "CLIPModel", "Dinov2WithRegistersModel", "ConvNextV2Model"]
)
def test_format_1_keeps_its_pooling_and_its_scaling(name, tmp_path):
    def embed(model, pixels):
        hidden = getattr(model, "vision_model", model)(pixels).last_hidden_state
        return [hidden.mean((2, 3))] if hidden.ndim == 4 else [hidden[:, 0], hidden[:, 1:].mean(1)]

    model = saved(tmp_path, name)
    assert_embeds(tmp_path, expected(embed, model), "first-token")
    (tmp_path / "preprocessor_config.json").unlink()
    (tmp_path / "processor_config.json").write_text(json.dumps({"image_processor": SCALING}))
    imagenet = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
    assert_embeds(tmp_path, expected(embed, model, *imagenet), "first-token")


def test_an_unknown_family_is_refused_except_to_format_1(tmp_path):
    saved(tmp_path, "Data2VecVisionModel", VIT)
    with pytest.raises(InputError, match=r"type 'data2vec-vision'.*dinov2"):
        Network(str(tmp_path), SIZE)
    assert Network(str(tmp_path), SIZE, "first-token")(PICTURES).shape == (3, 32)
    with pytest.raises(InputError, match="'mean' is none of"):
        Network(str(tmp_path), SIZE, "mean")


def test_a_masked_autoencoder_answers_the_same_every_time(tmp_path):
    saved(tmp_path, "ViTMAEModel")
    network = Network(str(tmp_path), SIZE + 12)
    np.testing.assert_array_equal(network(PICTURES), network(PICTURES))


def test_scaling_is_read_from_either_processor_file_and_never_guessed(tmp_path):
    model, embed = saved(tmp_path, "ViTModel"), class_and_patches(0)
    nested = tmp_path / "processor_config.json"
    nested.write_text(json.dumps({"image_processor": {"image_mean": 0.1, "image_std": 0.9}}))
    assert_embeds(tmp_path, expected(embed, model, 0.1, 0.9))
    nested.write_text(json.dumps({"image_processor": SCALING | {"do_normalize": False}}))
    assert_embeds(tmp_path, expected(embed, model, 0, 1))
    nested.write_text(json.dumps({"processor_class": "Other"}))
    assert_embeds(tmp_path, expected(embed, model))
    (tmp_path / "preprocessor_config.json").unlink()
    with pytest.raises(InputError, match="does not say how its pixels are scaled"):
        Network(str(tmp_path), SIZE)


@pytest.mark.parametrize(
    ("name", "processor"),
    [("SiglipModel", "SiglipImageProcessor"), ("CLIPModel", "CLIPImageProcessor")],
)
def test_without_a_processor_a_family_is_scaled_as_usual(name, processor, tmp_path):
    model, usual = saved(tmp_path, name), getattr(transformers, processor)()
    (tmp_path / "preprocessor_config.json").unlink()
    assert_embeds(tmp_path, expected(image_features, model, usual.image_mean, usual.image_std))


@pytest.mark.parametrize(
    ("name", "part", "pooling"),
    [
        ("ViTModel", "cls_token", "own"),
        ("ViTModel", "cls_token", "first-token"),
        ("CLIPModel", "visual_projection", "own"),
        ("SiglipModel", "head.probe", "own"),
        ("BeitForImageClassification", "pooler", "own"),
        ("ResNetModel", "running_mean", "own"),
    ],
)
def test_missing_weights_are_named(name, part, pooling, tmp_path):
    saved(tmp_path, name)
    drop_weights(tmp_path, part)
    with pytest.raises(InputError, match=f"missing or of another shape.*{part}"):
        Network(str(tmp_path), SIZE, pooling)


@pytest.mark.parametrize(("name", "part"), [("ViTModel", "pooler"), ("SiglipModel", "text_model")])
def test_unused_weights_may_be_absent(name, part, tmp_path):
    model = saved(tmp_path, name)
    drop_weights(tmp_path, part)
    assert_embeds(tmp_path, expected(MODELS[name][1], model))


def test_a_timm_model_may_lack_its_classifier_and_nothing_else(tmp_path):
    saved_timm(tmp_path, "test_resnet")
    whole = Network(str(tmp_path), SIZE)(PICTURES)
    drop_weights(tmp_path, "fc.")
    assert_embeds(tmp_path, whole)
    drop_weights(tmp_path, "layer2.0.conv1")
    with pytest.raises(InputError, match=r"Missing key.*layer2\.0\.conv1"):
        Network(str(tmp_path), SIZE)


@pytest.mark.parametrize(
    ("token", "message"),
    [(torch.ones(1, 1, 5), "another shape"), (torch.full((1, 1, 16), torch.nan), "not finite")],
)
def test_unusable_weights_are_refused(token, message, tmp_path):
    saved(tmp_path, "Dinov2Model")
    edit_weights(tmp_path, lambda weights: weights | {"embeddings.cls_token": token})
    with pytest.raises(InputError, match=message):
        Network(str(tmp_path), SIZE)


@pytest.mark.parametrize("name", ["model.safetensors", "config.json"])
def test_a_file_that_is_cut_short_is_refused(name, tmp_path):
    saved(tmp_path, "Dinov2Model")
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-20])
    with pytest.raises(InputError, match=r"cannot be (loaded|read)"):
        Network(str(tmp_path), SIZE)
    with pytest.raises(InputError, match="cannot be read"):
        (reads_text if name == "config.json" else weights_digest)(str(tmp_path))


def test_a_size_is_taken_or_refused_at_once(tmp_path):
    saved(tmp_path / "siglip", "SiglipModel")
    saved_timm(tmp_path / "timm", "test_vit", img_size=SIZE, depth=1)
    for folder in map(str, tmp_path.iterdir()):
        assert np.linalg.norm(Network(folder, 48)(PICTURES), axis=1) == pytest.approx([1] * 3)
        with pytest.raises(InputError, match=r"cannot take images of size 4: \w"):
            Network(folder, 4)


def test_loading_is_quiet_and_leaves_the_programs_logging_alone(tmp_path, capsys, caplog):
    saved(tmp_path, "ViTForImageClassification", VIT)  # it would report the unused classifier
    logger = logging.getLogger("transformers")
    capsys.readouterr()
    with caplog.at_level(logging.INFO, "transformers"):
        logger.addHandler(caplog.handler)
        Network(str(tmp_path), SIZE)
        logger.removeHandler(caplog.handler)
        assert logger.level == logging.INFO
    assert not caplog.records and not capsys.readouterr().err
    list(transformers.utils.logging.tqdm(range(1), desc="the program's own"))
    assert "the program's own" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["SiglipModel", "CLIPModel"])
def test_texts_and_images_meet_as_in_the_library(name, tmp_path):
    model, tokenizer = saved(tmp_path, name), saved_tokenizer(tmp_path, name)
    texts = ["A Red Bird", "hat", "far too long " * 40, *["fish"] * BATCH_SIZE, "flag"]
    lower = [text.lower() for text in texts]
    if name == "SiglipModel":
        tokens = tokenizer(lower, padding="max_length", max_length=64, truncation=True)
        tokens = {"input_ids": tokens["input_ids"]}
    else:
        tokens = tokenizer(lower, padding=True, max_length=77, truncation=True)
    inputs = {key: torch.tensor(values) for key, values in tokens.items()}
    with torch.no_grad():
        rows = model(**inputs, pixel_values=torch.zeros(1, 3, SIZE, SIZE)).text_embeds

    found = encode_texts(str(tmp_path), texts)
    assert found.dtype == np.float32 and reads_text(str(tmp_path))
    np.testing.assert_allclose(found, rows, atol=2e-5)
    assert not np.allclose(found[0], found[1], atol=1e-3)
    width = Network(str(tmp_path), SIZE)(PICTURES).shape[1]
    assert encode_texts(str(tmp_path), []).shape == (0, width)


def test_text_needs_a_text_tower_and_a_tokenizer(tmp_path):
    for name, message in [
        ("Dinov2Model", "reads no text"),
        ("SiglipForImageClassification", "missing.*text_model"),
    ]:
        saved(tmp_path / name, name)
        saved_tokenizer(tmp_path / name, name)
        assert not reads_text(str(tmp_path / name))
        with pytest.raises(InputError, match=message):
            encode_texts(str(tmp_path / name), ["hat"])
    saved(tmp_path / "clip", "CLIPModel")
    with pytest.raises(InputError, match="has no tokenizer"):
        encode_texts(str(tmp_path / "clip"), ["hat"])


def test_the_digest_follows_the_weights_and_not_their_files(tmp_path):
    model = saved(tmp_path / "first", "Dinov2Model")
    digest = weights_digest(str(tmp_path / "first"))
    model.save_pretrained(tmp_path / "shards", max_shard_size="8KB")
    assert len(list(tmp_path.glob("shards/*.safetensors"))) > 1
    assert weights_digest(str(tmp_path / "shards")) == digest

    copy = shutil.copytree(tmp_path / "first", tmp_path / "copy", copy_function=shutil.copy)
    assert weights_digest(str(copy)) == digest
    edit_weights(copy, lambda weights: weights | {"layernorm.bias": weights["layernorm.bias"] + 1})
    assert weights_digest(str(copy)) != digest


def test_a_download_takes_the_tokenizer_and_no_pickles(tmp_path, monkeypatch):
    wanted = {"config.json", "model.safetensors", "spiece.model", "merges.txt", "vocab.json"}
    offered = wanted | {"pytorch_model.bin", "model.pt", "model.ckpt", "modeling.py"}

    def download(name, revision, allow_patterns):
        folder = tmp_path / name / revision
        folder.mkdir(parents=True)
        for file in huggingface_hub.utils.filter_repo_objects(
            offered, allow_patterns=allow_patterns
        ):
            (folder / file).touch()
        return str(folder)

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    monkeypatch.setattr(
        huggingface_hub, "model_info", lambda *_, **__: SimpleNamespace(siblings=[])
    )
    folder = tmp_path / "timm/net/abc"
    assert fetch_network("net", "abc") == networks.NetworkFiles(str(folder), "abc")
    assert {path.name for path in folder.iterdir()} == wanted
    assert fetch_network(str(folder)) == networks.NetworkFiles(str(folder), None)
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with pytest.raises(InputError, match=r"has no \*\.safetensors"):
        fetch_network(str(folder))


@pytest.mark.parametrize(
    ("kind", "message"),
    [
        ("GatedRepoError", "is gated: accept its terms"),
        ("RepositoryNotFoundError", "no public model 'some/net': check the spelling"),
        ("RevisionNotFoundError", "has no revision 'abc'"),
        ("HfHubHTTPError", "could not be fetched: 401 Client Error"),
    ],
)
def test_a_failed_download_says_what_to_do(kind, message, monkeypatch):
    def download(*arguments, **options):
        response = SimpleNamespace(headers={}, request=None)
        raise getattr(huggingface_hub.errors, kind)("401 Client Error", response=response)

    monkeypatch.setattr(huggingface_hub, "model_info", download)
    with pytest.raises(InputError, match=message):
        fetch_network("some/net", "abc")


def test_a_mistyped_folder_is_not_looked_for_on_the_hub(tmp_path):
    with pytest.raises(InputError, match="is no folder, and no Hugging Face name"):
        fetch_network(str(tmp_path / "absent"))
