"""What runs a pretrained network here: onnxruntime for DINOv2-small, and PyTorch for the rest."""

import os
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Protocol

import numpy as np

from semetric.descriptors.describer import Descriptor
from semetric.descriptors.devices import DTYPES, best_device, chosen_device
from semetric.descriptors.dinov2.runtime import Dinov2Runtime
from semetric.descriptors.dinov2.weights import SMALL, architecture_of, read_weights
from semetric.descriptors.embedded import Embedded
from semetric.descriptors.normalization import (
    IMAGENET,
    format_1_normalization,
    stated_normalization,
)
from semetric.descriptors.pixels import trial_square
from semetric.errors import InputError, named
from semetric.registry import NETWORK

if TYPE_CHECKING:
    from semetric.descriptors.dinov2.with_torch import Dinov2Torch

LEAST_AGREEMENT = 0.95  # cosine with float32, below which these weights are unfit for 8 bits
RUNTIME, DINOV2_TORCH, DEEP = "onnxruntime", "PyTorch", "PyTorch and transformers or timm"


class Network(Protocol):
    device: str
    dtype: str  # what it computes in, which need not be what was asked for

    def embed(self, squares: np.ndarray) -> Embedded: ...


def has_deep() -> bool:
    return all(map(find_spec, ["torch", "transformers"]))


def require_deep(what: str) -> None:
    if not has_deep():
        raise InputError(
            f'{what} needs the extra [deep]: run pip install ".[deep]" in a checkout of semetric'
        )


def needs_torch(descriptor: Descriptor) -> bool:
    """As far as can be told without fetching the network."""
    if not descriptor.model or descriptor.needs_adapting:
        return descriptor.needs_adapting
    if os.path.isdir(folder := os.path.expanduser(descriptor.model)):
        return architecture_of(folder) != SMALL
    return descriptor.model != NETWORK.settings["model"]


def engine_for(descriptor: Descriptor, folder: str) -> str:
    """A model that learned from 8-bit vectors goes on getting them, unless a GPU is asked for."""
    if descriptor.dtype not in DTYPES:
        raise InputError(f"the dtype {descriptor.dtype!r} is none of {named(DTYPES)}")
    architecture, device = architecture_of(folder), chosen_device()
    is_own = descriptor.is_by_product or descriptor.changes
    if is_own and (not architecture or max(descriptor.blocks, default=1) > architecture.blocks):
        lacked = " with such blocks" * bool(descriptor.blocks)
        raise InputError(f"{descriptor.name}: the model in {folder} is no DINOv2{lacked}")
    if architecture == SMALL and device in ("auto", "cpu"):
        if descriptor.dtype == "int8" or not has_deep():
            return RUNTIME
        if descriptor.dtype != "bfloat16" and (device == "cpu" or best_device() == "cpu"):
            return RUNTIME
    require_deep(
        f"the device {device}" if architecture == SMALL else f"the feature {descriptor.name!r}"
    )
    return DINOV2_TORCH if is_own or (architecture and best_device() != "cpu") else DEEP


def load_network(descriptor: Descriptor, folder: str) -> Network:
    engine, size, dtype = engine_for(descriptor, folder), descriptor.size, descriptor.dtype
    if engine == DEEP:
        from semetric.descriptors.deep import DeepNetwork

        return DeepNetwork(folder, size, descriptor.pooling, dtype)
    architecture = architecture_of(folder)
    assert architecture
    weights = read_weights(folder, architecture, descriptor.changes)
    is_format_1 = descriptor.pooling == "first-token"
    scaling = (
        format_1_normalization(folder) if is_format_1 else stated_normalization(folder, IMAGENET)
    )
    if engine == DINOV2_TORCH:
        from semetric.descriptors.dinov2.with_torch import Dinov2Torch

        return Dinov2Torch(architecture, weights, scaling, size, dtype)
    computing_in = partial(Dinov2Runtime, weights, scaling, size)
    if dtype != "auto":
        return computing_in("int8" if dtype == "int8" else "float32")
    quick, exact = computing_in("int8"), computing_in("float32")
    rows = [network.embed(trial_square(size)).last for network in (quick, exact)]
    return quick if np.vdot(*rows) >= LEAST_AGREEMENT else exact


def load_for_training(descriptor: Descriptor, folder: str) -> "Dinov2Torch":
    """In bfloat16 where the hardware has it, whose range gradients need."""
    require_deep(f"adapting {descriptor.name}")
    from semetric.descriptors.dinov2.with_torch import Dinov2Torch

    if not (architecture := architecture_of(folder)):
        raise InputError(f"{descriptor.name}: only a DINOv2 can be adapted, and {folder} is none")
    weights, scaling = (
        read_weights(folder, architecture, None),
        stated_normalization(folder, IMAGENET),
    )
    return Dinov2Torch(architecture, weights, scaling, descriptor.size, "bfloat16")


def vectors_of(descriptor: Descriptor, embedded: Embedded) -> np.ndarray:
    """The descriptor's share of all that its network gave. Several blocks stand side by side."""
    if not np.isfinite(embedded.blocks).all():
        raise InputError(
            f"{descriptor.name} gives values that are not finite in {descriptor.dtype}"
        )
    if descriptor.is_centre:
        return embedded.centre
    blocks = [number - 1 for number in descriptor.blocks] or [-1]
    return embedded.blocks[:, blocks].reshape(len(embedded.blocks), -1) / len(blocks) ** 0.5
