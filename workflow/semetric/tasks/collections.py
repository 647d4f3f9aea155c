"""Images to search or to review, whose labels do not matter."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import TypeAlias

import pandas as pd

from semetric.dataset.data import read_data
from semetric.dataset.embeddings.files import Embeddings
from semetric.dataset.sources.listing import image_id
from semetric.describing.describing import Batch, Images, Vectors
from semetric.model.parts import Parts

Collection: TypeAlias = Images | pd.DataFrame | Vectors

TABLE_SUFFIXES = (".csv", ".tsv", ".txt")


def read_collection(
    model: Parts, collection: Collection, embeddings: Vectors | None, unreadable: list[str]
) -> tuple[Batch, list[str]]:
    """Described, under their ids or paths, and with their paths.

    They are images or folders, a manifest, a DataFrame, or imported vectors by feature name.
    """
    read = model.describers.read
    if isinstance(collection, Mapping):
        batch = read(model.descriptors, (), collection)
        return batch, batch.names
    is_manifest = isinstance(collection, str | os.PathLike) and os.fspath(
        collection
    ).lower().endswith(TABLE_SUFFIXES)
    if not (is_manifest or isinstance(collection, pd.DataFrame)):
        batch = read(model.descriptors, collection, embeddings, unreadable)
        return batch, batch.names
    data = read_data(collection, embeddings, labelled=False)
    id_of = dict(zip(data.table["path"], data.table["id"], strict=True))
    ids, paths = list(id_of.values()), list(map(image_id, id_of))
    imported = {name: Embeddings(paths, data.vectors(name, ids), []) for name in data.embeddings}
    batch = read(model.descriptors, list(id_of), imported, unreadable)
    return replace(batch, names=[id_of[path] for path in batch.names]), batch.names
