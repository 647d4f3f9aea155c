"""Data for a model that exists: read as its training data were, and under today's names."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace

import pandas as pd

from semetric.dataset.data import Data, Given, GivenVectors, read_data
from semetric.dataset.items import Item
from semetric.dataset.sources.tables import is_table, open_table
from semetric.dataset.spreadsheets import same_text
from semetric.dataset.table import as_table, field_column
from semetric.dataset.table_options import TableOptions
from semetric.errors import InputError, named, warn
from semetric.model.history import CONCEPTS, History
from semetric.model.parts import Parts


def data_for(
    model: Parts,
    given: Given,
    embeddings: GivenVectors | None,
    columns: Mapping[str, str] | Iterable[str] | None = None,
) -> Data:
    """With the model's columns, ranks and fields. Names that it has renamed are mapped."""
    return with_current_names(read_for(model, given, embeddings, columns), model.history, model)


def read_for(
    model: Parts,
    given: Given,
    embeddings: GivenVectors | None,
    columns: Mapping[str, str] | Iterable[str] | None = None,
) -> Data:
    """A folder has the labels that the model can use: class folders, or the photos' keywords."""
    history, tagger, typed = model.history, model.tagger, TableOptions.of(columns).columns
    if typed:
        if not is_table(given):
            raise InputError(f"{given} is no table, and --column is for a table")
        table = given if isinstance(given, pd.DataFrame) else os.fspath(given)
        open_table(table, TableOptions(typed))  # it may lack remembered columns, but not these
    return read_data(
        given,
        embeddings,
        labels="folders" if not tagger else None if model.classifier else "keywords",
        known_parents=tagger.problem.tree.parents if tagger else (),
        columns=history.columns | typed,
        ranks=history.ranks,
        fields=list(model.fields),
        remembered=True,
    )


def with_current_names(data: Data, history: History, model: Parts) -> Data:
    """With accents encoded as the model has them. A notice names the old names that were mapped."""
    listing, mapped, spellings = data.listing, set(), _spellings(model, history)
    names = (
        name for column in data.table if column in spellings for name in set(data.table[column])
    )
    if not history.renames and all(map(str.isascii, names)):
        return data
    field_columns = list(map(field_column, listing.options.fields))

    def now(name: str, column: str) -> str:
        current = spellings.get(column, {}).get(same_text(name), name)
        if same_text(current) != same_text(name):
            mapped.add(f"{name} → {current}")
        return current

    def renamed(item: Item) -> Item:
        return replace(
            item,
            label=now(item.label, "label"),
            tags=tuple(sorted({now(word, "tags") for word in item.tags})),
            fields=tuple(map(now, item.fields, field_columns)),
        )

    known, ancestors = set(map(history.current, model.classes)), {}
    for label, above in listing.ancestors.items():
        current = now(label, "label"), tuple(now(concept, CONCEPTS) for concept in above)
        # A row from before a renaming says nothing of where a known class stands now.
        if (same_text(current[0]), current[1]) == (same_text(label), above):
            ancestors[current[0]] = above
        elif current[0] not in known:
            ancestors.setdefault(*current)
    parents = {(now(child, "tags"), now(over, "tags")) for child, over in listing.keyword_parents}
    listing = replace(
        listing,
        items=list(map(renamed, listing.items)),
        imageless=sorted({now(label, "label") for label in listing.imageless}),
        keyword_parents=sorted(pair for pair in parents if pair[0] != pair[1]),
        ancestors=ancestors,
    )
    if mapped:
        warn(f"{data.name} has names that the model has renamed. Read as {named(sorted(mapped))}")
    return replace(data, table=as_table(listing.items, listing.options.fields), listing=listing)


def _spellings(model: Parts, history: History) -> dict[str, dict[str, str]]:
    """By table column: today's name for each that the model has or had, however it is encoded."""
    parts = {"label": model.classifier, "tags": model.tagger}
    parts |= {field_column(name): field for name, field in model.fields.items()}
    names = {column: {name: name for name in part.labels} for column, part in parts.items() if part}
    for column, renames in history.renames.items():
        names[column] = names.get(column, {}) | {new: new for new in renames.values()} | renames
    return {c: {same_text(old): new for old, new in own.items()} for c, own in names.items()}
