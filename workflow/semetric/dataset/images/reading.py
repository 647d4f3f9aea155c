"""Image files, read by content into the picture that a viewer shows."""

import hashlib
import os
import re
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
from PIL import Image, ImageFile

from semetric.dataset.images.formats import (
    FORMATS,
    RAW_PROBLEM,
    RAW_SUFFIXES,
    open_header,
    open_image,
    require_within_limit,
)
from semetric.dataset.images.orientation import turn_for
from semetric.dataset.images.shrinking import as_shown
from semetric.dataset.images.tones import scaled
from semetric.dataset.items import on_disk
from semetric.errors import InputError

WORKING_SIDE = 512
EXPECTED = (
    "expected a path, a PIL image, or a uint8 array of shape (height, width), "
    "(height, width, 3) for RGB or (height, width, 4) for RGBA"
)
# What decoders raise on a damaged file.
DAMAGE = (OSError, SyntaxError, ValueError, EOFError, RuntimeError, TypeError, LookupError)
DEEP_COLOUR = re.compile(r"(RGB[AX]?;16)([BLN])")
OTHER_BYTE_ORDER = {"B": "L", "L": "B", "N": "B" if sys.byteorder == "little" else "L"}


def read_image(path: str | Path, short_side: int = WORKING_SIDE) -> np.ndarray:
    """Upright 8-bit sRGB over white, shrunk if its short side is above `short_side`."""
    with _opened(path) as file:
        return _decoded(file, short_side)


def as_picture(image: object) -> np.ndarray:
    """What `read_image` gives for the same picture in a file."""
    if isinstance(image, str | os.PathLike):
        return read_image(Path(image))
    if isinstance(image, np.ndarray):
        image = _from_array(image)
    if not isinstance(image, Image.Image):
        raise InputError(f"{EXPECTED}, but got {type(image).__name__}")
    with naming(getattr(image, "filename", "") or "a PIL image"):
        if not image.width or not image.height:
            raise ValueError("no pixels")
        # Untouched since Image.open: a JPEG's own decoder then shrinks it, as for a path.
        untouched = isinstance(image, ImageFile.ImageFile) and image.tile and not image.tell()
        file = getattr(image, "fp", None)
        if untouched and file and image.format in (*FORMATS, "MPO"):
            return _decoded(file, WORKING_SIDE)
        if untouched and not file:
            raise ValueError("its file was closed before it was loaded")
        image.load()
        return as_shown(image, turn_for(image), WORKING_SIDE)


def inspect_image(path: str) -> tuple[str, str]:
    """A digest of the picture, or else the reason why it cannot be read."""
    try:
        return digest_of(read_image(path)), ""
    except InputError as error:
        return "", str(error)


def header_problem(path: str) -> str:
    """Why an image cannot be read, as far as that shows without decoding it."""
    try:
        with _opened(path) as file:
            require_within_limit(open_header(file))
    except InputError:
        return inspect_image(path)[1]  # damaged metadata need not keep the pixels from being read
    return ""


def digest_of(picture: np.ndarray) -> str:
    return hashlib.sha256(repr(picture.shape).encode() + picture.tobytes()).hexdigest()[:24]


@contextmanager
def naming(source: str | Path) -> Iterator[None]:
    """Turn what a damaged file raises into an InputError that names it."""
    try:
        yield
    except (*DAMAGE, struct.error, OverflowError, Image.DecompressionBombError) as error:
        cause = getattr(error, "strerror", None) or str(error).strip()
        raise InputError(f"{source}: {cause}") from None


@contextmanager
def _opened(path: str | Path) -> Iterator[IO[bytes]]:
    with naming(path), open(on_disk(str(path)), "rb") as file:
        if Path(path).suffix.lower() in RAW_SUFFIXES:
            raise ValueError(RAW_PROBLEM)
        yield file


def _from_array(array: np.ndarray) -> Image.Image:
    if array.dtype != np.uint8 or array.ndim < 2 or array.shape[2:] not in ((), (1,), (3,), (4,)):
        hint = ". Scale it to 0..255 and use .astype('uint8')" if array.dtype != np.uint8 else ""
        raise InputError(f"{EXPECTED}, but got {array.dtype} of shape {array.shape}{hint}")
    if not array.size:
        raise InputError(f"{EXPECTED}, but got an empty array of shape {array.shape}")
    return Image.fromarray(array[..., 0] if array.shape[2:] == (1,) else array)


def _decoded(file: IO[bytes], short_side: int) -> np.ndarray:
    stored = open_image(file)
    if stored.format == "JPEG":
        stored.draft(None, (short_side, short_side))
    is_deep_colour = bool(stored.tile and DEEP_COLOUR.search(str(stored.tile[0][3])))
    stored.load()
    picture = _with_low_bytes(stored, file) if is_deep_colour else stored
    return as_shown(picture, turn_for(stored), short_side)


def _with_low_bytes(stored: Image.Image, file: IO[bytes]) -> Image.Image:
    """Pillow keeps the high bytes of 16-bit colour, which 12-bit values leave almost black."""
    ranges: Any = stored.getextrema()
    if max(high for _, high in ranges[:3]) >= 2 ** (14 - 8):
        return stored
    pixels = np.array(stored)

    def swapped(layout: str) -> str:
        return DEEP_COLOUR.sub(lambda match: match[1] + OTHER_BYTE_ORDER[match[2]], layout)

    low = open_image(file)
    for n, tile in enumerate(low.tile):
        args = tile[3]
        args = (swapped(args[0]), *args[1:]) if isinstance(args, tuple) else swapped(str(args))
        low.tile[n] = tile._replace(args=args)
    values = pixels.astype(np.uint16) << 8 | np.asarray(low)
    pixels[..., :3] = scaled(values[..., :3])
    if stored.mode == "RGBA":
        pixels[..., 3] = scaled(values[..., 3])
    picture = Image.fromarray(pixels)
    picture.info = stored.info
    return picture
