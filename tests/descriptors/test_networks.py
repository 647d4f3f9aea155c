"""Each family against its own library's embedding, on tiny models with random weights."""

import json
import logging
import shutil
import string
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from semetric.errors import InputError
from semetric.storage import networks
from semetric.storage.networks import fetch_network, reads_text, weights_digest

if not networks.has_deep():
    pytest.skip("needs the extra [deep]: make deep", allow_module_level=True)

import huggingface_hub
import pandas as pd
import sentencepiece
import timm
import torch
import transformers
from safetensors.torch import load_file, save_file

from projects import Project, class_folders
from semetric import fit, load_model
from semetric.bundle import ROOT
from semetric.cli.findings import check_config
from semetric.dataset.images import read_image
from semetric.descriptors import families
from semetric.descriptors.deep import Network
from semetric.descriptors.text import BATCH_SIZE, encode_texts

SIZE, PATCHES = 32, 16
MEAN, DEVIATION = [0.3, 0.5, 0.6], [0.2, 0.3, 0.4]
SCALING = {"image_mean": MEAN, "image_std": DEVIATION}
PICTURES = list(np.random.default_rng(0).integers(0, 256, (3, 40, 50, 3), np.uint8))

LAYERS = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1}
LAYERS |= {"num_attention_heads": 2}
VIT = LAYERS | {"image_size": SIZE, "patch_size": 8}
STAGES = {"hidden_sizes": [8, 16], "depths": [1, 1]}
WINDOWS = {"image_size": SIZE, "embed_dim": 8, "depths": [1, 1]}
SWIN = WINDOWS | {"num_heads": [1, 2], "window_size": 2}
LETTERS = [*string.ascii_lowercase, *(f"{letter}</w>" for letter in string.ascii_lowercase)]
CLIP_WORDS = ["<|startoftext|>", *LETTERS, "<|endoftext|>"]
TEXT = LAYERS | {"vocab_size": 64, "bos_token_id": 0, "eos_token_id": len(CLIP_WORDS) - 1}
TOWERS = {"vision_config": VIT, "text_config": TEXT}


def pooled(model, pixels):
    return [model(pixels).pooler_output.flatten(1)]


def image_features(model, pixels):
    return [model.get_image_features(pixel_values=pixels).pooler_output]


def classifier_input(model, pixels):
    model.classifier = torch.nn.Identity()
    return [model(pixels).logits]


def class_and_patches(extra_tokens):
    def embed(model, pixels):
        tokens = model(pixels).last_hidden_state
        assert tokens.shape[1] == 1 + extra_tokens + PATCHES
        return [tokens[:, 0], tokens[:, 1 + extra_tokens :].mean(dim=1)]

    return embed


def unmasked(model, pixels):
    model.config.mask_ratio = 0.0
    return class_and_patches(0)(model, pixels)


# A class of transformers, its settings, and how transformers itself embeds an image with it.
MODELS = {
    "BeitForImageClassification": (VIT, classifier_input),
    "BitModel": (STAGES | {"embedding_size": 8, "num_groups": 2}, pooled),
    "CLIPModel": (TOWERS | {"projection_dim": 12}, image_features),
    "CLIPVisionModel": (VIT, pooled),
    "CLIPVisionModelWithProjection": (VIT, lambda model, pixels: [model(pixels).image_embeds]),
    "ConvNextForImageClassification": (STAGES | {"num_stages": 2}, classifier_input),
    "ConvNextV2Model": (STAGES | {"num_stages": 2}, pooled),
    "DeiTModel": (VIT, class_and_patches(1)),
    "Dinov2Model": (VIT, class_and_patches(0)),
    "Dinov2WithRegistersModel": (VIT | {"num_register_tokens": 4}, class_and_patches(4)),
    "DINOv3ConvNextModel": (STAGES, pooled),
    "DINOv3ViTModel": (VIT | {"num_register_tokens": 3}, class_and_patches(3)),
    "FocalNetModel": (WINDOWS | STAGES, pooled),
    "IJepaForImageClassification": (VIT, classifier_input),
    "LevitModel": ({"image_size": SIZE, "hidden_sizes": [32] * 3, "depths": [1] * 3}, pooled),
    "MobileNetV1Model": ({"depth_multiplier": 0.05}, pooled),
    "MobileNetV2Model": ({"depth_multiplier": 0.05}, pooled),
    "RegNetModel": (STAGES | {"groups_width": 8}, pooled),
    "ResNetModel": (STAGES, pooled),
    "SiglipForImageClassification": (TOWERS, classifier_input),
    "SiglipModel": (TOWERS, image_features),
    "SiglipVisionModel": (VIT, pooled),
    "SwinForImageClassification": (SWIN, classifier_input),
    "Swinv2Model": (SWIN, pooled),
    "ViTMAEModel": (VIT, unmasked),
    "ViTModel": (VIT, class_and_patches(0)),
    "ViTMSNModel": (VIT, class_and_patches(0)),
}


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """On models this small, threads only wait for each other."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def randomized(model):
    """Fresh models start with plain norms and zero tokens, which would hide a skipped layer."""
    torch.manual_seed(0)
    for weights in model.parameters():
        weights.data += 0.2 * torch.randn_like(weights)
    return model.eval()


def saved(folder, name, settings=None):
    kind = getattr(transformers, name)
    torch.manual_seed(0)
    model = randomized(kind(kind.config_class(**(settings or MODELS[name][0]))))
    model.save_pretrained(folder)
    (folder / "preprocessor_config.json").write_text(json.dumps(SCALING))
    return model


def saved_timm(folder, name, **settings):
    model = randomized(timm.create_model(name, **settings))
    model.pretrained_cfg |= {"mean": MEAN, "std": DEVIATION}
    timm.models.save_for_hf(model, folder, model_args=settings, safe_serialization=True)
    return model


def expected(embed, model, mean=MEAN, deviation=DEVIATION):
    squares = [Image.fromarray(p).resize((SIZE, SIZE), Image.Resampling.BICUBIC) for p in PICTURES]
    pixels = torch.tensor((np.array(squares) / 255 - mean) / deviation).float()
    with torch.no_grad():
        return unit(torch.cat([unit(p) for p in embed(model, pixels.permute(0, 3, 1, 2))], dim=1))


def unit(rows):
    return rows / rows.norm(dim=1, keepdim=True)


def assert_embeds(folder, rows, pooling="own"):
    found = Network(str(folder), SIZE, pooling)(PICTURES)
    assert found.dtype == np.float32
    np.testing.assert_allclose(found, rows, atol=2e-5)


def edit_weights(folder, edit):
    weights = {name: t.clone() for name, t in load_file(folder / "model.safetensors").items()}
    save_file(edit(weights), folder / "model.safetensors", {"format": "pt"})


def drop_weights(folder, part):
    edit_weights(folder, lambda weights: {n: t for n, t in weights.items() if part not in n})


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


def saved_tokenizer(folder, name):
    if name == "CLIPModel":
        vocabulary = {word: number for number, word in enumerate(CLIP_WORDS)}
        tokenizer = transformers.CLIPTokenizer(vocab=vocabulary, merges=[])
    else:
        with open(folder / "spiece.model", "wb") as file:
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=iter([string.ascii_lowercase, "a b"]),
                model_writer=file,
                model_type="char",
                num_threads=1,
                minloglevel=2,
            )
        tokenizer = transformers.SiglipTokenizer(str(folder / "spiece.model"), do_lower_case=False)
    tokenizer.save_pretrained(folder)
    return tokenizer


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

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    with pytest.raises(InputError, match=message):
        fetch_network("some/net", "abc")


def test_a_mistyped_folder_is_not_looked_for_on_the_hub(tmp_path):
    with pytest.raises(InputError, match="is no folder, and no Hugging Face name"):
        fetch_network(str(tmp_path / "absent"))


@pytest.fixture
def reader(tmp_path):
    saved(tmp_path / "clip", "CLIPModel")
    saved_tokenizer(tmp_path / "clip", "CLIPModel")
    class_folders(tmp_path / "photos", ["cat", "dog"], 6)
    (tmp_path / "photos" / "owl").mkdir()
    return tmp_path / "clip"


@pytest.mark.filterwarnings("ignore::semetric.InputWarning")
def test_a_model_keeps_its_texts_and_takes_a_local_copy_of_its_network(reader, tmp_path):
    (tmp_path / "words.csv").write_text("label,description\nowl,big eyes\n")
    settings = {"networks": {"mine": reader}, "size": SIZE, "descriptions": tmp_path / "words.csv"}
    fit(tmp_path / "photos", taxonomy="flat", **settings).save(tmp_path / "m.h5")
    copy, picture = reader.rename(tmp_path / "moved"), tmp_path / "photos/cat/0.png"
    with pytest.raises(InputError, match="--network mine=FOLDER"):
        load_model(tmp_path / "m.h5").predict(picture)

    model = load_model(tmp_path / "m.h5", networks=copy)
    assert model.classes == ["cat", "dog", "owl"] and model.predict(picture)[0].label == "cat"
    texts = encode_texts(str(copy), ["a photo of owl. big eyes", "a photo of emu.", "at night"])
    np.testing.assert_allclose(model.classifier.text.vectors[2], texts[0], atol=1e-5)
    class_folders(tmp_path / "new", ["emu"], 1, "new.png")
    (tmp_path / "new/emu/new.png").write_bytes((ROOT / "docs/report.png").read_bytes())
    np.testing.assert_allclose(
        model.update(tmp_path / "new").classifier.text.vectors[2], texts[1], atol=1e-5
    )
    cosines = model.classifier.training.vectors[0] @ texts[2]
    np.testing.assert_allclose(
        model.search("at night", top=12)["score"], np.sort(cosines)[::-1], atol=1e-4
    )

    edit_weights(copy, lambda weights: weights | {"logit_scale": weights["logit_scale"] + 1})
    with pytest.raises(InputError, match="other weights"):
        load_model(tmp_path / "m.h5", networks=copy).predict(picture)


@pytest.mark.filterwarnings("ignore::semetric.InputWarning")
def test_names_alone_make_a_model_that_images_can_update(reader, tmp_path):
    (tmp_path / "names.csv").write_text("path,label\n,cat\n,dog\n")
    fit(tmp_path / "names.csv", taxonomy="flat", networks={"mine": reader}, size=SIZE).save(
        tmp_path / "m.h5"
    )
    model, picture = load_model(tmp_path / "m.h5"), tmp_path / "photos/cat/0.png"
    cosines = model.classifier.text.vectors @ Network(str(reader), SIZE)([read_image(picture)])[0]
    assert model.predict(picture)[0].label == model.classes[cosines.argmax()]
    assert model.update(tmp_path / "photos").info()["images"] == 12


def test_the_workflow_runs_the_control_without_text(reader, tmp_path):
    config = {
        "descriptors": {"mine": {"model": "clip", "size": SIZE}},
        "datasets": {"d": {"images": "photos", "taxonomy": "flat"}},
        "classification": {"features": "mine", "methods": "auto", "seeds": 0, "controls": "res"},
    }
    project = Project(tmp_path, config)
    project.run("results/tables/semantics.csv", "results/models/d.h5")
    assert [row["against"] for row in project.table("semantics")] == ["no semantics", "no text"]
    assert load_model(tmp_path / "results/models/d.h5").classes == ["cat", "dog", "owl"]


def test_check_loads_the_network(tmp_path):
    saved(tmp_path / "vit", "Dinov2Model", MODELS["Dinov2Model"][0] | {"patch_size": 32})
    class_folders(tmp_path / "photos", "ab", 3)
    config = {
        "descriptors": {"vit": {"model": str(tmp_path / "vit"), "size": 16}},
        "datasets": {"d": {"images": str(tmp_path / "photos"), "taxonomy": "flat"}},
        "classification": {"features": "vit"},
    }
    (tmp_path / "c.yaml").write_text(json.dumps(config))
    (error,) = check_config(str(tmp_path / "c.yaml")).errors
    assert "16" in error


@pytest.mark.parametrize(
    "settings", [{}, {"networks": {"resnet": "resnet18.a1_in1k"}}], ids=["default", "timm"]
)
def test_a_real_pretrained_model(settings):
    paths = [
        p for c in ("bird", "flag", "hat") for p in sorted(ROOT.glob(f"data/clipart/images/{c}/*"))
    ]
    table = pd.DataFrame({"path": paths, "label": [path.parent.name for path in paths]})
    model = fit(table[::2], taxonomy="flat", size=70, **settings)
    assert model.info()["features"] == ("resnet" if settings else "dinov2")
    assert model.evaluate(table[1::2])["accuracy"] > 80
