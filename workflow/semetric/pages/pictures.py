"""Thumbnails as data addresses, so that a page needs no other file."""

import base64
import io

from PIL import Image

from semetric.blocks import in_threads
from semetric.dataset.columns import Columns
from semetric.dataset.images.formats import open_image
from semetric.dataset.images.reading import read_image
from semetric.dataset.items import on_disk
from semetric.errors import InputError

SIDE, SMALL_SIDE = 128, 80
MOST_PICTURES = 8_000
FOR_BROWSERS = ("JPEG", "MPO", "PNG", "WEBP", "GIF", "BMP", "AVIF")


class Album:
    """The images that a report names, by number. The most urgent get the pictures."""

    def __init__(self) -> None:
        self.numbers: dict[tuple[str, str], int] = {}  # by id and path
        self.wishes: list[tuple[int, int]] = []  # each one's urgency, 0 first, and its side

    def add(self, items: Columns, row: int, urgency: int = 0, side: int = SIDE) -> int:
        number = self.numbers.setdefault((items.ids[row], items.paths[row]), len(self.numbers))
        if number == len(self.wishes):
            self.wishes.append((urgency, side))
        before, side_before = self.wishes[number]
        self.wishes[number] = min(urgency, before), max(side, side_before)
        return number

    @property
    def ids(self) -> list[str]:
        return [name for name, _ in self.numbers]

    def pictures(self, room: float) -> dict[int, str]:
        """In at most this many bytes."""
        paths, found = [path for _, path in self.numbers], {}
        order = sorted(range(len(paths)), key=lambda n: self.wishes[n][0])[:MOST_PICTURES]
        made = in_threads(lambda n: thumbnail(paths[n], self.wishes[n][1]), order)
        for number, picture in zip(order, made, strict=True):
            if picture:
                if (room := room - len(f'"{number}":"{picture}",')) < 0:
                    break
                found[number] = picture
        return found


def thumbnail(path: str, side: int) -> str | None:
    """None where there is no image, as with imported embeddings."""
    try:
        picture = Image.fromarray(read_image(path, side))
    except InputError:
        return None
    picture.thumbnail((side, side))
    quality = 92 if max(picture.size) < SMALL_SIDE else 70  # a tiny picture is shown enlarged
    picture.save(content := io.BytesIO(), "WEBP", quality=quality, method=1)
    return data_address("image/webp", content.getvalue())


def pixels_in_browser(path: str) -> int | None:
    """The size of a readable file, or None if a browser would not show it as `read_image` does."""
    with open(on_disk(path), "rb") as file:
        stored = open_image(file)
        is_deep = ";16" in str(stored.tile)  # 12-bit values would be almost black
        return (
            stored.width * stored.height if stored.format in FOR_BROWSERS and not is_deep else None
        )


def data_address(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
