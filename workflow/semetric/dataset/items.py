"""What every reader of a dataset gives: its items, and what it had to leave out or decide."""

import os
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field

from semetric.dataset.spreadsheets import same_text
from semetric.dataset.table_options import TableOptions
from semetric.errors import counted, named

SPLITS = {"train": "train", "training": "train", "test": "test", "testing": "test"}
SPLITS |= dict.fromkeys(["val", "valid", "validation"], "validation")
NAMES_IN_A_NOTICE = 5


@dataclass(slots=True)
class Item:
    id: str
    path: str
    label: str = ""
    tags: tuple[str, ...] = ()
    split: str = ""
    group: str = ""
    remove: bool = False  # for an update: take this image out of the model
    fields: tuple[str, ...] = ()  # a value for each of the listing's fields


@dataclass
class Listing:
    items: list[Item]  # sorted by id, so that the order of rows or files never matters
    notices: list[str] = field(default_factory=list)  # what was left out, or read in one way of two
    imageless: list[str] = field(default_factory=list)  # classes that are named without an image
    keyword_parents: list[tuple[str, str]] = field(default_factory=list)  # (child, parent)
    has_keywords: bool = False  # then an image without any is said to have none
    options: TableOptions = field(default_factory=TableOptions)  # with the fields that it has
    ancestors: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by label, broadest first
    by_id: bool = False  # a table names its images in a column of ids, and has none of paths


def image_id(path: str) -> str:
    """A path as typed on any system, in the form that ids take."""
    return same_text(os.path.normpath(path.replace("\\", "/")))


def on_disk(path: str) -> str:
    """The path as the disk spells it: macOS decomposes accents, and keyboards do not."""
    if path.isascii() or os.path.exists(path):
        return path
    parent, name = os.path.split(path)
    parent = on_disk(parent)
    spellings = name, same_text(name), unicodedata.normalize("NFD", name)
    return next(filter(os.path.exists, (os.path.join(parent, s) for s in spellings)), path)


def notice(names: Sequence[str], noun: str, what: str) -> list[str]:
    """One sentence that counts and names things of one kind, or none if there are none."""
    if not names:
        return []
    return [f"{counted(len(names), noun)} {what}: {named(names, NAMES_IN_A_NOTICE)}"]
