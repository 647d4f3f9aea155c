"""A training set, and what else classifiers and taggers store alike."""

import os
from itertools import zip_longest

from semetric.classification.novelty import Novelty
from semetric.dataset.columns import Columns
from semetric.dataset.taxonomy_files.source import TaxonomySource
from semetric.model.formats.descriptor import descriptor_content, descriptor_from
from semetric.model.formats.entries import Entries, in_order, numbered
from semetric.model.training_set import TrainingSet
from semetric.storage.hdf5 import Content, texts

COLUMNS = Entries(Columns, "ids paths labels tags splits groups digests links shots")
TAXONOMY_SOURCE = Entries(TaxonomySource, "kind name table concepts guessed within ic")
NOVELTY = Entries(Novelty, "signals combined")


def training_content(training: TrainingSet, folder: str) -> Content:
    """Paths are kept from the model's folder, so that a project can be moved as a whole."""
    paths = texts(path and _from(folder, path) for path in training.items.paths)
    return {
        "items": (COLUMNS.of(training.items) or {}) | {"paths": paths},
        "saved_in": folder if any(paths) else "",
        "held_out": training.validation,
        "complete": training.complete,
        "features": numbered(
            {"descriptor": descriptor_content(descriptor), "vectors": rows}
            for descriptor, rows in zip_longest(training.descriptors, training.vectors)
        ),
    }


def training_from(stored: Content, folder: str) -> TrainingSet:
    paths, features = stored["items"]["paths"], in_order(stored["features"])
    paths = texts(path and os.path.normpath(os.path.join(folder, path)) for path in paths)
    return TrainingSet(
        COLUMNS.read(stored["items"] | {"paths": paths}),
        stored["held_out"],
        [descriptor_from(feature["descriptor"]) for feature in features],
        [feature["vectors"] for feature in features if feature["vectors"] is not None],
        stored["complete"],
    )


def _from(folder: str, path: str) -> str:
    """With forward slashes, which every system reads. A path on another drive stays whole."""
    if os.path.splitdrive(path)[0].lower() == os.path.splitdrive(folder)[0].lower():
        path = os.path.relpath(path, folder)
    return path.replace(os.sep, "/")
