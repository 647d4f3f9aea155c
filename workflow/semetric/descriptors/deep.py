"""Embeddings from a pretrained timm or Hugging Face model. Needs the extra `[deep]`."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
from PIL import Image

from semetric.descriptors.checkpoints import (
    best_device,
    failing_as,
    load_timm,
    load_transformers,
    read_json,
)
from semetric.descriptors.families import FORMAT_1, family_of
from semetric.descriptors.normalization import (
    Normalization,
    format_1_normalization,
    stated_normalization,
)
from semetric.descriptors.pixels import as_rgb
from semetric.errors import InputError, named

POOLINGS = ("own", "first-token")

Forward = Callable[[torch.Tensor], list[torch.Tensor]]


class Network:
    """A frozen model from a local folder. Images are squeezed whole into `size` × `size`.

    `pooling` is "own", which suits the model's family, or "first-token", which stored format 1
    models were trained with. A model or size that cannot be used is an InputError at once.
    """

    def __init__(self, folder: str, size: int, pooling: str = "own") -> None:
        if pooling not in POOLINGS:
            raise InputError(f"the pooling {pooling!r} is none of {named(POOLINGS)}")
        self.size = size
        self.forward, normalization = _load(folder, size, pooling)
        self.mean = np.asarray(normalization.mean, np.float32) * 255
        self.deviation = np.asarray(normalization.deviation, np.float32) * 255
        with failing_as(f"the model in {folder} cannot take images of size {size}"):
            probe = self([np.zeros((1, 1), np.uint8)])
        if not np.isfinite(probe).all():
            raise InputError(f"the model in {folder} gives values that are not finite")

    def __call__(self, images: Sequence[np.ndarray]) -> np.ndarray:
        """A float32 row of unit length for each uint8 picture."""
        square = (self.size, self.size)
        resized = [
            Image.fromarray(as_rgb(i)).resize(square, Image.Resampling.BICUBIC) for i in images
        ]
        pixels = (np.array(resized, np.float32) - self.mean) / self.deviation
        with torch.inference_mode():
            parts = self.forward(torch.from_numpy(pixels).to(best_device()).permute(0, 3, 1, 2))
            units = [torch.nn.functional.normalize(part.flatten(1).float()) for part in parts]
            return (torch.cat(units, dim=1) / len(units) ** 0.5).cpu().numpy()


def _load(folder: str, size: int, pooling: str) -> tuple[Forward, Normalization]:
    if "model_type" not in read_json(folder, "config.json"):
        model = load_timm(folder, size)
        settings = model.pretrained_cfg
        return lambda pixels: [model(pixels)], Normalization(settings["mean"], settings["std"])
    if pooling == "first-token":
        family, normalization = FORMAT_1, format_1_normalization(folder)
    else:
        family = family_of(folder)
        normalization = stated_normalization(folder, family.usual)
    model = load_transformers(folder, family.unused, family.loader)
    return partial(family.pool, model), normalization
