"""Which images a dataset has, and their labels: from class folders, a manifest or LEAR's layout."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from PIL import Image

from semetric.dataset.images import FORMATS
from semetric.dataset.lear import lear_images
from semetric.dataset.spreadsheets import Sheet, read_sheet, same_text
from semetric.errors import InputError, listed, named

if TYPE_CHECKING:
    import pandas as pd

IMAGE_SUFFIXES = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".tif", ".tiff", ".bmp", ".gif"),
    *(".ppm", ".pgm", ".avif"),
    *(".heic", ".heif"),  # unreadable, but photos all the same: reported rather than passed over
}
SPLITS = {"train": "train", "training": "train", "test": "test", "testing": "test"}
SPLITS |= dict.fromkeys(["val", "valid", "validation"], "validation")


@dataclass(slots=True)
class Item:
    id: str
    path: str
    label: str = ""
    tags: tuple[str, ...] = ()
    split: str = ""
    group: str = ""
    remove: bool = False  # for an update: take this image out of the model


@dataclass(frozen=True)
class Source:
    """Where a dataset's images are listed: exactly one of the first three."""

    images: str | None = None
    manifest: str | None = None
    lear: str | None = None
    classes: list[str] | None = None  # keep only these labels

    @classmethod
    def at(cls, path: str) -> "Source":
        """What lies at a path that a user typed."""
        if not os.path.exists(path):
            raise InputError(f"{path}: no such folder or manifest")
        if not os.path.isdir(path):
            return cls(manifest=path)
        return cls(lear=path) if any(Path(path).glob("*_dictionary.txt")) else cls(images=path)


@dataclass
class Listing:
    items: list[Item]  # sorted by id, so that the order of rows or files never matters
    notices: list[str] = field(default_factory=list)  # what was left out, or read in one way of two
    imageless: list[str] = field(default_factory=list)  # classes that are named without an image
    keyword_parents: list[tuple[str, str]] = field(default_factory=list)  # (child, parent)


def list_items(source: Source) -> Listing:
    if source.lear:
        items = [
            Item(id, path, "", tags, split) for id, path, tags, split in lear_images(source.lear)
        ]
    elif source.manifest:
        items = _from_manifest(source.manifest)
    else:
        items = _from_folders(str(source.images), source.classes)
    if source.classes:
        wanted = set(map(same_text, source.classes))
        items = [item for item in items if same_text(item.label) in wanted]
        if absent := sorted(wanted - {same_text(item.label) for item in items}):
            raise InputError(f"classes: no images of {named(absent)}")
    if garbled := [ascii(item.path) for item in items if not _is_unicode(item.path)]:
        raise InputError(listed("these file names are not UTF-8; rename them:", garbled, 20))
    return Listing(sorted(items, key=lambda item: item.id))


def list_frame(frame: "pd.DataFrame") -> Listing:
    """A DataFrame with a manifest's columns."""
    return Listing(sorted(_from_frame(frame), key=lambda item: item.id))


def frame_ids(frame: "pd.DataFrame") -> list[str]:
    """Each row's `Item.id`, in the frame's order."""
    return [item.id for item in _from_frame(frame)]


def find_images(paths: Sequence[str]) -> tuple[list[str], list[str]]:
    """Files as given and the images in folders, with notices of what was left out."""
    return [f for path in paths for f in (image_files(path) if os.path.isdir(path) else [path])], []


def _from_frame(frame: "pd.DataFrame") -> list[Item]:
    rows = [
        ["|".join(cell) if isinstance(cell, list | tuple | set) else str(cell) for cell in row]
        for row in frame.astype(object).where(frame.notna(), "").itertuples(index=False)
    ]
    header = [str(name).lower() for name in frame.columns]
    return _from_sheet(Sheet("the table", header, rows, list(range(len(rows)))))


def image_files(folder: str | Path) -> Iterator[str]:
    """Paths of the images at any depth, without what operating systems and editors leave."""
    visited = set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        visited.add(os.path.realpath(parent))
        folders[:] = sorted(
            name
            for name in folders
            if not _is_litter(name) and os.path.realpath(f"{parent}/{name}") not in visited
        )
        for name in sorted(files):
            suffix = os.path.splitext(name)[1].lower()
            path = os.path.join(parent, name)
            if not _is_litter(name) and (suffix in IMAGE_SUFFIXES or _starts_like_an_image(path)):
                yield path


def image_id(path: str) -> str:
    """A path as typed on any system, in the form that ids take."""
    return same_text(os.path.normpath(path.replace("\\", "/")))


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "@eaDir")


def _is_unicode(text: str) -> bool:
    return text.isascii() or not any("\ud800" <= letter <= "\udfff" for letter in text)


def _starts_like_an_image(path: str) -> bool:
    try:
        Image.open(path, formats=FORMATS).close()
    except Image.DecompressionBombError:
        return True
    except (OSError, ValueError):
        return False
    return True


def _from_folders(root: str, classes: list[str] | None) -> list[Item]:
    wanted = classes and set(map(same_text, classes))
    items = [
        Item(same_text(path[len(os.path.join(root, "")) :]), path, entry.name)
        for entry in os.scandir(root)
        if entry.is_dir() and not _is_litter(entry.name)
        if not wanted or same_text(entry.name) in wanted
        for path in image_files(entry.path)
    ]
    if not items and not classes:
        raise InputError(f"{root}: no images in class folders. Expected {root}/<class>/<image>")
    return _with_split_folders(items)


def _with_split_folders(items: list[Item]) -> list[Item]:
    """Read train/<class>/ and test/<class>/ as a given split, not as two classes."""
    if not all(item.label.lower() in SPLITS and item.id.count("/") > 1 for item in items):
        return items
    return [
        replace(item, label=item.id.split("/")[1], split=SPLITS[item.label.lower()])
        for item in items
    ]


def _from_manifest(path: str) -> list[Item]:
    sheet = read_sheet(
        path,
        lambda header: bool({"path", "id"} & {*header} and {"label", "labels"} & {*header}),
        "the columns path and label (or labels)",
    )
    return _from_sheet(sheet)


def _from_sheet(sheet: Sheet) -> list[Item]:
    path = sheet.path
    folder, items, problems = os.path.dirname(path), [], []
    lines_of, spellings = defaultdict(list), {"": ""}

    def label(text: str) -> str:
        return spellings.setdefault(same_text(text.strip()), text.strip())

    for line, cells in zip(sheet.lines, sheet.rows, strict=True):
        row = dict(zip(sheet.header, cells, strict=True))
        name, split = row.get("path", row.get("id", "")), row.get("split", "").lower()
        if not name:
            problems.append(f"line {line}: no path")
            continue
        if "split" in row and split not in SPLITS:
            problems.append(f"line {line}: split {row['split']!r} is not train, validation or test")
        identity = image_id(name)
        lines_of[identity].append(str(line))
        file = os.path.join(folder, name.replace("\\", "/"))
        tags = tuple(sorted(set(map(label, row.get("labels", "").split("|"))) - {""}))
        rest = SPLITS.get(split, ""), row.get("group", "")
        items.append(Item(identity, file, label(row.get("label", "")), tags, *rest))
    for identity, lines in lines_of.items():
        if len(lines) > 1:
            problems.append(f"lines {', '.join(lines)}: {identity!r} is repeated")
    if problems:
        raise InputError(listed(f"{path}:", problems, 20))
    return items
