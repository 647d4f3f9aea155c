"""Any table that lists images, opened and given a manifest's columns."""

import os
from collections.abc import Collection
from typing import TYPE_CHECKING, TypeAlias

from semetric.dataset.sources.text_table import REVIEWED, TextTable, file_table, frame_table
from semetric.dataset.table_options import TableOptions
from semetric.errors import InputError, named

if TYPE_CHECKING:
    import pandas as pd

Table: TypeAlias = "str | pd.DataFrame"

EXIFTOOL_PATH, HIERARCHY = "sourcefile", "hierarchicalsubject"
NAME_COLUMNS = ("path", "id", EXIFTOOL_PATH)  # the first that is there names the image
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".xlsx", ".xlsm", ".xls", ".ods")
OTHER_HEADINGS = "for other headings, give --column path=COLUMN --column label=COLUMN"


def is_table(given: object) -> bool:
    """Whether this is a DataFrame, or the path of a table rather than of images."""
    if isinstance(given, str | os.PathLike):
        return os.fsdecode(given).lower().endswith(TABLE_SUFFIXES) and not os.path.isdir(given)
    return hasattr(given, "iloc") and hasattr(given, "columns")


def open_table(given: Table, options: TableOptions, labelled: bool = True) -> TextTable:
    """The table with a column that names the images and, if `labelled`, one that labels them."""
    mapped = {role: heading.lower() for role, heading in options.columns.items()}

    def is_header(header: list[str]) -> bool:
        roles = {*_without_groups(header), *(role for role in mapped if mapped[role] in header)}
        answers = {"label", "remove", *(name.lower() for name in options.headings)}
        says_something = answers & roles or keyword_columns(roles)
        return bool({*NAME_COLUMNS} & roles and (says_something or not labelled))

    path, label = (options.columns.get(role, role) for role in ("path", "label"))
    expected = f"the columns {path} and {label} (or labels)" if labelled else f"a column {path}"
    expected += f" ({OTHER_HEADINGS})"
    if isinstance(given, str):
        table = file_table(given, is_header, expected)
    else:
        table = frame_table(given, [mapped.get(name, name) for name in NAME_COLUMNS])
        if not is_header(list(table.columns)):
            found = named(list(table.own))
            raise InputError(f"{table.name}: expected {expected}, found {found}")
    if not len(table):
        raise InputError(f"{table.name}: no rows")
    return _with_roles(_without_exiftools_marks(table), options)


def name_column(table: TextTable) -> str:
    return next(column for column in NAME_COLUMNS if column in table)


def keyword_columns(header: Collection[str]) -> list[str]:
    """Outside exiftool's tables, a `subject` is more likely a patient than a keyword."""
    if "labels" in header:
        names = ["labels"]
    elif EXIFTOOL_PATH in header:
        names = ["keywords", "subject"]
    else:
        names = [] if "label" in header else ["keywords"]
    return [name for name in (*names, HIERARCHY) if name in header]


def _without_groups(header: list[str]) -> list[str]:
    """exiftool's -G writes XMP:Subject for Subject."""
    return [name.rpartition(":")[2] for name in header] if EXIFTOOL_PATH in header else header


def _without_exiftools_marks(table: TextTable) -> TextTable:
    if EXIFTOOL_PATH not in table:
        return table
    header = list(table.columns)
    plain = dict(reversed(list(zip(_without_groups(header), header, strict=True))))
    # Its -f writes a dash for a missing tag.
    cells = {p: ["" if c == "-" else c for c in table.cells(name)] for p, name in plain.items()}
    return table.with_columns(cells, *(name for p, name in plain.items() if p != name))


def _with_roles(table: TextTable, options: TableOptions) -> TextTable:
    absent = [heading for heading in options.headings if heading.lower() not in table]
    if absent and not options.remembered:
        raise InputError(
            f"{table.name}: no column {named(absent)} among {named(list(table.own), 30)}"
        )
    if absent and REVIEWED not in table:
        table = table.saying(f"{table.name} lacks {named(absent)}, which the model was fitted with")
    found = {r: name.lower() for r, name in options.columns.items() if name.lower() in table}
    # A column that gets another role loses its own, and a mapped id is not overruled by a path.
    displaced = {*found.values()} & {"label", "labels", "split", "group", "remove"}
    displaced |= {"path"} if "id" in found and "path" not in found else set()
    roles = {role: table.cells(name) for role, name in found.items()}
    return table.without(*displaced).with_columns(roles, *found.values())
