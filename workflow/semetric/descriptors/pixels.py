"""Checks and conversions that every descriptor starts with."""

import numpy as np
from PIL import Image


def as_rgb(image: np.ndarray) -> np.ndarray:
    """A uint8 grey or RGB array as height × width × 3."""
    image = np.asarray(image)
    is_picture = image.ndim == 2 or (image.ndim == 3 and image.shape[2] == 3)
    if not is_picture or image.size == 0:
        raise ValueError(f"expected a grey (h, w) or RGB (h, w, 3) image, got shape {image.shape}")
    if image.dtype != np.uint8:
        raise ValueError(f"expected a uint8 image, got {image.dtype}")
    return np.dstack([image] * 3) if image.ndim == 2 else np.ascontiguousarray(image)


def at_most(image: np.ndarray, side: int) -> np.ndarray:
    """The image, shrunk if its long side is above `side`."""
    picture = Image.fromarray(as_rgb(image))
    picture.thumbnail((side, side), Image.Resampling.BILINEAR)
    return np.asarray(picture)


def square(image: np.ndarray, size: int) -> np.ndarray:
    """The whole image, squeezed into a network's input."""
    return np.asarray(Image.fromarray(as_rgb(image)).resize((size, size), Image.Resampling.BICUBIC))


def trial_square(size: int) -> np.ndarray:
    """A batch of one made-up picture, on which a network shows that it works."""
    return np.array([square(np.random.default_rng(0).integers(0, 256, (8, 8, 3), np.uint8), size)])
