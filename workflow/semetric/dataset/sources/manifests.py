"""Datasets as a table with a row per image: a file, or a DataFrame with the same columns."""

import os
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

from semetric.dataset.items import SPLITS, Item, Listing, image_id, notice, on_disk
from semetric.dataset.keywords import leaves, read_keywords
from semetric.dataset.sources.rank_columns import read_ancestors
from semetric.dataset.sources.tables import (
    HIERARCHY,
    Table,
    keyword_columns,
    name_column,
    open_table,
)
from semetric.dataset.sources.text_table import REVIEWED, TextTable
from semetric.dataset.spreadsheets import same_text
from semetric.dataset.table_options import TableOptions
from semetric.errors import InputError, listed

__all__ = ["REVIEWED", "read_manifest"]

REMOVE = dict.fromkeys(["true", "yes", "1", "1.0", "x"], True)
REMOVE |= dict.fromkeys(["", "false", "no", "0", "0.0"], False)


def read_manifest(given: Table, options: TableOptions, labelled: bool = True) -> Listing:
    table = open_table(given, options, labelled)
    label_heading = options.columns.get("label", "label").lower()
    ranks = tuple(rank for rank in options.ranks if rank.lower() != label_heading)
    fields = tuple(name for name in options.fields if name.lower() in table)
    spellings: dict[str, str] = {}
    labels = [spellings.setdefault(same_text(text), text) for text in table.texts("label")]
    all_tags, parents, notices = _keywords(table, spellings)
    splits, groups, removals = map(table.texts, ("split", "group", "remove"))
    values = [list(map(same_text, table.texts(name.lower()))) for name in fields]
    items, problems, pathless = [], [], []
    promised: set[str] = set()
    numbers_of = defaultdict(list)
    for row, name in enumerate(table.texts(name_column(table))):
        place, label, tags = table.place(row), labels[row], all_tags[row]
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
        own = tuple(column[row] for column in values)
        items.append(
            Item(
                image_id(name), path, label, tags, split, same_text(groups[row]), bool(remove), own
            )
        )
    for identity, numbers in numbers_of.items():
        if len(numbers) > 1:
            problems.append(f"{table.unit}s {', '.join(numbers[:10])}: {identity!r} is repeated")
    if problems:
        raise InputError(listed(f"{table.name}:", problems, 20))
    shown = {name for item in items for name in ([item.label] if item.label else item.tags)}
    notices += notice(pathless, "row", "with a label but no image")
    ancestors = {}
    if ranks and all(rank.lower() in table for rank in ranks):
        ranks, ancestors, doubts = read_ancestors(table, ranks, labels, options.remembered)
        notices += doubts
    return Listing(
        items,
        [*table.notices, *notices],
        sorted(promised - shown - {""}),
        parents,
        bool(keyword_columns(table.columns)),
        replace(options, ranks=ranks, fields=fields),
        ancestors,
        name_column(table) == "id",
    )


def _keywords(
    table: TextTable, spellings: dict[str, str]
) -> tuple[list[tuple[str, ...]], list[tuple[str, str]], list[str]]:
    """Each row's keywords, the (child, parent) pairs, and notices."""

    def spelt(word: str) -> str:
        return spellings.setdefault(same_text(word), word)

    read = {
        name: read_keywords(table.columns[name], name, name == HIERARCHY)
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
