"""Which XMP files belong to a photo: a.jpg.xmp and a.xmp are both in use."""

import os
from collections import defaultdict
from dataclasses import dataclass

from semetric.dataset.images.formats import IMAGE_SUFFIXES, RAW_SUFFIXES, UNSUPPORTED_SUFFIXES
from semetric.dataset.spreadsheets import same_text


@dataclass(frozen=True)
class Sidecars:
    """Paths as the disk spells them, or as they would be."""

    long: str  # a.jpg.xmp
    short: str  # a.xmp
    with_raw: bool  # `short` may be that of a RAW file or a video, of the same shot
    with_picture: bool  # or that of another picture, which may show anything

    def own(self) -> list[str]:
        """Those that exist and can only be this photo's."""
        shared = self.with_raw or self.with_picture
        return list(filter(os.path.exists, [self.long] if shared else [self.long, self.short]))


class SidecarFinder:
    """Lists a folder once for a run of photos in it."""

    def __init__(self) -> None:
        self.folder: str | None = None
        self.by_stem: defaultdict[str, list[str]] = defaultdict(list)
        self.has_leftovers = False  # of a writer that was killed

    def __call__(self, photo: str) -> Sidecars:
        folder, name = os.path.split(photo)
        if folder != self.folder:
            self.folder, self.by_stem = None, defaultdict(list)
            entries = os.listdir(folder or ".")
            self.has_leftovers = any(entry.endswith(".part") for entry in entries)
            for entry in entries:
                self.by_stem[same_text(os.path.splitext(entry)[0])].append(entry)
            self.folder = folder
        stem = os.path.splitext(name)[0]
        others = {_suffix(entry) for entry in self._namesakes(stem) if entry != name}
        return Sidecars(
            os.path.join(folder, self._sidecar(name)),
            os.path.join(folder, self._sidecar(stem)),
            bool(others & (RAW_SUFFIXES | UNSUPPORTED_SUFFIXES)),
            bool(others & IMAGE_SUFFIXES),
        )

    def _namesakes(self, stem: str) -> list[str]:
        return self.by_stem.get(same_text(stem), [])

    def _sidecar(self, stem: str) -> str:
        found = [entry for entry in self._namesakes(stem) if _suffix(entry) == ".xmp"]
        return max(found, default=f"{stem}.xmp")


def _suffix(name: str) -> str:
    return os.path.splitext(name)[1].lower()
