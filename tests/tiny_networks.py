"""Tiny networks of each family with random weights, and their own library's embedding."""

import json
import string

import numpy as np
import sentencepiece
import timm
import torch
import transformers
from PIL import Image
from safetensors.torch import load_file, save_file

from semetric.descriptors.deep import DeepNetwork
from semetric.descriptors.pixels import square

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


class Network(DeepNetwork):
    def __call__(self, pictures):
        return self.embed(np.array([square(picture, self.size) for picture in pictures])).last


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
