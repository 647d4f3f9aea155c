"""Vectors of any DATA, for `--embeddings` or for other programs."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import h5py
import numpy as np
import pandas as pd

from semetric.dataset.data import SKIP_ADVICE, Given, report_unreadable
from semetric.dataset.embeddings.files import ids_file
from semetric.dataset.items import image_id
from semetric.dataset.sources.image_lists import list_images
from semetric.describing.describing import Describers
from semetric.descriptors.describer import Descriptor
from semetric.errors import InputError, named, warn
from semetric.storage.whole import replacing, write_text
from semetric.tasks.default_features import announce
from semetric.tasks.features import descriptors_named, ready, split_names
from semetric.tasks.model import Networks, by_feature

NO_ID = re.compile("[\r\n\udc80-\udcff]")  # a line break, or a byte that is not UTF-8
SUFFIXES = (".h5", ".hdf5", ".npy", ".csv")


def describe(
    data: Given | Sequence[str | os.PathLike],
    *,
    features: str | Sequence[str] = "dinov2",
    size: int | None = None,
    networks: Networks | None = None,
    columns: Mapping[str, str] | Sequence[str] | None = None,
    skip_unreadable: bool = False,
) -> pd.DataFrame:
    """Describe images, labelled or not. The table has a row of values for each, under its id.

    Parameters
    ----------
    data : a folder, image files, a manifest or a DataFrame. In one folder, an image's id is its
        path from there, as `fit` names it.
    features : a name, such as "dinov2" or "gist". Several, as in "color+gist", stand side by side.
    size, networks, columns, skip_unreadable : as for `fit`.

    Examples
    --------
    >>> describe("photos", features="color").shape  # doctest: +SKIP
    (120, 256)
    """
    names, listed, describers = split_names(features), list_images(data, columns), Describers()
    warn(*listed.notices)
    families = [d.family for d in map(Descriptor.named, names) if d.model]
    descriptors = descriptors_named(names, (), by_feature(networks, families), size)
    if unfitted := [d.name for d in descriptors if d.needs_codebook or d.needs_adapting]:
        raise InputError(
            f"{named(unfitted)} must learn from training images, so only a model has it"
        )
    if not listed.images:
        raise InputError("no images to describe")
    descriptors = ready(describers, descriptors)
    problems: list[str] = []
    announce(describers, descriptors, listed.paths, "")
    batch = describers.read(descriptors, listed.paths, unreadable=problems)
    report_unreadable(problems, skip_unreadable, SKIP_ADVICE)
    if not batch:
        raise InputError("none of the images can be read")
    ids = dict(zip(listed.paths, listed.ids, strict=True))
    if isinstance(data, str | os.PathLike) and os.path.isdir(data):
        ids = {path: os.path.relpath(path, data) for path in listed.paths}
    index = pd.Index([image_id(ids[path]) for path in batch.names], name="id")
    return pd.DataFrame(np.hstack(batch.of(descriptors)), index).add_prefix("x")


def require_vector_file(path: str) -> None:
    if Path(path).suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: vectors are written to a file that ends in {named(SUFFIXES)}")


def write_vectors(table: pd.DataFrame, path: str) -> None:
    """In the form that the file's ending names. A .npy file gets its ids in a file beside it."""
    suffix, ids = Path(path).suffix.lower(), table.index.tolist()
    if odd := [name for name in ids if NO_ID.search(name)]:
        raise InputError(f"these names cannot serve as ids. Rename the files: {named(odd, 5)}")
    with replacing(path) as temporary, open(temporary, "w+b") as file:
        if suffix == ".csv":
            table.to_csv(file)
        elif suffix == ".npy":
            np.save(file, np.ascontiguousarray(table))
            write_text(ids_file(path), "".join(f"{name}\n" for name in ids))
        else:
            with h5py.File(file, "w") as stored:
                stored["ids"], stored["embeddings"] = np.array(ids, object), table.to_numpy()
