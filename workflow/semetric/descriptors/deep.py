"""Embeddings from a pretrained timm or Hugging Face model. Needs the extra `[deep]`."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image

from semetric.descriptors.pixels import as_rgb

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_STD = (0.229, 0.224, 0.225)


class Network:
    """A frozen model from a local folder. Images are squeezed whole into `size` × `size`."""

    def __init__(self, folder: str, size: int) -> None:
        config = json.loads(Path(folder, "config.json").read_text(encoding="utf-8"))
        load = _from_transformers if "model_type" in config else _from_timm
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        self.size = size
        self.forward, mean, std = load(folder, size, self.device)
        self.mean, self.std = (np.asarray(values, np.float32) * 255 for values in (mean, std))

    def __call__(self, images: Sequence[np.ndarray]) -> np.ndarray:
        square = (self.size, self.size)
        resized = [
            Image.fromarray(as_rgb(i)).resize(square, Image.Resampling.BICUBIC) for i in images
        ]
        pixels = (np.array(resized, np.float32) - self.mean) / self.std
        with torch.inference_mode():
            parts = self.forward(torch.from_numpy(pixels).to(self.device).permute(0, 3, 1, 2))
            units = [torch.nn.functional.normalize(part.flatten(1).float()) for part in parts]
            return (torch.cat(units, dim=1) / len(units) ** 0.5).cpu().numpy()


Loaded = tuple[Callable[[Any], list[Any]], Sequence[float], Sequence[float]]


def _from_transformers(folder: str, size: int, device: str) -> Loaded:
    import inspect

    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    model = transformers.AutoModel.from_pretrained(folder, dtype=torch.float32)
    model = getattr(model, "vision_model", model).eval().to(device)
    accepted = inspect.signature(model.forward).parameters
    options = {name: True for name in ["interpolate_pos_encoding"] if name in accepted}

    def forward(pixels: Any) -> list[Any]:
        hidden = model(pixel_values=pixels, **options).last_hidden_state
        if hidden.ndim == 4:
            return [hidden.mean(dim=(2, 3))]
        return [hidden[:, 0], hidden[:, 1:].mean(dim=1)]

    processor = Path(folder, "preprocessor_config.json")
    settings = json.loads(processor.read_text(encoding="utf-8")) if processor.exists() else {}
    mean, std = settings.get("image_mean", IMAGENET_MEAN), settings.get("image_std", IMAGENET_STD)
    return forward, mean, std


def _from_timm(folder: str, size: int, device: str) -> Loaded:
    import timm

    name = f"local-dir:{folder}"
    model = timm.create_model(name, pretrained=True, num_classes=0)
    if model.pretrained_cfg.get("fixed_input_size"):
        model = timm.create_model(name, pretrained=True, num_classes=0, img_size=size)
    model = model.eval().to(device)
    return lambda pixels: [model(pixels)], model.pretrained_cfg["mean"], model.pretrained_cfg["std"]
