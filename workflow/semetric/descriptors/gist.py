"""Oliva and Torralba's GIST: Gabor energy at 4 scales and 8 orientations on a 4×4 grid."""

from functools import cache

import numpy as np
from PIL import Image
from scipy import fft

from semetric.descriptors.pixels import as_rgb

SIDE = 128
WHITENING_PAD = 5
GABOR_PAD = 32
GRID = 4
NEGLIGIBLE_GAIN = 1e-6


def gist(image: np.ndarray) -> np.ndarray:
    """The 512 GIST values of a uint8 grey or RGB array, as `LMgist` computes them.

    Parameters
    ----------
    image : height × width, or height × width × 3.
    """
    spectrum = fft.fft2(np.pad(_whiten(_grey_square(image)), GABOR_PAD, mode="symmetric"))
    inner = slice(GABOR_PAD, GABOR_PAD + SIDE)
    pooling = np.repeat(np.eye(GRID, dtype=np.float32), SIDE // GRID, axis=1) * GRID / SIDE
    energies = []
    for rows, gains in _gabor_bank():
        # The first pass skips rows that the filter blanks, the second the padding's columns.
        half_done = np.zeros((len(spectrum), SIDE), np.complex64)
        half_done[rows] = fft.ifft(spectrum[rows] * gains, axis=1, overwrite_x=True)[:, inner]
        response = np.abs(fft.ifft(half_done, axis=0, overwrite_x=True)[inner])
        energies.append((pooling @ response @ pooling.T).T)
    return np.ravel(energies)


def _grey_square(image: np.ndarray) -> np.ndarray:
    rgb = as_rgb(image)
    grey = (rgb[..., 0].astype(np.float32) + rgb[..., 1] + rgb[..., 2]) / 3
    height, width = grey.shape
    short = min(height, width)
    left, top = (width - short) / 2, (height - short) / 2
    centre = (left, top, left + short, top + short)
    square = np.asarray(
        Image.fromarray(grey).resize((SIDE, SIDE), Image.Resampling.BILINEAR, centre)
    )
    spread = np.ptp(square)
    # Resampling a flat image leaves rounding noise, which must not be stretched into texture.
    return (square - square.min()) * (255 / spread) if spread > 1e-3 else np.zeros_like(square)


def _whiten(grey: np.ndarray) -> np.ndarray:
    padded = np.pad(np.log1p(grey), WHITENING_PAD, mode="symmetric")

    def blur(values: np.ndarray) -> np.ndarray:
        return fft.irfft2(fft.rfft2(values) * _low_pass(), s=values.shape)

    detail = padded - blur(padded)
    normalised = detail / (0.2 + np.sqrt(np.abs(blur(detail**2))))
    return normalised[WHITENING_PAD:-WHITENING_PAD, WHITENING_PAD:-WHITENING_PAD]


@cache
def _low_pass() -> np.ndarray:
    size = SIDE + 2 * WHITENING_PAD
    squared = fft.fftfreq(size, 1 / size)[:, None] ** 2 + fft.rfftfreq(size, 1 / size) ** 2
    return np.exp(-squared * np.log(2) / 16).astype(np.float32)


@cache
def _gabor_bank() -> list[tuple[np.ndarray, np.ndarray]]:
    """Each filter as the spectrum rows that it passes, and its gains on them."""
    frequencies = fft.fftfreq(SIDE + 2 * GABOR_PAD)
    fx, fy = np.meshgrid(frequencies, frequencies)
    radius, angle = np.hypot(fx, fy), np.arctan2(fy, fx)
    bank = []
    for scale in range(4):
        radial = -3.5 * (radius / (0.3 / 1.85**scale) - 1) ** 2
        for orientation in range(8):
            turn = (angle + np.pi * orientation / 8 + np.pi) % (2 * np.pi) - np.pi
            gains = np.exp(radial - 2 * np.pi * turn**2)
            gains[gains < NEGLIGIBLE_GAIN] = 0
            rows = np.flatnonzero(gains.any(axis=1))
            bank.append((rows, gains[rows].astype(np.complex64)))
    return bank
