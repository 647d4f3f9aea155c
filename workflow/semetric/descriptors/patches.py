"""Local descriptors on a dense grid at several scales: SIFT and hue.

Both are histograms of an angle, so whole-image filtering computes every patch at once.
"""

import cv2
import numpy as np

from semetric.descriptors.pixels import at_most

LONG_SIDE = 256
SIFT_CELLS = 4
HUE_BINS = 36
FAINT_GRADIENT = 0.5  # grey levels per pixel; fainter patches count as blank


def sift(image: np.ndarray, step: int, cells: list[int]) -> np.ndarray:
    """Upright RootSIFT every `step` pixels, for each cell width in `cells`. A row per patch."""
    grey = cv2.cvtColor(at_most(image, LONG_SIDE), cv2.COLOR_RGB2GRAY).astype(np.float32)
    return np.concatenate([_sift_at_scale(grey, step, cell) for cell in cells])


def hue(image: np.ndarray, step: int, cells: list[int]) -> np.ndarray:
    """Saturation-weighted hue histograms (van de Weijer and Schmid) of patches 4 cells wide."""
    red, green, blue = np.moveaxis(at_most(image, LONG_SIDE).astype(np.float32) / 255, 2, 0)
    opponents = (red - green) / 2**0.5, (red + green - 2 * blue) / 6**0.5
    planes = _angle_planes(*opponents, HUE_BINS)
    patches = []
    for cell in cells:
        width = SIFT_CELLS * cell
        rows, columns = (_centres(size, width, step) for size in red.shape)
        patches.append(cv2.blur(planes, (width, width))[rows[:, None], columns])
    return np.sqrt(np.maximum(np.concatenate([p.reshape(-1, HUE_BINS) for p in patches]), 0))


def _sift_at_scale(grey: np.ndarray, step: int, cell: int) -> np.ndarray:
    smooth = cv2.GaussianBlur(grey, (0, 0), cell / 6)
    dx, dy = (cv2.Sobel(smooth, -1, *order, ksize=1) / 2 for order in ((1, 0), (0, 1)))
    triangle = ((cell - np.abs(np.arange(1 - cell, cell))) / cell**2).astype(np.float32)
    pooled = cv2.sepFilter2D(_angle_planes(dx, dy, 8), -1, triangle, triangle)

    offsets = ((np.arange(SIFT_CELLS) - 1.5) * cell).astype(int)
    rows, columns = (
        np.clip(_centres(size, SIFT_CELLS * cell, step)[:, None] + offsets, 0, size - 1)
        for size in grey.shape
    )
    pixels = rows[:, None, :, None] * grey.shape[1] + columns[None, :, None, :]
    patches = pooled.reshape(-1, 8).take(pixels.ravel(), axis=0).reshape(-1, 8 * SIFT_CELLS**2)

    textured = patches.sum(axis=1, keepdims=True) > FAINT_GRADIENT * SIFT_CELLS**2
    patches = np.clip(patches, 0, 0.2 * np.linalg.norm(patches, axis=1, keepdims=True))
    return np.sqrt(patches * (textured / (patches.sum(axis=1, keepdims=True) + 1e-12)))


def _angle_planes(x: np.ndarray, y: np.ndarray, bins: int) -> np.ndarray:
    """Each pixel's vector length, shared between the two bins nearest its angle."""
    length = np.hypot(x, y).ravel()
    position = np.arctan2(y, x).ravel() * np.float32(bins / (2 * np.pi))
    floor = np.floor(position)
    lower, upper_share = floor.astype(np.intp), length * (position - floor)
    planes = np.zeros((x.size, bins), np.float32)
    pixels = np.arange(x.size)
    planes[pixels, lower % bins] = length - upper_share
    planes[pixels, (lower + 1) % bins] = upper_share
    return planes.reshape(*x.shape, bins)


def _centres(size: int, width: int, step: int) -> np.ndarray:
    """Centres of the patches that fit; an image too small for one gets its middle."""
    return np.arange(width // 2, size - width // 2, step) if size > width else np.array([size // 2])
