"""DATA, as the commands and their Python forms take it: a folder, a manifest or a DataFrame."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from semetric.dataset.embeddings.arrays import checked_vectors
from semetric.dataset.embeddings.files import Embeddings, read_embeddings, rows_for
from semetric.dataset.sources.listing import (
    Listing,
    Source,
    frame_ids,
    list_frame,
    list_items,
    list_unlabelled,
    require_no_choice,
)
from semetric.dataset.table import as_table, inspected
from semetric.dataset.table_options import TableOptions
from semetric.dataset.taxonomy_files.source import TaxonomySource, listed_taxonomy_source
from semetric.errors import InputError, counted, listed, warn

SKIP_ADVICE = "leave them out with --skip-unreadable (skip_unreadable=True)"

Given: TypeAlias = str | os.PathLike | pd.DataFrame
GivenVectors = Mapping[str, np.ndarray | str | os.PathLike]


@dataclass(frozen=True)
class Data:
    name: str  # for messages
    table: pd.DataFrame
    listing: Listing
    embeddings: dict[str, Embeddings]

    @property
    def options(self) -> TableOptions:
        """How the table was read: the columns and ranks to remember, and the fields that it has."""
        return self.listing.options

    @property
    def taxonomy_source(self) -> TaxonomySource | None:
        """The taxonomy that came with the labels, from rank columns or an export's hierarchy."""
        return listed_taxonomy_source(self.listing, self.name)

    def vectors(self, feature: str, ids: Sequence[str]) -> np.ndarray:
        found = self.embeddings[feature]
        return found.vectors[rows_for(ids, found.ids, feature)]


def read_data(
    given: Given,
    embeddings: GivenVectors | None = None,
    labelled: bool = True,
    labels: str | None = None,
    known_parents: Collection[tuple[str, str]] = (),
    *,
    columns: Mapping[str, str] | Iterable[str] | None = None,
    ranks: str | Iterable[str] | None = None,
    fields: str | Iterable[str] | None = None,
    remembered: bool = False,
) -> Data:
    """Whatever was left out, or could be read in two ways, is warned of.

    `labels` and `known_parents` are for a folder: see `Source` and `list_items`. `columns`, `ranks`
    and `fields` are for a table: see `TableOptions.of`. If all these are `remembered` by a model,
    the data may be of either kind, and a table may lack some of the columns.
    """
    learns = {"folders": "label", "keywords": "labels"}.get(labels or "", "")
    options = replace(TableOptions.of(columns, ranks, fields), remembered=remembered, learns=learns)
    if isinstance(given, pd.DataFrame):
        require_no_choice(None if remembered else labels)
        name, listing = (
            "the DataFrame",
            (list_frame if labelled else list_unlabelled)(given, options),
        )
    elif isinstance(given, str | os.PathLike):
        name = os.fspath(given)
        listing = (
            list_items(Source.at(name, labels, options), known_parents)
            if labelled
            else list_unlabelled(name, options)
        )
    else:
        raise InputError(
            f"expected a folder, a manifest or a DataFrame, not {type(given).__name__}"
        )
    imported = {
        feature: _embeddings(feature, value, given, options)
        for feature, value in (embeddings or {}).items()
    }
    warn(*listing.notices, *(notice for found in imported.values() for notice in found.notices))
    return Data(name, as_table(listing.items, listing.options.fields), listing, imported)


def readable(table: pd.DataFrame, skip: bool, advice: str) -> pd.DataFrame:
    """The rows whose image can be read. The others are an error, unless `skip`."""
    table = table if "problem" in table else inspected(table)
    report_unreadable(list(filter(None, table["problem"])), skip, advice)
    return table[table["problem"] == ""]


def report_unreadable(problems: list[str], skip: bool, advice: str) -> None:
    if problems:
        message = listed(f"{counted(len(problems), 'unreadable image')}:", sorted(problems), 30)
        if not skip:
            raise InputError(f"{message}\nMend them, or {advice}")
        warn(f"skipped {message}")


def _embeddings(
    feature: str, value: np.ndarray | str | os.PathLike, given: Given, options: TableOptions
) -> Embeddings:
    if isinstance(value, str | os.PathLike):
        return read_embeddings(os.fspath(value))
    if not isinstance(given, pd.DataFrame):
        raise InputError(
            f"{feature}: an array goes with a DataFrame, row for row. With a folder or a manifest, "
            "name a file that has ids"
        )
    return Embeddings(frame_ids(given, options), checked_vectors(feature, value, len(given)), [])
