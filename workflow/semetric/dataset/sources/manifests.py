"""Datasets as a table with a row per image: a CSV file, or a DataFrame with the same columns."""

import os
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from semetric.dataset.items import SPLITS, Item, Listing, image_id, notice, on_disk
from semetric.dataset.keywords import Cell, leaves, read_keywords
from semetric.dataset.spreadsheets import read_sheet, same_text
from semetric.errors import InputError, listed, named

if TYPE_CHECKING:
    import pandas as pd

EXIFTOOL_PATH, HIERARCHY = "sourcefile", "hierarchicalsubject"
NAME_COLUMNS = ("path", "id", EXIFTOOL_PATH)  # the first that is there names the image
REVIEWED = "semetric_review"  # the column that marks what the review page saved
EXPECTED = "the columns path and label (or labels)"
REMOVE = dict.fromkeys(["true", "yes", "1", "1.0", "x"], True)
REMOVE |= dict.fromkeys(["", "false", "no", "0", "0.0"], False)


@dataclass(frozen=True)
class TextTable:
    name: str
    folder: str  # where relative paths start
    columns: dict[str, Sequence[Cell]]
    unit: str  # "line" or "row"
    numbers: list[str]

    def texts(self, column: str) -> list[str]:
        """A column that holds one value a row. An absent one is empty."""
        cells = self.columns.get(column, [""] * len(self.numbers))
        if any(isinstance(cell, tuple) for cell in cells):
            raise InputError(f"{self.name}: {column!r} holds lists, which only 'labels' may")
        return list(map(str, cells))

    def names(self) -> list[str]:
        for column in NAME_COLUMNS:
            if column in self.columns:
                return self.texts(column)
        raise InputError(f"{self.name}: no column path or id among {named(list(self.columns))}")


def file_table(path: str, labelled: bool = True) -> TextTable:
    sheet = read_sheet(
        path, *((_is_header, EXPECTED) if labelled else (_names_images, "a column path"))
    )
    columns: dict[str, Sequence[Cell]] = {}
    for name, plain in zip(sheet.header, _without_groups(sheet.header), strict=True):
        cells = sheet.column(name)
        if EXIFTOOL_PATH in sheet.header:  # its -f writes a dash for a missing tag
            cells = ["" if cell == "-" else cell for cell in cells]
        if REVIEWED in sheet.header:  # an apostrophe keeps a spreadsheet from making 7 of 007
            cells = [cell.removeprefix("'") for cell in cells]
        columns.setdefault(plain, cells)
    return TextTable(path, os.path.dirname(path), columns, "line", list(map(str, sheet.lines)))


def frame_table(frame: "pd.DataFrame") -> TextTable:
    header = [str(name).strip().lower() for name in frame.columns]
    if repeated := sorted({name for name in header if header.count(name) > 1}):
        raise InputError(f"the DataFrame: more than one column is named {named(repeated)}")
    read = {*NAME_COLUMNS, *_keyword_columns(header), "label", "split", "group", "remove"}
    columns = {name: _cells(frame.iloc[:, n]) for n, name in enumerate(header) if name in read}
    index = str(frame.index.name).lower()
    if index in NAME_COLUMNS and columns.keys().isdisjoint(NAME_COLUMNS):
        columns[index] = _cells(frame.index.to_series())
    unread: dict[str, Sequence[Cell]] = dict.fromkeys(header, ())
    return TextTable("the DataFrame", "", unread | columns, "row", list(map(str, frame.index)))


def read_table(table: TextTable) -> Listing:
    if not _is_header(list(table.columns)):
        raise InputError(f"{table.name}: expected {EXPECTED}, found {named(list(table.columns))}")
    if not table.numbers:
        raise InputError(f"{table.name}: no rows")
    spellings: dict[str, str] = {}
    labels = [spellings.setdefault(same_text(text), text) for text in table.texts("label")]
    all_tags, parents, notices = _keywords(table, spellings)
    splits, groups, removals = map(table.texts, ("split", "group", "remove"))
    items, problems, pathless = [], [], []
    promised: set[str] = set()
    numbers_of = defaultdict(list)
    for row, name in enumerate(table.names()):
        place, label, tags = f"{table.unit} {table.numbers[row]}", labels[row], all_tags[row]
        split, remove = SPLITS.get(splits[row].lower(), ""), REMOVE.get(removals[row].lower())
        if remove is None:
            problems.append(f"{place}: remove {removals[row]!r} is not yes, no or empty")
        if not name:
            if remove or not (label or tags):
                problems.append(f"{place}: no path")
            pathless.append(f"{place}: {label or '|'.join(tags)}")
            promised.update([label] if "label" in table.columns else tags)
            continue
        if "split" in table.columns and not split and (splits[row] or not remove):
            problems.append(f"{place}: split {splits[row]!r} is not train, validation or test")
        numbers_of[image_id(name)].append(table.numbers[row])
        path = on_disk(os.path.join(table.folder, name.replace("\\", "/")))
        items.append(
            Item(image_id(name), path, label, tags, split, same_text(groups[row]), bool(remove))
        )
    for identity, numbers in numbers_of.items():
        if len(numbers) > 1:
            problems.append(f"{table.unit}s {', '.join(numbers[:10])}: {identity!r} is repeated")
    if problems:
        raise InputError(listed(f"{table.name}:", problems, 20))
    shown = {name for item in items for name in ([item.label] if item.label else item.tags)}
    notices += notice(pathless, "row", "with a label but no image")
    return Listing(
        items,
        notices,
        sorted(promised - shown - {""}),
        parents,
        bool(_keyword_columns(table.columns)),
    )


def _is_header(header: list[str]) -> bool:
    header = _without_groups(header)
    says_something = {"label", "remove"} & {*header} or _keyword_columns(header)
    return bool({*NAME_COLUMNS} & {*header} and says_something)


def _names_images(header: list[str]) -> bool:
    return bool({*NAME_COLUMNS} & {*header})


def _without_groups(header: list[str]) -> list[str]:
    """exiftool's -G writes XMP:Subject for Subject."""
    return [name.rpartition(":")[2] for name in header] if EXIFTOOL_PATH in header else header


def _keyword_columns(header: Collection[str]) -> list[str]:
    """Outside exiftool's tables, a `subject` is more likely a patient than a keyword."""
    if "labels" in header:
        names = ["labels"]
    elif EXIFTOOL_PATH in header:
        names = ["keywords", "subject"]
    else:
        names = [] if "label" in header else ["keywords"]
    return [name for name in (*names, HIERARCHY) if name in header]


def _keywords(
    table: TextTable, spellings: dict[str, str]
) -> tuple[list[tuple[str, ...]], list[tuple[str, str]], list[str]]:
    """Each row's keywords, the (child, parent) pairs, and notices."""

    def spelt(word: str) -> str:
        return spellings.setdefault(same_text(word), word)

    read = {
        name: read_keywords(table.columns[name], name, name == HIERARCHY)
        for name in _keyword_columns(table.columns)
    }
    tags, parents = [], defaultdict(set)
    for row in range(len(table.numbers)):
        known = [lineage for column in read.values() for lineage in column.rows[row]]
        own = read["labels"].rows[row] if "labels" in read else known
        tags.append(tuple(sorted(set(map(spelt, sorted(leaves(own, known)))))))
        for lineage in known:
            for parent, child in pairwise(map(spelt, lineage)):
                if parent != child:
                    parents[child].add(parent)
    notices = [sentence for column in read.values() for sentence in column.notices]
    merged = sorted(child for child, above in parents.items() if len(above) > 1)
    notices += notice(merged, "keyword", "under several parents, each read as one keyword")
    return tags, sorted((child, p) for child, above in parents.items() for p in above), notices


def _cells(column: "pd.Series") -> Sequence[Cell]:
    missing = column.isna()
    # One gap makes pandas turn whole numbers into floats, and class 1 is not class 1.0.
    if column.dtype.kind == "f" and missing.any() and (column.dropna() % 1 == 0).all():
        column = column.astype("Int64")
    return ["" if gap else _cell(value) for value, gap in zip(column, missing, strict=True)]


def _cell(value: object) -> Cell:
    if isinstance(value, list | tuple | set | frozenset | np.ndarray):
        return tuple(_text(word) for word in value if word is not None and word == word)
    return _text(value)


def _text(value: object) -> str:
    return (os.fsdecode(value) if isinstance(value, bytes) else str(value)).strip()
