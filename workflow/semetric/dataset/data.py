"""DATA, as the commands and their Python forms take it: a folder, a manifest or a DataFrame."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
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

    def vectors(self, feature: str, ids: Sequence[str]) -> np.ndarray:
        found = self.embeddings[feature]
        return found.vectors[rows_for(ids, found.ids, feature)]


def read_data(
    given: Given,
    embeddings: GivenVectors | None = None,
    labelled: bool = True,
    labels: str | None = None,
    known_parents: Collection[tuple[str, str]] = (),
) -> Data:
    """Whatever was left out, or could be read in two ways, is warned of.

    `labels` and `known_parents` are for a folder: see `Source` and `list_items`.
    """
    if isinstance(given, pd.DataFrame):
        require_no_choice(labels)
        name, listing = "the DataFrame", (list_frame if labelled else list_unlabelled)(given)
    elif isinstance(given, str | os.PathLike):
        name = os.fspath(given)
        listing = (
            list_items(Source.at(name, labels), known_parents)
            if labelled
            else list_unlabelled(name)
        )
    else:
        raise InputError(
            f"expected a folder, a manifest or a DataFrame, not {type(given).__name__}"
        )
    imported = {
        feature: _embeddings(feature, value, given) for feature, value in (embeddings or {}).items()
    }
    warn(*listing.notices, *(notice for found in imported.values() for notice in found.notices))
    return Data(name, as_table(listing.items), listing, imported)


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


def _embeddings(feature: str, value: np.ndarray | str | os.PathLike, given: Given) -> Embeddings:
    if isinstance(value, str | os.PathLike):
        return read_embeddings(os.fspath(value))
    if not isinstance(given, pd.DataFrame):
        raise InputError(
            f"{feature}: an array goes with a DataFrame, row for row. With a folder or a manifest, "
            "name a file that has ids"
        )
    return Embeddings(frame_ids(given), checked_vectors(feature, value, len(given)), [])
