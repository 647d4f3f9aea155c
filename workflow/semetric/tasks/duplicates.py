"""The table of identical and near-identical pictures in DATA, or in a model's training set."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

import h5py
import numpy as np
import pandas as pd

from semetric.dataset.data import Data, Given, GivenVectors, read_data
from semetric.dataset.sources.listing import Source, find_images, image_id, list_items
from semetric.dataset.sources.tables import is_table
from semetric.dataset.table import table_of
from semetric.describing.describing import Describers
from semetric.descriptors.describer import Descriptor
from semetric.errors import InputError, warn
from semetric.learners.look import Look
from semetric.model.formats.file import read_model
from semetric.model.parts import Parts
from semetric.tasks.copies import duplicate_sets
from semetric.tasks.default_features import default_descriptors
from semetric.tasks.features import describe_readable


def duplicates(
    data: Given | Iterable[str | os.PathLike] | Parts,
    *,
    embeddings: GivenVectors | None = None,
    columns: Mapping[str, str] | Iterable[str] | None = None,
    networks: Mapping[str, str] | None = None,
    skip_unreadable: bool = False,
) -> pd.DataFrame:
    """List the pictures that are copies of each other: resized, recompressed, cropped, brightened.

    The table has a row for each image that has a copy, with the columns `set`, `path`, `label` and
    `distance`. The distance is to the first image of the set: 0 for an identical picture, and about
    1.4 for unrelated ones.

    Parameters
    ----------
    data : a folder, image files, a manifest or a DataFrame, with or without labels. For a model or
        a model's file, its training images are searched.
    embeddings : imported vectors by feature name, to search in place of DINOv2's.
    columns : a table's own names for the manifest's columns, as in `fit`.
    networks : a folder with a local copy of DINOv2, under the name "dinov2".
    skip_unreadable : leave out images that cannot be read, with a warning.

    Examples
    --------
    >>> duplicates("photos").groupby("set")["path"].agg(list)  # doctest: +SKIP
    """
    if isinstance(data, str | os.PathLike) and h5py.is_hdf5(data):
        data = read_model(os.fspath(data))
    if isinstance(data, Parts):
        if embeddings or columns or networks:
            raise InputError("a model has its own vectors: give no embeddings, columns or network")
        training = max((part.training for part in data.parts), key=len)
        training.require_complete("search for duplicates")
        table, looks = table_of(training.items), _looks(training.descriptors, training.vectors)
    else:
        source, describers = _listed(data, embeddings, columns), Describers()
        descriptors = (
            [Descriptor(name, imported=True) for name in source.embeddings]
            or default_descriptors(describers, "quick", networks=networks)[:1]
            or [Descriptor.named("gist")]
        )
        table, batch = describe_readable(
            describers, descriptors, source, source.table, skip_unreadable
        )
        looks = _looks(descriptors, batch.of(descriptors))
    sets = duplicate_sets(looks, table["path"].tolist(), table["digest"].tolist())
    return _table(table, sets, looks)


def _looks(descriptors: Sequence[Descriptor], vectors: Sequence[np.ndarray]) -> np.ndarray:
    """By a network or GIST alone where there is one, since brightening changes the colours."""
    if not len(vectors[0]):
        return np.empty((0, 1))
    parts = [(d, v) for d, v in zip(descriptors, vectors, strict=True) if d.seen is None]
    used = [v for d, v in parts if d.model or d.name == "gist"][:1] or [v for _, v in parts]
    return Look.of(used)(used)


def _listed(
    given: Given | Iterable[str | os.PathLike],
    embeddings: GivenVectors | None,
    columns: Mapping[str, str] | Iterable[str] | None,
) -> Data:
    """Every image counts, whether it has a label or not."""
    parts = [given] if isinstance(given, str | os.PathLike | pd.DataFrame) else list(given)
    if len(parts) == 1 and is_table(parts[0]):
        return read_data(parts[0], embeddings, labelled=False, columns=columns)
    if columns or any(map(is_table, parts)):
        raise InputError("give one table, or images and folders. --column is for a table")
    places, labels = [os.fsdecode(part) for part in parts], {}
    paths, notices = find_images(places)
    warn(*notices)
    if not paths:
        raise InputError(f"no images in {', '.join(places)}")
    for folder in filter(os.path.isdir, places):
        with suppress(InputError):  # it has neither class folders nor keywords
            for item in list_items(Source.at(folder)).items:
                labels[os.path.abspath(item.path)] = item.label or "|".join(item.tags)
    paths = list({os.path.abspath(path): path for path in paths}.values())
    data = read_data(pd.DataFrame({"path": paths}), embeddings, labelled=False)
    data.table["label"] = [labels.get(os.path.abspath(path), "") for path in data.table["path"]]
    if len(places) == 1 and os.path.isdir(places[0]):  # `fit` names its images from the folder
        known = {name for found in data.embeddings.values() for name in found.ids}
        data.table["id"] = [
            name if name in known else image_id(os.path.relpath(path, places[0]))
            for name, path in zip(data.table["id"], data.table["path"], strict=True)
        ]
    return data


def _table(images: pd.DataFrame, sets: np.ndarray, looks: np.ndarray) -> pd.DataFrame:
    rows = np.flatnonzero(sets >= 0)
    firsts = rows[np.unique(sets[rows], return_index=True)[1]]
    images = images.iloc[rows]
    table = pd.DataFrame(
        {
            "set": sets[rows] + 1,
            "path": images["path"].where(images["path"] != "", images["id"]).to_numpy(),
            "label": images["label"].where(images["label"] != "", images["tags"]).to_numpy(),
            "distance": np.linalg.norm(looks[rows] - looks[firsts[sets[rows]]], axis=1),
        }
    )
    return table.astype({"distance": float}).sort_values(["set", "distance"], ignore_index=True)
