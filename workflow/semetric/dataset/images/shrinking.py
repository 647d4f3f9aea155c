"""From a decoded image to the small upright picture, with no second copy at full size."""

import numpy as np
from PIL import Image

from semetric.blocks import row_blocks
from semetric.dataset.images.tones import as_srgb, eight_bits

Turn = Image.Transpose
SWAPS_AXES = (Turn.TRANSPOSE, Turn.TRANSVERSE, Turn.ROTATE_90, Turn.ROTATE_270)
PUTS_LAST_FIRST = (Turn.FLIP_TOP_BOTTOM, Turn.ROTATE_180, Turn.ROTATE_90, Turn.TRANSVERSE)
STRIP_BYTES = 8 * 2**20


def as_shown(loaded: Image.Image, turn: Turn | None, short_side: int) -> np.ndarray:
    """Each strip is converted and narrowed alone, and then the height is shrunk.

    Pillow too resizes across and then down, so the pixels are those of doing it all at once.
    """
    stored, profile = eight_bits(loaded), loaded.info.get("icc_profile")
    width, height = stored.size[::-1] if turn in SWAPS_AXES else stored.size
    size = _shrunk(width, height, short_side)
    strips = []
    for rows in row_blocks(height, 4 * width, STRIP_BYTES):
        start, stop = rows.start, rows.stop
        box = (start, 0, stop, width) if turn in SWAPS_AXES else (0, start, width, stop)
        strip = as_srgb(stored.crop(box), profile)
        strip = strip if turn is None else strip.transpose(turn)
        strips.append(np.asarray(strip.resize((size[0], strip.height), Image.Resampling.BILINEAR)))
    narrowed = np.concatenate(strips[::-1] if turn in PUTS_LAST_FIRST else strips)
    return np.asarray(Image.fromarray(narrowed).resize(size, Image.Resampling.BILINEAR))


def _shrunk(width: int, height: int, side: int) -> tuple[int, int]:
    if min(width, height) <= side:
        return width, height
    if width < height:
        return side, round(height / width * side)
    return round(width / height * side), side
