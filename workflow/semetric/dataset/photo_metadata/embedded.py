"""The XMP, the older kinds of keywords and the rating inside a photo, read without decoding it."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass

from PIL import Image, TiffImagePlugin

from semetric.dataset.images.formats import open_header
from semetric.dataset.images.orientation import exif_bytes, exif_integer
from semetric.dataset.images.reading import naming

IPTC_RESOURCE = 0x0404  # among Photoshop's
IPTC_KEYWORD = (2, 25)
EXIF_RATING, EXIF_WINDOWS_KEYWORDS = 0x4746, 0x9C9E


@dataclass(frozen=True)
class Embedded:
    xmp: bytes
    iptc_keywords: list[bytes]
    windows_keywords: list[str]
    exif_rating: int


def read_embedded(path: str) -> Embedded:
    with naming(path), open(path, "rb") as file:
        stored = open_header(file)
        xmp = stored.info.get("xmp") or _raw_profile(stored, "xmp")
        return Embedded(
            (xmp.encode() if isinstance(xmp, str) else bytes(xmp)).rstrip(b"\0"),
            list(_keywords(_iptc(stored))),
            _windows_keywords(stored),
            exif_integer(stored.info.get("exif"), EXIF_RATING),
        )


def _windows_keywords(stored: Image.Image) -> list[str]:
    if isinstance(stored, TiffImagePlugin.TiffImageFile):
        raw = stored.tag.tagdata.get(EXIF_WINDOWS_KEYWORDS, b"")
    else:
        raw = exif_bytes(stored.info.get("exif"), EXIF_WINDOWS_KEYWORDS)
    return raw.decode("utf-16-le", "ignore").partition("\0")[0].split(";")


def _iptc(stored: Image.Image) -> bytes:
    if isinstance(stored, TiffImagePlugin.TiffImageFile):
        return stored.tag.tagdata.get(TiffImagePlugin.IPTC_NAA_CHUNK, b"")
    if resources := stored.info.get("photoshop"):
        return resources.get(IPTC_RESOURCE, b"")
    block = _raw_profile(stored, "iptc")
    if block.startswith(b"8BIM"):  # the resource's number is followed by an empty name and a size
        return block.partition(b"8BIM" + IPTC_RESOURCE.to_bytes(2))[2][6:]
    return block


def _raw_profile(stored: Image.Image, kind: str) -> bytes:
    """A PNG's text with an empty line, a name, a length, and then the bytes in hexadecimal."""
    return bytes.fromhex("".join(stored.info.get(f"Raw profile type {kind}", "").split("\n")[3:]))


def _keywords(block: bytes) -> Iterator[bytes]:
    """Pillow's own reader takes no PNG, and gives up all fields for junk after the last."""
    position = 0
    while position + 5 <= len(block) and block[position] == 0x1C:
        record, field, length = struct.unpack_from(">BBH", block, position + 1)
        position += 5
        if length >= 0x8000:  # then it counts the bytes that hold the length
            start, position = position, position + length - 0x8000
            length = int.from_bytes(block[start:position])
        if (record, field) == IPTC_KEYWORD:
            yield block[position : position + length].rstrip(b"\0")
        position += length
