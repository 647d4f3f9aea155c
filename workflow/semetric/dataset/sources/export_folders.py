"""Folders that another program exported, whose labels stand in tables among the images."""

from dataclasses import replace
from pathlib import Path

from semetric.dataset.items import notice
from semetric.dataset.sources.exports.files import URL
from semetric.dataset.sources.folders import split_of
from semetric.dataset.sources.text_table import TextTable

# Each lies in the folder itself, or in each of its splits or samples. Its start shows the word.
KNOWN_TABLES = {
    "_classes.csv": b"filename",
    "metadata.csv": b"file_name",
    "metadata.jsonl": b"file_name",
    "ecotaxa_*.tsv": b"img_file_name",
    "media.csv": b"mediaid",
}
OTHER_SIGNS = (b"annotation_id", b"image_name", b"file_name", b"category_id")
BYTES_LOOKED_AT = 16384


def export_tables(root: str) -> list[str]:
    for folders in ("", "[!._]*/"):
        for name, sign in KNOWN_TABLES.items():
            if paths := [path for path in Path(root).glob(folders + name) if sign in _start(path)]:
                return sorted(map(str, paths))
    return []


def unread_exports(root: str) -> list[str]:
    """A notice of files beside the class folders that may hold other labels."""
    names = [
        path.name
        for path in sorted(Path(root).glob("[!.]*"))
        if path.suffix.lower() in (".csv", ".tsv", ".json", ".jsonl")
        and any(sign in _start(path) for sign in OTHER_SIGNS)
    ]
    return notice(names, "table", "not read (to use its labels, name it in place of the folder)")


def _start(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(BYTES_LOOKED_AT).lower()
    except OSError:
        return b""


def joined(root: str, tables: list[TextTable]) -> TextTable:
    """One table with paths from the root. Subfolders such as train and test give the split."""
    places = [Path(table.name).relative_to(root) for table in tables]
    splits = [split_of(str(place.parent)) for place in places]
    has_splits = all(splits) and {*splits} != {"train"}
    parts = []
    for table, place, split in zip(tables, places, splits, strict=True):
        if "path" in table:
            names = table.texts("path")
            paths = [n if not n or URL.match(n) else str(place.parent / n) for n in names]
            table = table.with_columns({"path": paths})
        if has_splits and "split" not in table:
            table = table.with_columns({"split": [split] * len(table)})
        parts.append(replace(table, numbers=[f"{number} of {place}" for number in table.numbers]))
    names = list(dict.fromkeys(name for part in parts for name in part.columns))
    return replace(
        parts[0],
        name=root,
        folder=root,
        columns={name: [cell for part in parts for cell in part.cells(name)] for name in names},
        numbers=[number for part in parts for number in part.numbers],
        own={},
        other_headings=[heading for part in parts for heading in (*part.own, *part.other_headings)],
        used=frozenset().union(*(part.used for part in parts)),
        taken={role: how for part in parts for role, how in part.taken.items()}
        | ({"split": ("", "the subfolders")} if has_splits else {}),
        doubts=tuple(doubt for part in parts for doubt in part.doubts),
        notices=tuple(dict.fromkeys(notice for part in parts for notice in part.notices)),
    )
