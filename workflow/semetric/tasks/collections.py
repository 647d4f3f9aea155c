"""Any DATA as a batch to answer, count, search or review. Its labels do not matter."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias

from semetric.dataset.embeddings.arrays import checked_vectors
from semetric.dataset.embeddings.files import Embeddings, read_embeddings, rows_for
from semetric.dataset.items import image_id
from semetric.dataset.sources.image_lists import ImageList, list_images
from semetric.dataset.sources.listing import frame_ids
from semetric.dataset.sources.table_options import TableOptions
from semetric.dataset.sources.tables import TABLE_SUFFIXES, is_table
from semetric.describing.describing import Batch, Images, Vectors
from semetric.errors import InputError, warn
from semetric.model.parts import Parts

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["TABLE_SUFFIXES"]

Collection: TypeAlias = "Images | pd.DataFrame | Vectors"
Roles: TypeAlias = Mapping[str, str] | Sequence[str] | None  # as `--column` gives them


def listed_images(model: Parts, given: Any, columns: Roles = None) -> ImageList | None:
    """The images of DATA that is a table, or has one among its parts. Otherwise None."""
    if not any(map(is_table, given if isinstance(given, list | tuple) else [given])):
        return None
    options = _options(model, columns)
    listed = list_images(given, options.columns, options.remembered)
    warn(*listed.notices)
    return listed


def read_collection(
    model: Parts,
    collection: "Collection | Batch",
    embeddings: Vectors | None,
    unreadable: list[str] | None = None,
    columns: Roles = None,
) -> tuple[Batch, list[str]]:
    """Describe images, folders, tables, or imported vectors by feature name.

    The batch names a table's images by their ids, and the list has their paths. An unreadable image
    is an error, unless there is a list to note it in.
    """
    if isinstance(collection, Mapping):
        collection, embeddings = (), collection
    if listed := listed_images(model, collection, columns):
        row_ids = _row_ids(model, collection, columns) or listed.ids
        return _described(model, listed, row_ids, embeddings or {}, unreadable)
    batch = model.describers.read(model.descriptors, collection, embeddings, unreadable)
    return batch, batch.names


def read_rows(
    model: Parts, images: "Collection | Batch", embeddings: Vectors | None, columns: Roles = None
) -> Batch:
    """As `read_collection`, but row for row with a DataFrame, even where an image repeats."""
    batch = read_collection(model, images, embeddings, None, columns)[0]
    if not (row_ids := _row_ids(model, images, columns)):
        return batch
    if "" in row_ids:
        raise InputError(f"the DataFrame's row {row_ids.index('')} (from 0) names no image")
    return batch[rows_for(row_ids, batch.names, "the DataFrame").tolist()]


def stream_collection(
    model: Parts,
    given: Sequence[str],
    listed: ImageList | None,
    files: Mapping[str, str],
    unreadable: list[str],
) -> Iterator[Batch]:
    """A command's DATA, a few images at a time, under the names that `answered_names` gives."""
    if listed and files:  # a table's vectors go by its ids, and its pictures by their paths
        batch, paths = _described(model, listed, listed.ids, files, unreadable)
        yield replace(batch, names=paths) if _opens_images(model, files) else batch
    else:
        paths = listed.paths if listed else list(given)
        yield from model.describers.stream(model.descriptors, paths, files, unreadable)


def answered_names(model: Parts, listed: ImageList, files: Mapping[str, str]) -> list[str]:
    """Paths that can be opened from here or, where imported vectors are all, their ids."""
    return listed.paths if _opens_images(model, files) else listed.ids


def _opens_images(model: Parts, embeddings: Vectors) -> bool:
    return any(descriptor.name not in embeddings for descriptor in model.descriptors)


def _options(model: Parts, columns: Roles) -> TableOptions:
    given = TableOptions.of(columns).columns
    return TableOptions(given or model.history.columns, remembered=not given)


def _row_ids(model: Parts, given: Any, columns: Roles) -> list[str]:
    """Those of a DataFrame's rows. Nothing else has any."""
    is_frame = is_table(given) and not isinstance(given, str | os.PathLike)
    return frame_ids(given, _options(model, columns)) if is_frame else []


def _described(
    model: Parts,
    listed: ImageList,
    row_ids: list[str],
    embeddings: Vectors,
    unreadable: list[str] | None,
) -> tuple[Batch, list[str]]:
    """An array among the `embeddings` has a row for each of `row_ids`."""
    id_of, imported = dict(zip(listed.paths, listed.ids, strict=True)), {}
    for feature, value in embeddings.items():
        if isinstance(value, str | os.PathLike):
            found = read_embeddings(os.fspath(value))
        else:
            found = Embeddings(row_ids, checked_vectors(feature, value, len(row_ids)), [])
        rows = rows_for(list(map(image_id, id_of.values())), found.ids, feature)
        imported[feature] = Embeddings([*map(image_id, id_of)], found.vectors[rows], found.notices)
    batch = model.describers.read(model.descriptors, list(id_of), imported, unreadable)
    return replace(batch, names=[id_of[path] for path in batch.names]), batch.names
