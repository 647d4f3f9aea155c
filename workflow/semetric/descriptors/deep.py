"""Embeddings from a pretrained timm or Hugging Face model. Needs the extra `[deep]`."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial

import numpy as np
import torch

from semetric.descriptors.attention import AttentionByProducts
from semetric.descriptors.checkpoints import load_timm, load_transformers
from semetric.descriptors.devices import best_device, usable_dtype
from semetric.descriptors.embedded import Embedded
from semetric.descriptors.families import FORMAT_1, family_of
from semetric.descriptors.model_files import failing_as, read_json
from semetric.descriptors.normalization import (
    Normalization,
    format_1_normalization,
    stated_normalization,
)
from semetric.descriptors.pixels import trial_square
from semetric.errors import InputError, named

POOLINGS = ("own", "first-token")
CACHED_PIXELS = 4 * 224**2  # of a pass whose activations stay in a processor's cache
LEAST_AGREEMENT = 0.995  # cosine with float32, below which a network is unfit for 16 bits

Forward = Callable[[torch.Tensor], list[torch.Tensor]]


class DeepNetwork:
    """A frozen model from a local folder.

    `pooling` is "own", which suits the model's family, or "first-token", which stored format 1
    models were trained with. A model or size that cannot be used is an InputError at once.
    The attribute `dtype` is the type that it computes in, which need not be the one asked for.
    """

    def __init__(
        self, folder: str, size: int, pooling: str = "own", dtype: str = "float32"
    ) -> None:
        if pooling not in POOLINGS:
            raise InputError(f"the pooling {pooling!r} is none of {named(POOLINGS)}")
        usable = usable_dtype(dtype)
        self.size, self.dtype, self.device = size, "float32", best_device()
        self.model, self.forward, normalization = _load(folder, size, pooling)
        self.mean, self.deviation = (
            torch.tensor(np.asarray(values, np.float32) * 255, device=self.device)
            for values in (normalization.mean, normalization.deviation)
        )
        probe = trial_square(size)
        with failing_as(f"the model in {folder} cannot take images of size {size}"):
            exact = self._rows(probe)
        if not np.isfinite(exact).all():
            raise InputError(f"the model in {folder} gives values that are not finite")
        self.dtype = usable
        if dtype == "auto" and not np.vdot(exact, self._rows(probe)) >= LEAST_AGREEMENT:
            self.dtype = "float32"

    @property
    def _is_bfloat16_on_cpu(self) -> bool:
        return (self.device, self.dtype) == ("cpu", "bfloat16")

    def embed(self, squares: np.ndarray) -> Embedded:
        in_cache = self._is_bfloat16_on_cpu
        step = max(1, CACHED_PIXELS // self.size**2) if in_cache else len(squares)
        starts = range(0, len(squares), step)
        rows = np.concatenate([self._rows(squares[n : n + step]) for n in starts])
        return Embedded(rows[:, None], rows[:, :0])

    def _rows(self, squares: np.ndarray) -> np.ndarray:
        device, is_half = torch.device(self.device), self.dtype != "float32"
        # Autocast leaves sums and norms in float32, where 16 bits would lose the most.
        in_half = torch.autocast(
            device.type, getattr(torch, self.dtype) if is_half else None, is_half
        )
        with torch.inference_mode():
            pixels = (torch.from_numpy(squares).to(device) - self.mean) / self.deviation
            with in_half, AttentionByProducts() if self._is_bfloat16_on_cpu else nullcontext():
                parts = self.forward(pixels.permute(0, 3, 1, 2))
            units = [torch.nn.functional.normalize(part.flatten(1).float()) for part in parts]
            return (torch.cat(units, dim=1) / len(units) ** 0.5).cpu().numpy()


def _load(folder: str, size: int, pooling: str) -> tuple[torch.nn.Module, Forward, Normalization]:
    if "model_type" not in read_json(folder, "config.json"):
        model = load_timm(folder, size)
        settings = model.pretrained_cfg
        normalization = Normalization(settings["mean"], settings["std"])
        return model, lambda pixels: [model(pixels)], normalization
    if pooling == "first-token":
        family, normalization = FORMAT_1, format_1_normalization(folder)
    else:
        family = family_of(folder)
        normalization = stated_normalization(folder, family.usual)
    model = load_transformers(folder, family.unused, family.loader)
    return model, partial(family.pool, model), normalization
