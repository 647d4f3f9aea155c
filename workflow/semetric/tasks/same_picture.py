"""Whether two pictures are one, apart from size, compression, brightness, a flip and a small crop.

Descriptors cannot tell a copy from the next frame of a fixed camera, or from the same shirt in
another colour. Laid over each other, the pixels can.
"""

from contextlib import suppress
from itertools import product

import cv2
import numpy as np

SIDE = 64  # of the squares that are compared, unless a picture is smaller
ROUGH_SIDE, CENTRE_SIDE = 32, 22  # the centre of one is sought in the other
STRETCHES = sorted({*product((1, 1.1, 1.2), repeat=2), *product((1, 0.91, 0.83), repeat=2)})
LEAST_ROUGH_CORRELATION = 0.6
ALIGNING_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 5e-4)
LEAST_OVERLAP = 0.55  # of either picture. A tenth off every side leaves 0.64
MARGIN = 2  # pixels along the overlap's edge, where resampling leaves traces
DETAIL_BLURS = (1.0, 2.5)  # detail is what the first blur keeps and the second does not
MISMATCHES = (0.003, 0.05)  # what the details' correlation may lack: in a plain picture, a rich one
RICH_PIXELS = 500  # that hold the detail
PATCH = 6  # pixels
MOST_PATCH_DIFFERENCE = 25  # levels of 255
ROUNDING = 2  # levels


def square_of(picture: np.ndarray) -> np.ndarray:
    return _resized(picture, int(np.clip(min(picture.shape[:2]), ROUGH_SIDE, SIDE)))


def same_picture(first: np.ndarray, second: np.ndarray) -> bool:
    """Of two RGB squares: their fine detail agrees, and no patch differs in tone or colour."""
    side = min(len(first), len(second))
    first, second = (_resized(square, side).astype(np.float32) for square in (first, second))
    if np.abs(first - second).max() <= ROUNDING:  # also of pictures that have no detail
        return True
    return _match(first, second) or _match(first, cv2.flip(second, 1))


def _match(first: np.ndarray, second: np.ndarray) -> bool:
    warp = _alignment(_grey(first), _grey(second))
    if warp is None or not (overlap := _overlap(first, second, warp)):
        return False
    a, b = overlap
    # Brightening clips highlights, which only the darker picture can be made to match.
    return any(
        _details_agree(*pair) and _patch_difference(*pair) <= MOST_PATCH_DIFFERENCE
        for pair in ((_in_tones_of(a, b), b), (a, _in_tones_of(b, a)))
    )


def _resized(picture: np.ndarray, width: int, height: int | None = None) -> np.ndarray:
    return cv2.resize(picture, (width, height or width), interpolation=cv2.INTER_AREA)


def _grey(picture: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)


def _alignment(first: np.ndarray, second: np.ndarray) -> np.ndarray | None:
    """The affine map from places in the first grey square to those in the second, if one fits."""
    start = (ROUGH_SIDE - CENTRE_SIDE) // 2
    centre = _resized(first, ROUGH_SIDE)[start:-start, start:-start]
    best, warp = LEAST_ROUGH_CORRELATION, None
    for stretch in STRETCHES:
        size = np.round(ROUGH_SIDE * np.array(stretch)).astype(int)
        fits = cv2.matchTemplate(_resized(second, *size), centre, cv2.TM_CCOEFF_NORMED)
        _, fit, _, place = cv2.minMaxLoc(fits)
        if fit > best:
            scale = ROUGH_SIDE / size
            shift = (np.array(place) - start) * len(first) / size + (scale - 1) / 2
            best, warp = fit, np.column_stack([np.diag(scale), shift]).astype(np.float32)
    if warp is not None:
        with suppress(cv2.error):  # it does not converge on pictures with little in them
            _, warp = cv2.findTransformECC(
                first, second, warp.copy(), cv2.MOTION_AFFINE, ALIGNING_STOP, None, 3
            )
    return warp


def _overlap(
    first: np.ndarray, second: np.ndarray, warp: np.ndarray
) -> tuple[np.ndarray, np.ndarray] | None:
    """The part that both show, as each of them shows it."""
    side = len(first)
    corners = np.array([[0, 0, 1], [side, 0, 1], [0, side, 1], [side, side, 1]])
    x, y = cv2.invertAffineTransform(warp) @ corners.T
    left, top = max(x[0], x[2], 0), max(y[0], y[1], 0)
    right, bottom = min(x[1], x[3], side), min(y[2], y[3], side)
    share = max(right - left, 0) * max(bottom - top, 0) / side**2
    if not share * min(np.linalg.det(warp[:, :2]), 1) >= LEAST_OVERLAP:
        return None
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    moved = cv2.warpAffine(second, warp, (side, side), None, flags, cv2.BORDER_REPLICATE)
    rows = slice(round(top) + MARGIN, round(bottom) - MARGIN)
    columns = slice(round(left) + MARGIN, round(right) - MARGIN)
    return first[rows, columns], moved[rows, columns]


def _in_tones_of(picture: np.ndarray, other: np.ndarray) -> np.ndarray:
    """One rising curve serves all three channels, so that it mends brightness but not colour."""
    own, wanted = (np.sort(values, axis=None) for values in (picture, other))
    steps = np.linspace(0, own.size - 1, 17).astype(int)
    return np.interp(picture, own[steps], wanted[steps]).astype(np.float32)


def _details_agree(first: np.ndarray, second: np.ndarray) -> bool:
    """Things of one shape share their outline, so a picture of little else must match closely."""
    a, b = (
        np.subtract(*(cv2.GaussianBlur(_grey(picture), (0, 0), blur) for blur in DETAIL_BLURS))
        for picture in (first, second)
    )
    correlation = np.vdot(a, b) / max(np.linalg.norm(a) * np.linalg.norm(b), 1e-6)
    detailed_pixels = np.sum(a**2) ** 2 / max(np.sum(a**4), 1e-6)
    allowed = MISMATCHES[1] * (detailed_pixels / RICH_PIXELS) ** 3
    return bool(1 - correlation <= np.clip(allowed, *MISMATCHES))


def _patch_difference(first: np.ndarray, second: np.ndarray) -> float:
    difference = cv2.GaussianBlur(first - second, (0, 0), DETAIL_BLURS[0])
    return float(cv2.blur(np.abs(difference), (PATCH, PATCH)).max())
