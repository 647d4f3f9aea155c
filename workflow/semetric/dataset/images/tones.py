"""Stored pixel values as 8-bit sRGB over white: bit depths, colour profiles and transparency."""

import io
from functools import lru_cache
from itertools import product

import numpy as np
from PIL import Image, ImageCms, TiffImagePlugin

from semetric.blocks import row_blocks

BIT_DEPTHS = (8, 10, 12, 14, 16)  # what sensors put into 16-bit files
NO_DATA = 1e38  # maps mark their gaps with the largest float
DARKEST_UNIT_SCALE = 1 / 16  # floats that stay below this do not run from 0 to 1
SRGB_LEVELS = 0.75  # copies of sRGB differ from it by less, on average


def as_srgb(picture: Image.Image, profile: object) -> Image.Image:
    """From eight bits, pixel by pixel, so any part of a picture can be taken alone."""
    if picture.mode in ("La", "RGBa"):
        picture = picture.convert(picture.mode.upper())
    with_alpha = picture.convert("RGBA") if picture.has_transparency_data else None
    mode = {"1": "L", "L": "L", "LA": "L", "CMYK": "CMYK"}.get(picture.mode, "RGB")
    if profile and isinstance(profile, bytes) and (transform := _to_srgb(profile, mode)):
        picture = transform.apply((with_alpha or picture).convert(mode))
        if with_alpha:
            with_alpha = Image.merge("RGBA", (*picture.split(), with_alpha.getchannel("A")))
    if with_alpha:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), with_alpha)
    return picture.convert("RGB")


def scaled(values: np.ndarray) -> np.ndarray:
    """Deep values as 0 to 255, by the bit depth or the range that they use."""
    is_float, blocks = values.dtype.kind == "f", row_blocks(len(values), 8 * values[0].size)
    valid = (values[b][np.abs(values[b]) < NO_DATA] if is_float else values[b] for b in blocks)
    ends = [float(end) for part in valid if part.size for end in (part.min(), part.max())]
    low, high = min(ends, default=0.0), max(ends, default=1.0)
    if low < 0:
        white = high
    elif is_float:
        white = 1.0 if DARKEST_UNIT_SCALE < high <= 1 else high
    elif high < 2**16 and not any((values[b] % np.uint16(257)).any() for b in blocks):
        white = 65535.0  # 8 bits widened, however dark
    else:
        white = next((2.0**bits - 1 for bits in BIT_DEPTHS if high < 2**bits), high)
    black, result = min(low, 0.0), np.empty(values.shape, np.uint8)
    for block in blocks:
        levels = np.clip(np.nan_to_num(values[block].astype(np.float32), nan=black), black, white)
        result[block] = ((levels - black) * (255 / (white - black or 1))).round()
    return result


def eight_bits(loaded: Image.Image) -> Image.Image:
    """Scale deep or signed grey, which Pillow's own conversion would clip."""
    tags = loaded.tag_v2 if isinstance(loaded, TiffImagePlugin.TiffImageFile) else None
    signed = tags is not None and tags.get(TiffImagePlugin.SAMPLEFORMAT, (1,))[0] == 2
    if not loaded.mode.startswith(("I", "F")) and not (signed and loaded.mode == "L"):
        return loaded
    values = np.asarray(loaded)
    # Pillow has no signed 8-bit and no unsigned 32-bit mode, and lets these wrap around.
    if tags is not None and loaded.mode == ("L" if signed else "I"):
        values = values.view(np.int8 if signed else np.uint32)
    zero_is_white = tags is not None and tags.get(TiffImagePlugin.PHOTOMETRIC_INTERPRETATION) == 0
    return Image.fromarray(255 - scaled(values) if zero_is_white else scaled(values))


@lru_cache(maxsize=16)
def _to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for sRGB itself, and for a broken or unfitting profile, which viewers ignore too."""
    try:
        transform = ImageCms.buildTransform(
            ImageCms.ImageCmsProfile(io.BytesIO(profile)),
            ImageCms.createProfile("sRGB"),
            mode,
            "RGB",
            flags=ImageCms.Flags.BLACKPOINTCOMPENSATION,
        )
    except (OSError, ImageCms.PyCMSError):
        return None
    colours = np.array([list(product(range(0, 256, 17), repeat=3))], np.uint8)
    probe = Image.fromarray(colours).convert(mode)
    change = np.asarray(transform.apply(probe), int) - np.asarray(probe.convert("RGB"))
    return transform if np.abs(change).mean() > SRGB_LEVELS else None
