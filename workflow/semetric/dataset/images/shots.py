"""Which camera took a photo, and when."""

from datetime import UTC, datetime

from PIL import ExifTags

from semetric.dataset.images.formats import open_header
from semetric.dataset.images.reading import naming
from semetric.dataset.items import on_disk
from semetric.errors import InputError

TAGS = ExifTags.Base


def shot_of(path: str) -> str:
    """The camera, a tab and the seconds since 1970. Empty where the photo's EXIF lacks a time."""
    try:
        with naming(path), open(on_disk(path), "rb") as file:
            exif = open_header(file).getexif()
            tags = dict(exif) | exif.get_ifd(ExifTags.IFD.Exif)
            taken = datetime.strptime(tags[TAGS.DateTimeOriginal][:19], "%Y:%m:%d %H:%M:%S")
    except InputError:
        return ""
    names = (str(tags.get(tag, "")) for tag in (TAGS.Make, TAGS.Model, TAGS.BodySerialNumber))
    camera = " ".join(" ".join(names).encode("ascii", "ignore").decode().replace("\0", " ").split())
    return f"{camera}\t{taken.replace(tzinfo=UTC).timestamp():.0f}"
