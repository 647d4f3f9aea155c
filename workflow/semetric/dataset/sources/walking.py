"""The image files under a folder, and an account of what could not be taken."""

import os
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum

from semetric.dataset.images.formats import (
    IMAGE_SUFFIXES,
    RAW_SUFFIXES,
    UNSUPPORTED_SUFFIXES,
    is_image,
)
from semetric.dataset.items import notice

# What operating systems and network drives leave. "trash" and "recycled" can be real classes.
LITTER = {
    *("__macosx", "__pycache__", "lost+found", "system volume information", "$recycle.bin"),
    *("#recycle", "@recycle", "@recycle.bin", "@recycle_bin", "network trash folder"),
    *("#snapshot", "~snapshot", "@recently-snapshot", "@sharesnap", "@eadir", "@__thumb"),
    *("@transcode", "@tmp", "temporary items"),
}


class Reason(Enum):
    UNREADABLE_FOLDER = "folder", "that cannot be read"
    UNREADABLE_FILE = "file", "that cannot be read"
    DEAD_LINK = "link", "to nothing"
    REPEATING_LINK = "folder", "reached a second time through a link"
    RAW = "camera RAW file", "(export to JPEG or TIFF)"
    UNSUPPORTED = "file", "in a format that is not read"
    LOOSE = "picture", "outside any class folder"
    FLAT_SPLIT = "split folder", "with pictures but no class folders"
    NO_LABEL = "folder", "of pictures without a label"
    NO_SPLIT = "folder", "of pictures beside the split folders"


class LeftOut:
    """Paths by the reason why they were passed over."""

    def __init__(self, root: str = "") -> None:
        self.prefix = os.path.join(root, "")
        self.paths: defaultdict[Reason, list[str]] = defaultdict(list)

    def add(self, reason: Reason, *paths: str) -> None:
        self.paths[reason].extend(paths)

    def notices(self) -> list[str]:
        return [
            f"left out {sentence}"
            for reason in Reason
            for sentence in notice(
                sorted({path.removeprefix(self.prefix) for path in self.paths[reason]}),
                *reason.value,
            )
        ]


def folder_content(folder: str, left_out: LeftOut) -> tuple[list[str], list[str]]:
    """Paths of the images, and of the folders, that lie directly in a folder."""
    try:
        with os.scandir(folder) as scan:
            entries = sorted(scan, key=lambda entry: entry.name)
    except OSError:
        left_out.add(Reason.UNREADABLE_FOLDER, folder)
        return [], []
    images, folders = [], []
    for entry in entries:
        if entry.name.startswith(".") or entry.name.lower() in LITTER or entry.name == "RECYCLER":
            continue
        suffix = os.path.splitext(entry.name)[1].lower()
        try:
            if entry.is_symlink() and not os.path.exists(entry.path):
                left_out.add(Reason.DEAD_LINK, entry.path)
            elif entry.is_dir():
                folders.append(entry.path)
            elif suffix in RAW_SUFFIXES:
                left_out.add(Reason.RAW, entry.path)
            elif entry.is_file() and (suffix in IMAGE_SUFFIXES or is_image(entry.path)):
                images.append(entry.path)
            elif suffix in UNSUPPORTED_SUFFIXES:
                left_out.add(Reason.UNSUPPORTED, entry.path)
        except OSError:
            left_out.add(Reason.UNREADABLE_FILE, entry.path)
    return images, folders


def images_under(top: str, left_out: LeftOut) -> Iterator[str]:
    """Paths of the images at any depth. Links are followed, but to no folder twice."""
    homes = [os.path.realpath(top), os.path.realpath(os.path.dirname(os.path.abspath(top)))]
    waiting = [top]
    visited: set[str] = set()
    while waiting:
        folder = waiting.pop()
        real = os.path.join(os.path.realpath(folder), "")
        # A link upwards would bring in every other class under this one's name.
        upwards = bool(visited) and any(os.path.join(home, "").startswith(real) for home in homes)
        if upwards or real in visited:
            left_out.add(Reason.REPEATING_LINK, folder)
            continue
        visited.add(real)
        images, folders = folder_content(folder, left_out)
        yield from images
        waiting.extend(reversed(folders))
