"""Image files, read by content into the picture that a viewer shows."""

import hashlib
import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from semetric.errors import InputError

MAX_PIXELS = 250_000_000
WORKING_SIDE = 512
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "PPM", "AVIF")

# Pillow refuses twice its limit from the header, and only warns between once and twice.
Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS or 0, MAX_PIXELS // 2)
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


def read_image(path: str | Path, short_side: int = WORKING_SIDE) -> np.ndarray:
    """Upright 8-bit RGB over white, shrunk if its short side is above `short_side`."""
    try:
        with Image.open(path, formats=FORMATS) as stored:
            stored.draft(None, (short_side, short_side))
            ImageOps.exif_transpose(stored, in_place=True)
            picture = _over_white(_eight_bits(stored))
    except Image.DecompressionBombError:
        raise InputError(f"{path}: more than {MAX_PIXELS // 10**6} megapixels") from None
    except UnidentifiedImageError:
        empty = Path(path).stat().st_size == 0
        cause = "empty file" if empty else f"not an image in a known format ({', '.join(FORMATS)})"
        raise InputError(f"{path}: {cause}") from None
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None
    return _shrunk(picture, short_side)


def as_picture(image: object) -> np.ndarray:
    """What `read_image` gives for the same picture in a file."""
    if isinstance(image, str | Path):
        return read_image(image)
    if isinstance(image, np.ndarray) and image.dtype == np.uint8:
        image = Image.fromarray(image)
    if not isinstance(image, Image.Image):
        raise InputError("expected a path, a PIL image or a uint8 array (grey, RGB or RGBA)")
    return _shrunk(_over_white(_eight_bits(image)), WORKING_SIDE)


def _shrunk(picture: Image.Image, short_side: int) -> np.ndarray:
    if min(picture.size) > short_side:
        picture = ImageOps.cover(picture, (short_side, short_side), Image.Resampling.BILINEAR)
    return np.asarray(picture)


def _eight_bits(picture: Image.Image) -> Image.Image:
    """Scale deep grey images, which Pillow's own conversion would clip."""
    if not picture.mode.startswith(("I", "F")):
        return picture
    values = np.nan_to_num(np.asarray(picture, np.float32))
    white = 1.0 if picture.mode == "F" else 65535.0
    scaled = np.maximum(values, 0) * (255 / max(white, float(values.max())))
    return Image.fromarray(scaled.round().astype(np.uint8))


def _over_white(picture: Image.Image) -> Image.Image:
    if picture.has_transparency_data:
        white = Image.new("RGBA", picture.size, "white")
        picture = Image.alpha_composite(white, picture.convert("RGBA"))
    return picture.convert("RGB")


def inspect_image(path: str) -> tuple[str, str]:
    """A digest of the picture, or else the reason why it cannot be read."""
    try:
        picture = read_image(path)
    except InputError as error:
        return "", str(error)
    return digest_of(picture), ""


def digest_of(picture: np.ndarray) -> str:
    return hashlib.sha256(repr(picture.shape).encode() + picture.tobytes()).hexdigest()[:24]
