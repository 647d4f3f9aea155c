"""Joint colour histograms, each summing to 1."""

import cv2
import numpy as np

from semetric.descriptors.pixels import as_rgb


def color(image: np.ndarray) -> np.ndarray:
    """The classification paper's histogram: 16 hues × 4 saturations × 4 values."""
    return _histogram(cv2.cvtColor(as_rgb(image), cv2.COLOR_RGB2HSV_FULL), (16, 4, 4))


def rgb(image: np.ndarray) -> np.ndarray:
    return _histogram(as_rgb(image))


def lab(image: np.ndarray) -> np.ndarray:
    return _histogram(cv2.cvtColor(as_rgb(image), cv2.COLOR_RGB2Lab))


def hsv(image: np.ndarray) -> np.ndarray:
    return _histogram(cv2.cvtColor(as_rgb(image), cv2.COLOR_RGB2HSV_FULL))


def _histogram(channels: np.ndarray, bins: tuple[int, int, int] = (16, 16, 16)) -> np.ndarray:
    counts = cv2.calcHist([channels], [0, 1, 2], None, bins, [0, 256] * 3).ravel()
    return counts / counts.sum()
