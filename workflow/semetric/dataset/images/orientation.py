"""Turning a picture upright, whatever state its metadata is in."""

import struct
from collections.abc import Iterator
from contextlib import suppress

from PIL import ExifTags, Image, TiffImagePlugin

TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
INTEGER_TYPES = {1: "B", 3: "H", 4: "I", 8: "h", 9: "i"}
BYTE_TYPES = (1, 7)


def turn_for(loaded: Image.Image) -> Image.Transpose | None:
    if isinstance(loaded, TiffImagePlugin.TiffImageFile):
        return None  # Pillow turned it while loading
    stated = exif_integer(loaded.info.get("exif"), ExifTags.Base.Orientation)
    return TURNS.get(stated or _from_text(loaded))


def exif_integer(exif: object, wanted: int) -> int:
    for order, kind, _, field, _ in _entries(exif, wanted):
        if kind in INTEGER_TYPES:
            return struct.unpack_from(order + INTEGER_TYPES[kind], field)[0]
    return 0


def exif_bytes(exif: object, wanted: int) -> bytes:
    for order, kind, count, field, block in _entries(exif, wanted):
        if kind in BYTE_TYPES:
            (start,) = struct.unpack(f"{order}I", field)
            return field[:count] if count <= len(field) else block[start : start + count]
    return b""


def _entries(exif: object, wanted: int) -> Iterator[tuple[str, int, int, bytes, bytes]]:
    """Looks at this one tag, where Pillow gives up at the first broken entry before it."""
    if not isinstance(exif, bytes):
        return
    while exif.startswith(b"Exif\0\0"):
        exif = exif[6:]
    order = "<" if exif.startswith(b"II") else ">"
    with suppress(struct.error):
        (start,) = struct.unpack_from(f"{order}I", exif, 4)
        (entries,) = struct.unpack_from(f"{order}H", exif, start)
        for position in range(start + 2, start + 2 + 12 * entries, 12):
            tag, kind, count, field = struct.unpack_from(f"{order}HHI4s", exif, position)
            if tag == wanted:
                yield order, kind, count, field, exif


def _from_text(loaded: Image.Image) -> int:
    """From XMP, or from the EXIF that ImageMagick writes into a PNG as text."""
    carrier = Image.Image()
    carrier.info = {key: value for key, value in loaded.info.items() if key != "exif"}
    try:
        return int(carrier.getexif().get(ExifTags.Base.Orientation, 0))
    except (SyntaxError, ValueError, TypeError, struct.error):
        return 0
