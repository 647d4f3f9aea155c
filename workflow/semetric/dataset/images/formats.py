"""Image formats: telling them by content, and opening them under this project's own limits.

Pillow's limits and its list of formats are settings of the whole process, which belong to the
program that imports us. So its readers are called directly, and no setting is touched.
"""

import io
import struct
import zlib
from contextlib import suppress
from typing import IO

from PIL import Image, ImageFile, JpegImagePlugin, PngImagePlugin, TiffImagePlugin

MAX_PIXELS = 250_000_000
MAX_PROFILE_BYTES = 64 * 2**20
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "PPM", "AVIF", "HEIF")
IMAGE_SUFFIXES = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".tif", ".tiff", ".bmp", ".gif"),
    *(".ppm", ".pgm", ".avif", ".heic", ".heif", ".hif"),
}
# Many of these are TIFF files whose first image is a thumbnail.
RAW_SUFFIXES = {
    *(".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".fff", ".gpr", ".iiq"),
    *(".k25", ".kdc", ".mef", ".mos", ".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".raw"),
    *(".rw2", ".rwl", ".sr2", ".srf", ".srw", ".x3f"),
}
UNSUPPORTED_SUFFIXES = {
    *(".jxl", ".jxr", ".jp2", ".j2k", ".jpf", ".jpx", ".psd", ".psb", ".xcf", ".exr", ".hdr"),
    *(".tga", ".pcx", ".dds", ".ico", ".qoi", ".bpg", ".svg", ".eps", ".emf", ".wmf", ".pdf"),
    *(".dcm", ".nii", ".fits", ".fit", ".czi", ".nd2", ".lif"),
    *(".mp4", ".mov", ".m4v", ".avi", ".mkv", ".webm", ".mts", ".mpg", ".wmv", ".3gp"),
}
RAW_PROBLEM = "a camera RAW file. Export it to JPEG or TIFF"
HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
DNG_VERSION = 50706


class _Jpeg(JpegImagePlugin.JpegImageFile):
    def _read_dpi_from_exif(self) -> None:
        """Skipped: the resolution is of no use here, and a broken one would refuse the file."""


def is_image(path: str) -> bool:
    with open(path, "rb") as file:
        try:
            _identify(file)
        except Image.DecompressionBombError:
            return True
        except (OSError, ValueError, RuntimeError):
            return False
    return True


def open_image(file: IO[bytes]) -> ImageFile.ImageFile:
    """The image, not yet decoded. An open file also keeps Pillow from scrambling turned TIFFs."""
    stored = _identify(file)
    require_within_limit(stored)
    if isinstance(stored, TiffImagePlugin.TiffImageFile):
        if DNG_VERSION in stored.tag_v2:
            raise ValueError(RAW_PROBLEM)
        # Pillow applies its own pixel limit when it has to find the memory itself.
        size = stored.tag_v2[TiffImagePlugin.IMAGEWIDTH], stored.tag_v2[TiffImagePlugin.IMAGELENGTH]
        stored.im = Image.new(stored.mode, size).im
    return stored


def require_within_limit(stored: Image.Image) -> None:
    if stored.width * stored.height > MAX_PIXELS:
        raise ValueError(f"more than {MAX_PIXELS // 10**6} megapixels")


def open_header(file: IO[bytes]) -> ImageFile.ImageFile:
    """The image for its metadata alone. Pillow would miss a PNG's text after the pixels."""
    if file.read(len(PNG_SIGNATURE)) != PNG_SIGNATURE:
        return _identify(file)
    kept = [PNG_SIGNATURE]
    while len(start := file.read(8)) == 8 and start[4:] != b"IEND":
        rest = int.from_bytes(start[:4]) + 4
        if start[4:] in (b"IHDR", b"tEXt", b"zTXt", b"iTXt", b"eXIf"):
            kept.append(start + file.read(rest))
        else:
            file.seek(rest, io.SEEK_CUR)
    return _open_png(b"".join([*kept, b"\0\0\0\0IEND"]))


def _identify(file: IO[bytes]) -> ImageFile.ImageFile:
    file.seek(0)
    start = file.read(16)
    if not start:
        raise ValueError("empty file")
    for name in FORMATS:
        file.seek(0)
        # These are how Pillow's readers say that a file is not theirs.
        with suppress(SyntaxError, IndexError, TypeError, struct.error):
            if stored := _open_as(name, file, start):
                return stored
    raise ValueError(f"not an image in a known format ({', '.join(FORMATS)})")


def _open_as(name: str, file: IO[bytes], start: bytes) -> ImageFile.ImageFile | None:
    if name == "JPEG":
        return _Jpeg(file) if start.startswith(b"\xff\xd8\xff") else None
    if name == "PNG":
        return _open_png(file.read()) if start.startswith(PNG_SIGNATURE) else None
    if name == "HEIF":
        if start[4:8] != b"ftyp" or start[8:12] not in HEIF_BRANDS:
            return None
        from pillow_heif import HeifImageFile

        return HeifImageFile(file)
    Image.init()
    reader, accepts = Image.OPEN.get(name, (None, None))
    return reader(file, "") if reader and accepts and accepts(start) is True else None


def _open_png(content: bytes) -> ImageFile.ImageFile:
    """Take out the profile, and any long text: Pillow refuses a file for either above 1 MB."""
    kept, profile, position = [PNG_SIGNATURE], b"", len(PNG_SIGNATURE)
    while position + 8 <= len(content):
        length, kind = struct.unpack_from(">I4s", content, position)
        chunk = content[position : position + length + 12]
        position += len(chunk)
        after_name = chunk[8:-4].partition(b"\0")[2] if kind in (b"iCCP", b"zTXt", b"iTXt") else b""
        if kind == b"iCCP":
            profile = _inflated(after_name[1:], MAX_PROFILE_BYTES)
        elif not after_name or not _is_long_text(kind, after_name):
            kept.append(chunk)
        if kind == b"IEND":
            break
    stored = PngImagePlugin.PngImageFile(io.BytesIO(b"".join(kept)))
    stored.info["icc_profile"] = profile
    return stored


def _is_long_text(kind: bytes, after_name: bytes) -> bool:
    packed = after_name[1:] if kind == b"zTXt" else after_name[2:].split(b"\0", 2)[-1]
    return len(_inflated(packed, PngImagePlugin.MAX_TEXT_CHUNK)) == PngImagePlugin.MAX_TEXT_CHUNK


def _inflated(packed: bytes, most: int) -> bytes:
    try:
        return zlib.decompressobj().decompress(packed, most)
    except zlib.error:
        return b""
