"""The manifest and one split, as classification stages see them."""

from dataclasses import dataclass

import numpy as np

from semetric.grid import SHUFFLED
from semetric.stages.job import Job


@dataclass
class Labelled:
    ids: np.ndarray
    labels: np.ndarray  # every class, sorted
    classes: np.ndarray  # each image's position in `labels`
    test: np.ndarray
    trained: np.ndarray  # the classes that have a training image
    y: np.ndarray  # each training image's position in `trained`
    groups: np.ndarray  # of the training images
    held_out: np.ndarray  # of the training images

    @classmethod
    def of(cls, job: Job) -> "Labelled":
        manifest = job.read("manifest", "ids", "labels", "links")
        split = job.read("split", "test", "held_out")
        labels = sorted(set(manifest["labels"]))
        number = {label: position for position, label in enumerate(labels)}
        classes = np.array([number[label] for label in manifest["labels"]])
        training = ~split["test"]
        trained, y = np.unique(classes[training], return_inverse=True)
        rest = manifest["links"][training], split["held_out"][training]
        return cls(manifest["ids"], np.array(labels, object), classes, ~training, trained, y, *rest)

    def among_trained(self, matrix: np.ndarray, job: Job) -> np.ndarray:
        """A classes × classes matrix for the trained ones, shuffled if the job is that control."""
        order = self.trained
        if job["measure"].startswith(SHUFFLED):
            order = job.rng("shuffle").permutation(order)
        return matrix[np.ix_(order, order)]
