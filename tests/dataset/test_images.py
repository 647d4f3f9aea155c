import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from semetric import InputError
from semetric.dataset.images import inspect_image, read_image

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
@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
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
    assert a == b != c
