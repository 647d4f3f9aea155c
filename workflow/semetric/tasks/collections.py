"""Any DATA as a batch to answer, count, search or review. Its labels do not matter."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias

from semetric.dataset.embeddings.arrays import checked_vectors
from semetric.dataset.embeddings.files import Embeddings, read_embeddings, rows_for
from semetric.dataset.items import image_id
from semetric.dataset.sources.image_lists import ImageList, ListedImage, list_images
from semetric.dataset.sources.listing import frame_ids
from semetric.dataset.sources.tables import is_table
from semetric.dataset.table_options import TableOptions
from semetric.describing.describing import Batch, Describers, Images, Vectors
from semetric.descriptors.describer import Descriptor
from semetric.errors import InputError, warn
from semetric.model.parts import Parts

if TYPE_CHECKING:
    import pandas as pd

Collection: TypeAlias = "Images | pd.DataFrame | Vectors"
Roles: TypeAlias = Mapping[str, str] | Sequence[str] | None  # as `--column` gives them


def listed_images(model: Parts, given: Any, columns: Roles = None) -> ImageList | None:
    """The images of DATA that is a table, or has one among its parts. Otherwise None."""
    parts = given if isinstance(given, list | tuple) else [given]
    if not any(map(is_table, parts)):
        return None
    options, images, notices = _options(model, columns), [], []
    is_beside_images = not all(map(is_table, parts))
    for part in parts:
        try:
            found = list_images(part, options.columns, options.remembered)
        except InputError as error:
            if not (is_beside_images and isinstance(part, str)):
                raise
            # `photos/*` may take in some notes, which must not cost the images their answers.
            found = ImageList([ListedImage(part, part)], [str(error)])
        images += found.images
        notices += found.notices
    warn(*notices)
    return ImageList(images, notices)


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
        embeddings = collection
        collection = []
    if listed := listed_images(model, collection, columns):
        row_ids = _row_ids(model, collection, columns)
        given = listed.images, embeddings or {}, unreadable, row_ids
        images, batch = describe_listed(model.describers, model.descriptors, *given)
        return batch, [image.path for image in images]
    batch = model.describers.read(model.descriptors, collection, embeddings, unreadable)
    return batch, batch.names


def read_rows(
    model: Parts, images: "Collection | Batch", embeddings: Vectors | None, columns: Roles = None
) -> tuple[Batch, list[str]]:
    """As `read_collection`, but row for row with a DataFrame, even where an image repeats."""
    batch, paths = read_collection(model, images, embeddings, None, columns)
    if not (row_ids := _row_ids(model, images, columns)):
        return batch, paths
    if "" in row_ids:
        raise InputError(f"the DataFrame's row {row_ids.index('')} (from 0) names no image")
    rows = rows_for(row_ids, batch.names, "the DataFrame").tolist()
    return batch[rows], [paths[row] for row in rows]


def stream_collection(
    model: Parts,
    given: Sequence[str],
    listed: ImageList | None,
    files: Mapping[str, str],
    unreadable: list[str],
) -> Iterator[Batch]:
    """A command's DATA, a few images at a time, under the names that `answered_names` gives."""
    if listed and files:  # a table's vectors go by its ids, and its pictures by their paths
        table = listed.images, files, unreadable
        images, batch = describe_listed(model.describers, model.descriptors, *table)
        paths = [image.path for image in images]
        yield replace(batch, names=paths) if _opens_images(model, files) else batch
    else:
        paths = listed.paths if listed else list(given)
        yield from model.describers.stream(model.descriptors, paths, files, unreadable)


def answered_names(model: Parts, listed: ImageList, files: Mapping[str, str]) -> list[str]:
    """Paths that can be opened from here or, where imported vectors are all, their ids."""
    return listed.paths if _opens_images(model, files) else listed.ids


def describe_listed(
    describers: Describers,
    descriptors: Sequence[Descriptor],
    images: Sequence[ListedImage],
    embeddings: Vectors,
    unreadable: list[str] | None,
    row_ids: Sequence[str] = (),
) -> tuple[list[ListedImage], Batch]:
    """The images that can be read, each once, and their batch, which names them by their ids.

    An array among the `embeddings` has a row for each of `row_ids`, or else for each image.
    """
    at, imported = {image.path: image for image in images}, {}
    row_ids = list(row_ids) or [image_id(image.id) for image in images]
    for feature, value in embeddings.items():
        if isinstance(value, str | os.PathLike):
            found = read_embeddings(os.fspath(value))
        else:
            found = Embeddings(row_ids, checked_vectors(feature, value, len(row_ids)), [])
        rows = rows_for([image_id(image.id) for image in at.values()], found.ids, feature)
        imported[feature] = Embeddings(list(map(image_id, at)), found.vectors[rows], found.notices)
    batch = describers.read(descriptors, list(at), imported, unreadable)
    readable = [at[path] for path in batch.names]
    return readable, replace(batch, names=[image.id for image in readable])


def _opens_images(model: Parts, embeddings: Vectors) -> bool:
    return any(descriptor.name not in embeddings for descriptor in model.descriptors)


def _options(model: Parts, columns: Roles) -> TableOptions:
    return TableOptions(model.history.columns | TableOptions.of(columns).columns, remembered=True)


def _row_ids(model: Parts, given: Any, columns: Roles) -> list[str]:
    """Those of a DataFrame's rows. Nothing else has any."""
    is_frame = is_table(given) and not isinstance(given, str | os.PathLike)
    return frame_ids(given, _options(model, columns)) if is_frame else []
