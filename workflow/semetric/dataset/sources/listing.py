"""Which images a dataset has, and their labels: from class folders, a manifest or LEAR's layout."""

import os
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from semetric.dataset.items import Item, Listing, image_id, notice
from semetric.dataset.sources.export_folders import unread_exports
from semetric.dataset.sources.folders import read_folders
from semetric.dataset.sources.lear import lear_images
from semetric.dataset.sources.manifests import read_manifest
from semetric.dataset.sources.tables import is_export_folder, name_column, open_table
from semetric.dataset.sources.walking import LeftOut, images_under
from semetric.dataset.spreadsheets import same_text
from semetric.dataset.table_options import TableOptions
from semetric.errors import InputError, listed, named

if TYPE_CHECKING:
    import pandas as pd

__all__ = [
    "Item",
    "Listing",
    "Source",
    "find_images",
    "frame_ids",
    "image_id",
    "list_frame",
    "list_items",
    "list_unlabelled",
    "require_no_choice",
]


LABELS = ("folders", "keywords")
DATED = re.compile(r"(19|20)\d\d(\d{4}|\d\d)?(\D|$)")  # 2019, 2019-05 Rome, 20190501
PHOTOS_SAMPLED = 50


@dataclass(frozen=True)
class Source:
    """Where a dataset's images are listed: exactly one of the first three."""

    images: str | None = None
    manifest: str | None = None
    lear: str | None = None
    classes: list[str] | None = None  # keep only these labels
    labels: str | None = "folders"  # where `images` have theirs: one of LABELS, or None to see
    options: TableOptions = field(default_factory=TableOptions)  # for a manifest

    @classmethod
    def at(
        cls, path: str, labels: str | None = None, options: TableOptions | None = None
    ) -> "Source":
        """What lies at a path that a user typed."""
        options = options or TableOptions()
        if labels not in (None, *LABELS):
            raise InputError(f"labels must be one of {named(LABELS)}, not {labels!r}")
        if not os.path.exists(path):
            raise InputError(f"{path}: no such folder or manifest")
        if not os.path.isdir(path):
            require_no_choice(None if options.remembered else labels)
            return cls(manifest=path, options=options)
        if (options.remembered or not labels) and is_export_folder(path, options):
            return cls(manifest=path, options=options)
        if options.headings and not options.remembered:
            raise InputError(f"{path} is a folder. --column, --ranks and --field are for a table")
        is_lear = any(Path(path).glob("[!.]*_dictionary.txt"))
        return cls(lear=path) if is_lear else cls(images=path, labels=labels)


def require_no_choice(labels: str | None) -> None:
    if labels:
        raise InputError(f"--labels {labels} is for a folder. A manifest's columns give its labels")


def list_items(source: Source, known_parents: Collection[tuple[str, str]] = ()) -> Listing:
    """`known_parents` are a model's, under which photos' keywords keep the names that it has."""
    wanted = {same_text(name) for name in source.classes or ()}
    if source.lear:
        images = lear_images(source.lear)
        listing = Listing(
            [Item(id, path, "", tags, split) for id, path, tags, split in images], has_keywords=True
        )
    elif source.manifest:
        listing = read_manifest(source.manifest, source.options)
    elif source.labels == "folders":
        listing = read_folders(str(source.images), wanted)
    elif source.labels == "keywords":
        from semetric.dataset.sources.libraries import read_library  # class folders need no XML

        listing = read_library(str(source.images), known_parents)
    else:
        listing = _folders_or_keywords(str(source.images), known_parents)
    return _in_order(_only(wanted, listing) if wanted else listing)


def list_frame(frame: "pd.DataFrame", options: TableOptions | None = None) -> Listing:
    """A DataFrame with a manifest's columns. Relative paths start at the working directory."""
    return _in_order(read_manifest(frame, options or TableOptions()))


def list_unlabelled(given: "str | pd.DataFrame", options: TableOptions | None = None) -> Listing:
    """A manifest or a DataFrame that may have nothing but paths."""
    return _in_order(read_manifest(given, options or TableOptions(), labelled=False))


def frame_ids(frame: "pd.DataFrame", options: TableOptions | None = None) -> list[str]:
    """Each row's `Item.id`, in the frame's order. It is empty for a row without an image."""
    table = open_table(frame, options or TableOptions(), labelled=False)
    return [name and image_id(name) for name in table.texts(name_column(table))]


def find_images(paths: Sequence[str]) -> tuple[list[str], list[str]]:
    """Files as given and the images in folders, with notices of what was left out."""
    left_out, images, empty = LeftOut(), [], []
    for path in paths:
        found = list(images_under(path, left_out)) if os.path.isdir(path) else [path]
        images += found
        if not found:
            empty.append(path)
    return images, left_out.notices() + notice(empty, "folder", "without an image")


def _folders_or_keywords(root: str, known_parents: Collection[tuple[str, str]]) -> Listing:
    """Subfolders are classes, unless they cannot be or are dates, and the photos have keywords."""
    from semetric.dataset.sources.libraries import count_with_keywords, read_library

    try:
        by_folder = read_folders(root, set())
    except InputError as no_classes:
        try:
            return read_library(root, known_parents)
        except InputError as no_keywords:
            causes = [str(no_classes), str(no_keywords), *unread_exports(root)]
            raise InputError("\n".join(causes)) from None
    classes = sorted({item.label for item in by_folder.items})
    if len(classes) == 1 or 2 * sum(bool(DATED.match(name)) for name in classes) >= len(classes):
        with suppress(InputError):
            library = read_library(root, known_parents)
            choice = f"read the photos' keywords, not the folders {named(classes, 3)}"
            library.notices.insert(0, f"{choice}. --labels folders takes those for classes")
            return library
    by_folder.notices += unread_exports(root)
    items = by_folder.items
    sample = [item.path for item in items[:: -(-len(items) // PHOTOS_SAMPLED)]]
    if count := count_with_keywords(sample):
        by_folder.notices.append(
            f"read the folders as classes, though {count} of {len(sample)} photos looked at have "
            "keywords. --labels keywords learns those, and --labels folders ends this notice"
        )
    return by_folder


def _only(classes: set[str], listing: Listing) -> Listing:
    items = [item for item in listing.items if same_text(item.label) in classes]
    if absent := sorted(classes - {same_text(item.label) for item in items}):
        raise InputError(listed(f"classes: no images of {named(absent)}", listing.notices))
    return replace(listing, items=items, imageless=[])


def _in_order(listing: Listing) -> Listing:
    if garbled := [ascii(item.path) for item in listing.items if not _is_unicode(item.path)]:
        raise InputError(listed("these file names are not UTF-8; rename them:", garbled, 20))
    return replace(listing, items=sorted(listing.items, key=lambda item: item.id))


def _is_unicode(text: str) -> bool:
    return text.isascii() or not any("\ud800" <= letter <= "\udfff" for letter in text)
