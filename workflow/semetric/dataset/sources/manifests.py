"""Datasets as a table with a row per image: a file, or a DataFrame with the same columns."""

import os
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

from semetric.dataset.items import SPLITS, Item, Listing, image_id, notice, on_disk
from semetric.dataset.keywords import Lineage, leaves, read_keywords
from semetric.dataset.sources.label_kinds import with_classes_or_keywords
from semetric.dataset.sources.rank_columns import listed_ancestors, read_ancestors
from semetric.dataset.sources.tables import (
    HIERARCHY,
    Table,
    keyword_columns,
    name_column,
    open_table,
)
from semetric.dataset.sources.text_table import ANCESTORS, REVIEWED, TextTable
from semetric.dataset.sources.unused_columns import unused_notices
from semetric.dataset.spreadsheets import same_text
from semetric.dataset.table_options import TableOptions
from semetric.errors import InputError, listed, named

__all__ = ["REVIEWED", "read_manifest"]

REMOVE = dict.fromkeys(["true", "yes", "1", "1.0", "x"], True)
REMOVE |= dict.fromkeys(["", "false", "no", "0", "0.0"], False)


def read_manifest(given: Table, options: TableOptions, labelled: bool = True) -> Listing:
    """Unless the table must be `labelled`, it keeps every image and says nothing of its labels."""
    table = open_table(given, options, labelled)
    label_column = table.taken_column("label").lower()
    if labelled:
        table = replace(table, notices=(*table.reading(options.columns), *table.notices))
        table = with_classes_or_keywords(table, options.learns)
    elif table.export or any(isinstance(cell, tuple) for cell in table.cells("label")):
        table = table.without("label")
    ranks = tuple(rank for rank in options.ranks if rank.lower() != label_column)
    fields = tuple(name for name in options.fields if name.lower() in table)
    spellings: dict[str, str] = {}
    labels = [spellings.setdefault(same_text(text), text) for text in table.texts("label")]
    tags, parents, notices = _keywords(table, spellings)
    items, imageless, doubts = _items(table, labels, tags, fields)
    notices = [*table.notices, *notices, *doubts]
    ancestors: dict[str, Lineage] = {}
    if ranks and not (any(labels) or options.remembered):
        raise InputError(f"{table.name}: ranks stand above classes, and no row has one in label")
    if ranks and all(rank.lower() in table for rank in ranks):
        ranks, ancestors, doubts = read_ancestors(table, ranks, labels, options.remembered)
        notices += doubts
    elif ANCESTORS in table and not ranks:
        ancestors = listed_ancestors(table.cells(ANCESTORS), labels)
    return Listing(
        items,
        notices + (unused_notices(table, options) if labelled else []),
        imageless,
        parents,
        bool(keyword_columns(table.columns)),
        replace(options, ranks=ranks, fields=fields),
        ancestors,
        name_column(table) == "id",
    )


def _items(
    table: TextTable, labels: list[str], tags: list[tuple[str, ...]], fields: tuple[str, ...]
) -> tuple[list[Item], list[str], list[str]]:
    """An item per image, the classes that are named without an image, and notices."""
    splits, removals = table.texts("split"), table.texts("remove")
    groups = _filled(table, "group")
    values = [_filled(table, name.lower()) for name in fields]
    problems, pathless = [], []
    promised: set[str] = set()
    rows_of: dict[str, dict[int, Item]] = defaultdict(dict)
    for row, name in enumerate(table.texts(name_column(table))):
        place, label = table.place(row), labels[row]
        split, remove = SPLITS.get(splits[row].lower(), ""), REMOVE.get(removals[row].lower())
        if remove is None:
            problems.append(f"{place}: remove {removals[row]!r} is not yes, no or empty")
        if not name:
            if remove or not (label or tags[row]):
                problems.append(f"{place}: no path")
            pathless.append(f"{place}: {label or '|'.join(tags[row])}")
            promised.update([label] if "label" in table else tags[row])
            continue
        if "split" in table and not split and (splits[row] or not remove):
            problems.append(f"{place}: split {splits[row]!r} is not train, validation or test")
        path = on_disk(os.path.join(table.folder, name.replace("\\", "/")))
        own = tuple(column[row] for column in values)
        item = Item(image_id(name), path, label, tags[row], split, groups[row], bool(remove), own)
        rows_of[item.id][row] = item
    repeated = {name: rows for name, rows in rows_of.items() if len(rows) > 1}
    problems += filter(None, (_dispute(table, rows) for rows in repeated.values()))
    if problems:
        raise InputError(listed(f"{table.name}:", problems, 20))
    items = [_as_one(list(rows.values())) for rows in rows_of.values()]
    shown = {name for item in items for name in ([item.label] if item.label else item.tags)}
    notices = notice(pathless, "row", "with a label but no image")
    if not table.export:
        notices += notice(list(repeated), "image", "in several rows, which are read as one")
    for n, field in enumerate(fields):
        torn = [
            i
            for i, rows in repeated.items()
            if len({r.fields[n] for r in rows.values()} - {""}) > 1
        ]
        notices += notice(torn, "image", f"with several values of {field!r}, and so with none")
    return items, sorted(promised - shown - {""}), notices


def _filled(table: TextTable, column: str) -> list[str]:
    return list(map(same_text, table.texts(column)))


def _dispute(table: TextTable, rows: dict[int, Item]) -> str:
    """What keeps the rows of one image from being read as one, if anything does."""
    for column in ("label", "split", "group", "remove"):
        if len(said := {str(getattr(item, column)) for item in rows.values()} - {""}) > 1:
            numbers, item = [table.numbers[row] for row in rows][:10], next(iter(rows.values()))
            advice = f". --column labels={table.taken_column('label')} reads them as keywords"
            return (
                f"{table.unit}s {', '.join(numbers)}: {item.id!r} is repeated, with the {column} "
                f"{named(sorted(said), 4)}{advice * (column == 'label')}"
            )
    return ""


def _as_one(rows: list[Item]) -> Item:
    """An image with a row for each annotation has all their keywords."""
    if len(rows) == 1:
        return rows[0]
    values = [{*column} - {""} for column in zip(*(row.fields for row in rows), strict=True)]
    return replace(
        rows[0],
        label=max(row.label for row in rows),
        tags=tuple(sorted({word for row in rows for word in row.tags})),
        group=max(row.group for row in rows),
        fields=tuple(min(found) if len(found) == 1 else "" for found in values),
    )


def _keywords(
    table: TextTable, spellings: dict[str, str]
) -> tuple[list[tuple[str, ...]], list[tuple[str, str]], list[str]]:
    """Each row's keywords, the (child, parent) pairs, and notices."""

    def spelt(word: str) -> str:
        return spellings.setdefault(same_text(word), word)

    read = {
        name: read_keywords(table.columns[name], table.taken_column(name), name == HIERARCHY)
        for name in keyword_columns(table.columns)
    }
    tags, parents = [], defaultdict(set)
    for row in range(len(table)):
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
