import struct
import subprocess
import sys
import zlib

import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageCms, ImageOps, PngImagePlugin

from semetric import InputError
from semetric.dataset.images import shrinking
from semetric.dataset.images.reading import as_picture, digest_of, inspect_image, read_image

PICTURE = np.zeros((32, 48, 3), np.uint8)
PICTURE[:16, :16], PICTURE[16:], PICTURE[:16, 16:] = (220, 30, 30), (30, 30, 220), (255, 255, 255)


def looks_like(path, expected):
    found = read_image(path)
    return found.shape[:2] == expected.shape[:2] and np.abs(found - expected.astype(int)).mean() < 6


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF"])
def test_formats_are_read_by_content(form, tmp_path):
    more = (
        {"save_all": True, "append_images": [Image.new("RGB", (48, 32))]} if form == "GIF" else {}
    )
    Image.fromarray(PICTURE).save(tmp_path / "wrong.JPG", form, **more)
    assert looks_like(tmp_path / "wrong.JPG", PICTURE)


@pytest.mark.parametrize(("mode", "form"), [("CMYK", "JPEG"), ("CMYK", "TIFF"), ("P", "PNG")])
def test_colour_modes(mode, form, tmp_path):
    Image.fromarray(PICTURE).convert(mode, palette=Image.Palette.ADAPTIVE).save(
        tmp_path / "x", form
    )
    assert looks_like(tmp_path / "x", PICTURE)


@pytest.mark.parametrize("form", ["JPEG", "PNG", "TIFF", "WEBP"])
def test_exif_rotation(form, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(PICTURE)).save(tmp_path / "x", form, exif=exif)
    assert looks_like(tmp_path / "x", PICTURE)


@pytest.mark.parametrize(
    ("values", "form"),
    [
        (PICTURE[..., 0], "PNG"),
        (PICTURE[..., 0].astype(np.uint16) * 257, "PNG"),
        (PICTURE[..., 0].astype(">u2") * np.uint16(257), "TIFF"),
        (PICTURE[..., 0].astype(np.float32) / 255, "TIFF"),
    ],
)
def test_deep_grey_is_scaled_not_clipped(values, form, tmp_path):
    Image.fromarray(values).save(tmp_path / "x", form)
    np.testing.assert_array_equal(read_image(tmp_path / "x"), np.dstack([PICTURE[..., 0]] * 3))


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_alpha_lies_over_white(mode, tmp_path):
    options = {"transparency": 0} if mode == "P" else {}
    Image.new(mode, (4, 4), 0).save(tmp_path / "x.png", **options)
    assert (read_image(tmp_path / "x.png") == 255).all()


def test_unreadable_files_say_why(tmp_path, rng):
    noise = Image.fromarray(rng.integers(0, 256, (64, 64, 3), np.uint8))
    for name in ("cut.jpg", "cut.png"):
        noise.save(tmp_path / name)
        (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:1500])
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "text.jpg").write_text("<html>")
    causes = {"cut.jpg": "truncated", "cut.png": "truncated", "empty.jpg": "empty file"}
    for name, cause in (causes | {"text.jpg": "not an image", "gone.jpg": "No such file"}).items():
        digest, problem = inspect_image(str(tmp_path / name))
        assert not digest and name in problem and cause in problem


@pytest.mark.parametrize(
    ("side", "cause"), [(16000, "more than 250 megapixels"), (14200, "truncated")]
)
@pytest.mark.filterwarnings("error")
def test_the_pixel_limit_is_read_from_the_header(side, cause, tmp_path):
    Image.new("1", (1, 1)).save(tmp_path / "x.png")
    content = bytearray((tmp_path / "x.png").read_bytes())
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    (tmp_path / "x.png").write_bytes(content[:43])
    with pytest.raises(InputError, match=cause):
        read_image(tmp_path / "x.png")


def test_one_picture_in_two_formats_has_one_digest(tmp_path):
    for name, pixels in (("a.png", PICTURE), ("b.bmp", PICTURE), ("c.png", PICTURE[::-1])):
        Image.fromarray(pixels).save(tmp_path / name)
    a, b, c = (inspect_image(str(path))[0] for path in sorted(tmp_path.iterdir()))
    assert digest_of(PICTURE) == a == b != c


def exif_block(*entries):
    """Entries are (tag, type, count, four bytes of value)."""
    table = b"".join(struct.pack("<HHI4s", *entry) for entry in entries)
    return b"Exif\0\0II*\0\x08\0\0\0" + struct.pack("<H", len(entries)) + table + bytes(4)


TURNED = (0x0112, 3, 1, b"\6")


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP"])
@pytest.mark.parametrize(
    ("exif", "turns"),
    [
        (exif_block(TURNED, (0x011A, 2, 3, b"72"), (0x0128, 3, 1, b"\2")), 1),
        (exif_block(TURNED, (0x011A, 2, 2, b"7"), (0x0128, 3, 1, b"\2")), 1),
        (exif_block((0x010F, 2, 99, b"\xff\xff"), TURNED), 1),
        (exif_block(TURNED, (0x8769, 4, 1, b"\xff\xff"))[:-9], 1),
        (b"Exif\0\0nonsense, and more of it", 0),
    ],
)
@pytest.mark.filterwarnings("error")
def test_broken_exif_is_read_as_far_as_it_goes(form, exif, turns, tmp_path):
    Image.fromarray(np.rot90(PICTURE, turns)).save(tmp_path / "x", form, exif=exif)
    assert looks_like(tmp_path / "x", PICTURE)


def test_orientation_in_xmp(tmp_path):
    Image.fromarray(np.rot90(PICTURE)).save(tmp_path / "x.webp", xmp=b'<x tiff:Orientation="6"/>')
    assert looks_like(tmp_path / "x.webp", PICTURE)


@pytest.mark.parametrize("mode", ["L", "RGBA", "CMYK", "P"])
@pytest.mark.parametrize("compression", ["raw", "tiff_lzw"])
def test_a_turned_tiff_is_upright(mode, compression, tmp_path):
    upright = Image.fromarray(PICTURE).convert(mode)
    turned = upright.transpose(Image.Transpose.ROTATE_90)
    turned.save(tmp_path / "x.tif", tiffinfo={0x0112: 6}, compression=compression)
    np.testing.assert_array_equal(read_image(tmp_path / "x.tif"), upright.convert("RGB"))
    with Image.open(tmp_path / "x.tif") as opened:
        np.testing.assert_array_equal(as_picture(opened), upright.convert("RGB"))


RAMP = np.arange(256).reshape(16, 16)


@pytest.mark.parametrize(
    "values",
    [
        (RAMP * 4095 // 255).astype(np.uint16),
        (RAMP * 1023 // 255).astype(np.uint16),
        RAMP.astype(np.uint16),
        RAMP.astype(np.int32),
        (RAMP - 128).astype(np.int8),
        (RAMP * 8 - 1000).astype(np.int16),
        (RAMP * 2**23).astype(np.int32),
        (RAMP * 2**24).astype(np.uint32),
        (RAMP / 127.5 - 1).astype(np.float32),
        (RAMP * 1e-6).astype(np.float32),
        np.where(RAMP == 255, np.inf, RAMP / 255).astype(np.float32),
        np.where(RAMP == 0, -3.4e38, RAMP / 255).astype(np.float32),
        np.where(RAMP == 0, np.nan, RAMP / 255).astype(np.float32),
    ],
)
def test_deep_grey_is_scaled_to_the_depth_or_range_in_use(values, tmp_path):
    cv2.imwrite(str(tmp_path / "x.tif"), values)
    np.testing.assert_allclose(read_image(tmp_path / "x.tif")[..., 0], RAMP, atol=1)


@pytest.mark.parametrize(("name", "compression"), [("x.png", 1), ("x.tif", 1), ("x.tif", 5)])
@pytest.mark.parametrize(("dimmed", "factor"), [(1, 16), (1, 257), (8, 257)])
def test_16_bit_colour_is_scaled_to_the_depth_in_use(name, compression, dimmed, factor, tmp_path):
    values = (PICTURE[..., ::-1] // dimmed).astype(np.uint16) * factor
    options = [cv2.IMWRITE_TIFF_COMPRESSION, compression] if name == "x.tif" else []
    cv2.imwrite(str(tmp_path / name), values, options)
    np.testing.assert_allclose(read_image(tmp_path / name), PICTURE // dimmed, atol=1)


SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
# The red primary is called blue and the blue one red, so the right result is plain to see.
SWAPPED = SRGB.replace(b"rXYZ", b"temp").replace(b"bXYZ", b"rXYZ").replace(b"temp", b"bXYZ")


@pytest.mark.parametrize(
    ("form", "mode", "padding"),
    [("JPEG", "RGB", 0), ("TIFF", "RGB", 0), ("PNG", "P", 0), ("PNG", "RGBA", 2**21)],
)
def test_a_colour_profile_is_applied(form, mode, padding, tmp_path):
    stored = Image.fromarray(PICTURE[..., ::-1]).convert(mode, palette=Image.Palette.ADAPTIVE)
    stored.save(tmp_path / "x", form, icc_profile=SWAPPED + bytes(padding))
    assert looks_like(tmp_path / "x", PICTURE)


@pytest.mark.parametrize("profile", [None, SRGB, b"broken"])
def test_srgb_pixels_stay_as_they_are(profile, tmp_path, rng):
    pixels, text = rng.integers(0, 256, (20, 30, 3), np.uint8), PngImagePlugin.PngInfo()
    text.add_text("history", "x" * 2**21, zip=True)
    text.add_itxt("more", "x" * 2**21, zip=True)
    Image.fromarray(pixels).save(tmp_path / "x.png", icc_profile=profile, pnginfo=text)
    np.testing.assert_array_equal(read_image(tmp_path / "x.png"), pixels)


def test_heic_is_read_upright_and_in_its_colours(tmp_path):
    turned = pillow_heif.from_pillow(Image.fromarray(np.rot90(PICTURE[..., ::-1])))
    turned.save(tmp_path / "x.heic", quality=95, exif=exif_block(TURNED), icc_profile=SWAPPED)
    assert looks_like(tmp_path / "x.heic", PICTURE)
    (tmp_path / "cut.heic").write_bytes((tmp_path / "x.heic").read_bytes()[:-40])
    assert "cut.heic" in inspect_image(str(tmp_path / "cut.heic"))[1]


@pytest.mark.parametrize(("name", "tags"), [("a.NEF", {}), ("a.tif", {50706: b"\1\4\0\0"})])
def test_a_raw_files_thumbnail_is_not_taken_for_the_picture(name, tags, tmp_path):
    Image.fromarray(PICTURE).save(tmp_path / name, "TIFF", tiffinfo=tags)
    assert "camera RAW" in inspect_image(str(tmp_path / name))[1]


@pytest.mark.parametrize("form", ["JPEG", "PNG", "TIFF"])
def test_pillows_own_pixel_limit_does_not_apply(form, tmp_path, monkeypatch):
    Image.fromarray(PICTURE).save(tmp_path / "x", form)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    assert looks_like(tmp_path / "x", PICTURE)


def test_reading_changes_no_setting_and_needs_no_pandas(tmp_path):
    pillow_heif.from_pillow(Image.fromarray(PICTURE)).save(tmp_path / "x.heic")
    script = """
import sys, warnings, numpy
from PIL import Image, PngImagePlugin
Image.init()
def settings():
    return Image.MAX_IMAGE_PIXELS, PngImagePlugin.MAX_TEXT_CHUNK, *Image.OPEN, *warnings.filters
before = settings()
from semetric.dataset.embeddings import files as embeddings
from semetric.dataset.images import reading as images
from semetric.dataset.sources import listing
images.read_image(sys.argv[1])
print(settings() == before, "pandas" in sys.modules)
"""
    output = subprocess.check_output([sys.executable, "-c", script, tmp_path / "x.heic"], text=True)
    assert output.split() == ["True", "False"]


@pytest.mark.parametrize("channels", [(), (3,), (4,)])
def test_arrays_and_pil_images_equal_their_files(channels, tmp_path, rng):
    pixels = rng.integers(0, 256, (520, 530, *channels), np.uint8)
    Image.fromarray(pixels).save(tmp_path / "x.png", compress_level=0)
    expected = read_image(tmp_path / "x.png")
    assert expected.shape == (512, 522, 3)
    for image in (pixels, Image.fromarray(pixels), tmp_path / "x.png"):
        np.testing.assert_array_equal(as_picture(image), expected)


def test_an_opened_jpeg_equals_its_file_and_is_left_unchanged(tmp_path):
    Image.fromarray(PICTURE).resize((1600, 1100)).save(tmp_path / "x.jpg", exif=exif_block(TURNED))
    with Image.open(tmp_path / "x.jpg") as opened:
        np.testing.assert_array_equal(as_picture(opened), read_image(tmp_path / "x.jpg"))
        assert np.asarray(opened).shape == (1100, 1600, 3)
        assert as_picture(opened).shape == (745, 512, 3)


@pytest.mark.parametrize(
    "thing", [PICTURE / 255, PICTURE[0, 0], PICTURE[None], PICTURE[:0], PICTURE.T, None, b"x"]
)
def test_what_is_no_picture_is_refused(thing):
    with pytest.raises(InputError, match="expected a path, a PIL image, or a uint8 array"):
        as_picture(thing)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_strips_give_the_pixels_of_compositing_and_shrinking_at_once(orientation, rng, monkeypatch):
    monkeypatch.setattr(shrinking, "STRIP_BYTES", 40_000)
    height, width = rng.integers(513, 700, 2)
    image = Image.fromarray(rng.integers(0, 256, (height, width, 4), np.uint8))
    exif = Image.Exif()
    exif[0x0112] = orientation
    image.info["exif"] = exif.tobytes()
    over_white = Image.alpha_composite(
        Image.new("RGBA", image.size[:: 1 if orientation < 5 else -1], "white"),
        ImageOps.exif_transpose(image),
    )
    expected = ImageOps.cover(over_white.convert("RGB"), (512, 512), Image.Resampling.BILINEAR)
    np.testing.assert_array_equal(as_picture(image), expected)


def test_a_large_transparent_image_is_in_memory_once(tmp_path):
    Image.new("RGBA", (8000, 5000), (200, 0, 0, 128)).save(tmp_path / "x.png", compress_level=1)
    script = f"""
from semetric.dataset.images.reading import read_image
peak = lambda: int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) * 1024
before = peak()
print(*read_image({str(tmp_path / "x.png")!r})[9, 9], peak() - before)"""
    *colour, used = map(int, subprocess.check_output([sys.executable, "-c", script]).split())
    assert colour == [227, 127, 127] and used < 1.7 * 4 * 8000 * 5000
