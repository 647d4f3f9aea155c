"""Where each family of transformers models keeps an image's embedding."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch

from semetric.descriptors.model_files import read_json
from semetric.descriptors.normalization import HALVES, IMAGENET, OPENAI, Normalization
from semetric.errors import InputError

# From a model and its pixels to the parts of the embedding, each with a row per image.
Pooling = Callable[[Any, torch.Tensor], list[torch.Tensor]]

POOLER = ("pooler.",)
TEXT_TOWER = ("text_model.", "text_projection", "logit_")
IMAGE_HEADS = ("visual_projection", "vision_model.head.", "head.")


@dataclass(frozen=True)
class Family:
    pool: Pooling
    unused: tuple[str, ...] = ()  # how the names start of weights that may be absent
    usual: Normalization | None = None  # only where all of the family's releases agree
    loader: str = "AutoModel"


def _outputs(model: Any, pixels: torch.Tensor) -> Any:
    """The image tower's outputs for all patches, at any size that it can interpolate to."""
    tower = getattr(model, "vision_model", model)
    options: dict[str, bool | torch.Tensor] = {}
    if "interpolate_pos_encoding" in inspect.signature(tower.forward).parameters:
        options["interpolate_pos_encoding"] = True
    if tower.config.model_type == "vit_mae":
        # It sorts patches by this noise, random unless given, and drops a share of them.
        tower.config.mask_ratio = 0.0
        patches = (pixels.shape[-1] // tower.config.patch_size) ** 2
        options["noise"] = torch.arange(patches, device=pixels.device).expand(len(pixels), -1)
    return tower(pixel_values=pixels, **options)


def class_token_and_mean_patch(model: Any, pixels: torch.Tensor) -> list[torch.Tensor]:
    tokens = _outputs(model, pixels).last_hidden_state
    # Patches come last: after the class token, and any register or distillation tokens.
    patches = (pixels.shape[-1] // model.config.patch_size) ** 2
    return [tokens[:, 0], tokens[:, -patches:].mean(dim=1)]


def mean_patch(model: Any, pixels: torch.Tensor) -> list[torch.Tensor]:
    return [_outputs(model, pixels).last_hidden_state.mean(dim=1)]


def pooled_output(model: Any, pixels: torch.Tensor) -> list[torch.Tensor]:
    pooled = _outputs(model, pixels).pooler_output
    # A SigLIP tower can be built without its pooling head.
    return mean_patch(model, pixels) if pooled is None else [pooled]


def projected_output(model: Any, pixels: torch.Tensor) -> list[torch.Tensor]:
    return [model.visual_projection(_outputs(model, pixels).pooler_output)]


def first_token(model: Any, pixels: torch.Tensor) -> list[torch.Tensor]:
    """The pooling of stored format 1 models, which takes token 0 for a class token."""
    hidden = _outputs(model, pixels).last_hidden_state
    if hidden.ndim == 4:
        return [hidden.mean(dim=(2, 3))]
    return [hidden[:, 0], hidden[:, 1:].mean(dim=1)]


FORMAT_1 = Family(first_token, POOLER + TEXT_TOWER + IMAGE_HEADS)

BY_MODEL_TYPE = {
    "beit": Family(pooled_output),
    "bit": Family(pooled_output),
    "clip": Family(projected_output, TEXT_TOWER, OPENAI),
    "clip_vision_model": Family(pooled_output, usual=OPENAI),
    "convnext": Family(pooled_output, usual=IMAGENET),
    "convnextv2": Family(pooled_output, usual=IMAGENET),
    "deit": Family(class_token_and_mean_patch, POOLER),
    "dinov2": Family(class_token_and_mean_patch, usual=IMAGENET),
    "dinov2_with_registers": Family(class_token_and_mean_patch, usual=IMAGENET),
    "dinov3_convnext": Family(pooled_output),
    "dinov3_vit": Family(class_token_and_mean_patch),
    "focalnet": Family(pooled_output),
    "ijepa": Family(mean_patch, POOLER),
    "levit": Family(pooled_output),
    "mobilenet_v1": Family(pooled_output),
    "mobilenet_v2": Family(pooled_output),
    "regnet": Family(pooled_output, usual=IMAGENET),
    "resnet": Family(pooled_output, usual=IMAGENET),
    "siglip": Family(pooled_output, TEXT_TOWER, HALVES),
    "siglip_vision_model": Family(pooled_output, usual=HALVES),
    "swin": Family(pooled_output, usual=IMAGENET),
    "swinv2": Family(pooled_output, usual=IMAGENET),
    "vit": Family(class_token_and_mean_patch, POOLER),
    "vit_mae": Family(class_token_and_mean_patch, usual=IMAGENET),
    "vit_msn": Family(class_token_and_mean_patch),
}
# These share a model type with others that pool differently.
BY_ARCHITECTURE = {
    "CLIPVisionModelWithProjection": Family(
        projected_output, usual=OPENAI, loader="CLIPVisionModelWithProjection"
    ),
    "SiglipForImageClassification": Family(mean_patch, TEXT_TOWER + IMAGE_HEADS, HALVES),
}


def family_of(folder: str) -> Family:
    config = read_json(folder, "config.json")
    architecture = (config.get("architectures") or [""])[0]
    family = BY_ARCHITECTURE.get(architecture) or BY_MODEL_TYPE.get(config["model_type"])
    if family is None:
        raise InputError(
            f"the model in {folder} is of type {config['model_type']!r}, whose image embedding "
            "semetric does not know. Use its timm release, import its embeddings, or choose "
            f"a model of type {', '.join(BY_MODEL_TYPE)}"
        )
    return family
