"""Data for a model that exists: read as its training data were, and under today's names."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace

import pandas as pd

from semetric.dataset.data import Data, Given, GivenVectors, read_data
from semetric.dataset.items import Item
from semetric.dataset.sources.tables import is_table, open_table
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
    """A notice names what was mapped."""
    if not history.renames:
        return data
    listing, mapped = data.listing, set()
    field_columns = list(map(field_column, listing.options.fields))

    def now(name: str, column: str) -> str:
        if (current := history.current(name, column)) != name:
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
        if current == (label, above):
            ancestors[label] = above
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
