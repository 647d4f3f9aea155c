"""Any table that lists images, opened and given a manifest's columns."""

import os
from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING, TypeAlias

from semetric.dataset.sources.export_folders import export_tables, joined
from semetric.dataset.sources.exports import coco, is_export, read_export
from semetric.dataset.sources.text_table import (
    GUESSED,
    REVIEWED,
    TextTable,
    file_table,
    frame_table,
    read_json,
    records_table,
)
from semetric.dataset.spreadsheets import NoHeader
from semetric.dataset.table_options import ROLES, TableOptions
from semetric.dataset.workbooks import WORKBOOK_SUFFIXES
from semetric.errors import InputError, named

if TYPE_CHECKING:
    import pandas as pd

Table: TypeAlias = "str | pd.DataFrame"

EXIFTOOL_PATH, HIERARCHY = "sourcefile", "hierarchicalsubject"
NAME_COLUMNS = ("path", "id", EXIFTOOL_PATH)  # the first that is there names the image
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".jsonl", *WORKBOOK_SUFFIXES)
OTHER_HEADINGS = "for other headings, give --column path=COLUMN --column label=COLUMN"


def is_table(given: object) -> bool:
    """Whether this is a DataFrame, or the path of a table rather than of images."""
    if isinstance(given, str | os.PathLike):
        return os.fsdecode(given).lower().endswith(TABLE_SUFFIXES) and not os.path.isdir(given)
    return hasattr(given, "iloc") and hasattr(given, "columns")


def open_table(given: Table, options: TableOptions, labelled: bool = True) -> TextTable:
    """The table with a column that names the images and, if `labelled`, one that labels them.

    It is a file, a DataFrame, or the folder of an export.
    """
    if not isinstance(given, str) or not os.path.isdir(given):
        return _one_table(given, options, labelled)
    if not (paths := export_tables(given)):
        raise InputError(f"{given} is a folder, and holds no table that is known by its name")
    return joined(given, [_one_table(path, options, labelled) for path in paths])


def is_export_folder(root: str, options: TableOptions) -> bool:
    """Whether the folder has a table of labels. Class folders may have one of captions."""
    try:
        first = [_one_table(path, options, True) for path in export_tables(root)[:1]]
    except NoHeader:
        return False
    return any(GUESSED not in table.used for table in first)


def _one_table(given: Table, options: TableOptions, labelled: bool) -> TextTable:
    def is_manifest(header: Collection[str]) -> bool:
        roles = {*_without_groups([*header]), *(r for r in ROLES if options.column(r, header))}
        return bool({*NAME_COLUMNS} & roles) and (not labelled or _has_labels(roles, options))

    path, label = (options.columns.get(role, role) for role in ("path", "label"))
    expected = f"the columns {path} and {label} (or labels)" if labelled else f"a column {path}"
    expected += f" ({OTHER_HEADINGS})"
    if not isinstance(given, str):
        table = frame_table(given, [options.columns.get(n, n).lower() for n in NAME_COLUMNS])
    elif os.path.basename(given) == "datapackage.json":
        return open_table(os.path.dirname(given) or ".", options, labelled)
    elif given.lower().endswith((".json", ".jsonl")):
        content = read_json(given)
        table = (coco.flattened if isinstance(content, dict) else records_table)(given, content)
    else:
        table = file_table(given, lambda row: is_manifest(row) or is_export(row), expected)
    if REVIEWED in table and options.remembered:  # the page saves a manifest's own columns
        options = replace(options, columns={})
    if len(table) and not ("path" in table and _has_labels(table.columns, TableOptions())):
        table = read_export(table, options)
    table = _with_roles(_without_exiftools_marks(table), options)
    if not is_manifest(table.columns):
        raise NoHeader(f"{table.name}: expected {expected}, found {named(list(table.own), 30)}")
    if not len(table):
        raise InputError(f"{table.name}: no rows")
    return table


def _has_labels(header: Collection[str], options: TableOptions) -> bool:
    """A correction may give a model's fields alone."""
    others = options.fields if options.remembered else ()
    columns = {"label", "remove", *(name.lower() for name in others)}
    return bool(columns & {*header} or keyword_columns(header))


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
    return table.with_columns(cells)


def _with_roles(table: TextTable, options: TableOptions) -> TextTable:
    absent = [heading for heading in options.headings if heading.lower() not in table]
    if absent and not options.remembered:
        raise InputError(
            f"{table.name}: no column {named(absent)} among {named(list(table.own), 30)}"
        )
    if absent and REVIEWED not in table:
        table = table.saying(f"{table.name} lacks {named(absent)}, which the model was fitted with")
    found = {role: name for role in options.columns if (name := options.column(role, table))}
    cells = {role: table.cells(name) for role, name in found.items()}
    if table.export:  # its reader has already looked for the files
        cells.pop("path", None)
    # A column that gets another role loses its own, and a mapped id is not overruled by a path.
    displaced = {*found.values()} & {"label", "labels", "split", "group", "remove"}
    displaced |= {"path"} if "id" in found and "path" not in found else set()
    displaced |= {"label"} if "labels" in found and "label" in table.taken else set()
    table = table.without(*displaced)
    for role in cells:
        table = table.taking(role, found[role], cells[role])
    return table
