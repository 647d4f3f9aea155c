"""DINOv2's weights under their checkpoint's names, and what turns a picture into its tokens."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from semetric.descriptors.embedded import Embedded
from semetric.descriptors.model_files import failing_as, read_json
from semetric.errors import InputError, named

Weights = Mapping[str, np.ndarray]

PROJECTION = "embeddings.patch_embeddings.projection"
CENTRE_SPREAD = 0.2  # a Gaussian's standard deviation, as a share of the picture's side
CUBIC = -0.75  # the kernel of PyTorch's bicubic interpolation


class Architecture(NamedTuple):
    width: int
    heads: int
    blocks: int = 12
    epsilon: float = 1e-6


SMALL = Architecture(384, 6)


def architecture_of(folder: str) -> Architecture | None:
    """None for any model but a plain DINOv2."""
    config = read_json(folder, "config.json")
    plain = {"hidden_act": "gelu", "mlp_ratio": 4, "qkv_bias": True, "use_swiglu_ffn": False}
    if config.get("model_type") != "dinov2" or any(config.get(k, v) != v for k, v in plain.items()):
        return None
    usual = {"hidden_size": 768, "num_attention_heads": 12, "num_hidden_layers": 12}
    return Architecture(*(config.get(k, v) for k, v in (usual | {"layer_norm_eps": 1e-6}).items()))


def read_weights(folder: str, architecture: Architecture, changes: Weights | None) -> Weights:
    """In float32, and whole or not at all. `changes` are added to them."""
    from safetensors.numpy import load_file

    with failing_as(f"the model in {folder} cannot be loaded"):
        stored = {
            name.removeprefix("dinov2."): values  # a tuned classifier has this prefix
            for path in Path(folder).glob("*.safetensors")
            for name, values in load_file(path).items()
        }
    shapes = _shapes(architecture)
    if wrong := [n for n, s in shapes.items() if n not in stored or not _fits(stored[n].shape, s)]:
        raise InputError(
            f"the weights in {folder} do not fit its config.json: "
            f"missing or of another shape are {named(wrong, 3)}"
        )
    weights = {name: stored[name].astype(np.float32, copy=False) for name in shapes}
    changed = [name for name in weights if change_name(name) in (changes or {})]
    return weights | {n: weights[n] + changes[change_name(n)] for n in changed if changes}


def change_name(weight: str) -> str:
    """What a weight's change is stored as."""
    return weight.replace(".", "_")


def _fits(shape: tuple[int, ...], wanted: tuple[int, ...]) -> bool:
    return len(shape) == len(wanted) and all(
        w in (0, n) for n, w in zip(shape, wanted, strict=True)
    )


def _shapes(architecture: Architecture) -> dict[str, tuple[int, ...]]:
    """A size of 0 is the checkpoint's own choice."""
    width = architecture.width
    layers: dict[str, tuple[int, ...]] = {PROJECTION: (width, 3, 0, 0), "layernorm": (width,)}
    shapes: dict[str, tuple[int, ...]] = {
        "embeddings.cls_token": (1, 1, width),
        "embeddings.position_embeddings": (1, 0, width),
    }
    for block in (f"encoder.layer.{number}" for number in range(architecture.blocks)):
        for name in ("attention.query", "attention.key", "attention.value", "output.dense"):
            layers[f"{block}.attention.{name}"] = width, width
        layers |= {f"{block}.mlp.fc1": (4 * width, width), f"{block}.mlp.fc2": (width, 4 * width)}
        layers |= {f"{block}.norm{n}": (width,) for n in (1, 2)}
        shapes |= {f"{block}.layer_scale{n}.lambda1": (width,) for n in (1, 2)}
    for name, shape in layers.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    return shapes


def positions(weights: Weights, size: int) -> np.ndarray:
    """What is added to the class token, and to each patch of a picture of this size."""
    stored, patch = weights["embeddings.position_embeddings"][0], patch_side(weights)
    if size < patch:
        raise InputError(f"DINOv2 cannot take images of size {size}: one patch has {patch} pixels")
    side = math.isqrt(len(stored) - 1)
    resize = _bicubic(side, size // patch)
    rows = (resize @ stored[1:].reshape(side, -1)).reshape(len(resize), side, -1)
    return np.vstack([stored[:1], (resize @ rows).reshape(len(resize) ** 2, -1)])


def patch_side(weights: Weights) -> int:
    return weights[f"{PROJECTION}.weight"].shape[-1]


def pooling(side: int) -> np.ndarray:
    """The matrix from the tokens of side × side patches to: class token, mean patch, centre."""
    bell = np.exp(-(((np.arange(side) + 0.5) / side - 0.5) ** 2) / (2 * CENTRE_SPREAD**2))
    matrix = np.zeros((3, 1 + side**2), np.float32)
    matrix[0, 0], matrix[1, 1:], matrix[2, 1:] = 1, 1, np.outer(bell, bell).ravel()
    return matrix / matrix.sum(axis=1, keepdims=True)


def embedded(pooled: np.ndarray) -> Embedded:
    """From pictures × blocks × `pooling`'s three × width. Class token and mean weigh alike."""
    units = unit_length(pooled)
    return Embedded(units[:, :, :2].reshape(*units.shape[:2], -1) / 2**0.5, units[:, -1, 2])


def unit_length(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-12)


def _bicubic(old: int, new: int) -> np.ndarray:
    """The matrix that resamples `old` values to `new` ones."""
    places = (np.arange(new) + 0.5) * old / new - 0.5
    taps = np.floor(places).astype(int)[:, None] + np.arange(-1, 3)
    x = np.abs(places[:, None] - taps)
    near, far = ((CUBIC + 2) * x - CUBIC - 3) * x**2 + 1, CUBIC * (((x - 5) * x + 8) * x - 4)
    matrix = np.zeros((new, old), np.float32)
    np.add.at(matrix, (np.arange(new)[:, None], taps.clip(0, old - 1)), np.where(x <= 1, near, far))
    return matrix
