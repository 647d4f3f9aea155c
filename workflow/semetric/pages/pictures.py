"""Figures and thumbnails as data addresses, so that the page needs no other file."""

import base64
import io
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from semetric.dataset.columns import Columns
from semetric.dataset.images import read_image
from semetric.errors import InputError

THUMBNAIL_SIDE = 128


@dataclass(frozen=True)
class Picture:
    id: str
    path: str
    label: str = ""

    @classmethod
    def of(cls, items: Columns, row: int) -> "Picture":
        return cls(items.ids[row], items.paths[row], items.labels[row])


def figures_in(folder: Path) -> dict[str, str]:
    files = sorted(folder.glob("*.svg"))
    return {file.stem: _address("image/svg+xml", file.read_bytes()) for file in files}


def thumbnail(path: str, side: int = THUMBNAIL_SIDE) -> str | None:
    """None where there is no image, as with imported embeddings."""
    try:
        picture = Image.fromarray(read_image(path, side))
    except InputError:
        return None
    picture.thumbnail((side, side))
    picture.save(content := io.BytesIO(), "JPEG", quality=75, optimize=True)
    return _address("image/jpeg", content.getvalue())


def _address(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
