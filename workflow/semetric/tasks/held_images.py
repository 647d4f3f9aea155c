"""All the images that a model's parts were trained on, as one table."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from semetric.dataset.same_image import NONE
from semetric.dataset.table import field_column, table_of
from semetric.describing.describing import Batch
from semetric.descriptors.describer import Descriptor
from semetric.model.parts import Parts
from semetric.model.training_set import TrainingSet

# An edit lies nearer to its original than these shares of the original's distances to its nearest
# other image, and to its eighth nearest. benchmarks/edits.py measures both kinds of mistake.
OF_NEAREST, OF_FAR_NEIGHBOUR, FAR_NEIGHBOUR = 0.7, 0.35, 8
OF_ANOTHER_CLASS = 0.05  # for a class of one image, which shows nothing of how its images vary


@dataclass(frozen=True)
class HeldImages:
    table: pd.DataFrame  # a column that the model learns is NaN where it has not learned from it
    columns: list[str]  # those that it learns: "label", "tags" and those of its fields
    trainings: list[TrainingSet]  # of the classifier and the tagger
    places: list[np.ndarray]  # for each of those, every image's row in it, or NONE

    @classmethod
    def of(cls, model: Parts) -> "HeldImages":
        trainings = [part.training for part in model.parts]
        columns = ["label"] * bool(model.classifier) + ["tags"] * bool(model.tagger)
        table, places = table_of(trainings[0].items), [np.arange(len(trainings[0]))]
        for name, field in model.fields.items():
            values = dict(zip(field.training.items.ids, field.training.items.labels, strict=True))
            table[field_column(name)] = table["id"].map(values).astype(object)
        if len(trainings) == 2:
            tagged = table_of(trainings[1].items).assign(second=np.arange(len(trainings[1])))
            shared = tagged[["id", "digest", "tags", "second"]]
            table = table.drop(columns="tags").merge(shared, "left", ["id", "digest"])
            rest = tagged[~tagged["second"].isin(table["second"])].drop(columns="label")
            table = pd.concat([table, rest], ignore_index=True)
            first = np.append(places[0], np.full(len(rest), NONE))
            places = [first, table.pop("second").fillna(NONE).to_numpy(int)]
        columns += map(field_column, model.fields)
        return cls(table.astype(object), columns, trainings, places)

    def vectors(self, descriptor: Descriptor, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Those of the rows from any part that has them, and a mask of the rows that none has."""
        vectors = np.zeros((len(rows), descriptor.width), np.float32)
        is_lacking = np.ones(len(rows), bool)
        for training, places in zip(self.trainings, self.places, strict=True):
            keys = [own.key for own in training.descriptors]
            if descriptor.key in keys:
                own = np.append(places, NONE)[rows]
                found = is_lacking & (own != NONE)
                vectors[found] = training.vectors[keys.index(descriptor.key)][own[found]]
                is_lacking &= ~found
        return vectors, is_lacking

    def are_originals(self, rows: np.ndarray, batch: Batch) -> np.ndarray:
        """Whether each image of the batch is plainly that of its row, edited."""
        found = np.zeros(len(rows), bool)
        for training, places in reversed(list(zip(self.trainings, self.places, strict=True))):
            if (has := places[rows] != NONE).any():
                vectors = [part[has] for part in batch.of(training.descriptors)]
                found[has] = are_edits(training, places[rows[has]], vectors)
        return found


def are_edits(training: TrainingSet, rows: np.ndarray, vectors: Sequence[np.ndarray]) -> np.ndarray:
    """Whether each image is far closer to its training row than any other picture would be."""
    originals = training.looks[rows]
    distances = np.linalg.norm(training.look(vectors) - originals, axis=1)
    others = np.sqrt(training.index.nearest(originals, FAR_NEIGHBOUR + 1)[1])  # itself comes first
    _, classes, sizes = np.unique(training.items.labels, return_inverse=True, return_counts=True)
    classmates = np.minimum(sizes[classes[rows]] - 1, others.shape[1] - 1)
    nearest, far = others[:, min(1, others.shape[1] - 1)], others[np.arange(len(rows)), classmates]
    limits = np.minimum(OF_NEAREST * nearest, OF_FAR_NEIGHBOUR * far)
    return distances <= np.where(classmates, limits, OF_ANOTHER_CLASS * nearest) + 1e-4
