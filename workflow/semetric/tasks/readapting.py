"""Adapting a model's network again, to the images and labels that it has after an update."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from semetric.dataset.items import on_disk
from semetric.describing.describing import Describers
from semetric.descriptors.describer import Descriptor
from semetric.errors import InputError, counted, named
from semetric.model.adapting import adapt, with_adapted
from semetric.model.classes import Classes
from semetric.model.parts import Parts
from semetric.model.training_set import TrainingSet


@dataclass
class Readapting:
    """The network learns from the first training set that it is given, and serves the others."""

    describers: Describers
    descriptor: Descriptor
    is_done: bool = False
    vectors: dict[str, np.ndarray] = field(default_factory=dict)  # by the picture's digest

    @classmethod
    def of(cls, model: Parts, images: pd.DataFrame) -> "Readapting":
        """It needs every one of the `images`, since their stored vectors will no longer hold."""
        adapted = [d for d in model.parts[0].training.descriptors if d.seen is not None]
        if not adapted:
            raise InputError("this model has no adapted network. `fit --effort best` tries one")
        found = model.describers.inspect(list(map(on_disk, images["path"])))
        digests = np.array([picture.digest for picture in found], object)
        if lost := images["id"][(digests == "") | (digests != images["digest"])].tolist():
            raise InputError(
                f"to adapt again, every training image must be at its path, and "
                f"{counted(len(lost), 'image')} cannot be found there: {named(lost, 5)}. Give the "
                "folder that has them now as DATA, or take them out with --remove"
            )
        return cls(model.describers, adapted[0])

    def applied(self, training: TrainingSet, classes: Classes | None, seed: int) -> TrainingSet:
        if self.descriptor.name not in [own.name for own in training.descriptors]:
            return training
        if not self.is_done:
            folder = self.describers.folder(self.descriptor)
            learned = adapt(self.descriptor, folder, training, classes, seed)
            self.descriptor, self.is_done = self.describers.settled(learned), True
        pairs = zip(training.items.digests, training.items.paths, strict=True)
        if due := {digest: on_disk(path) for digest, path in pairs if digest not in self.vectors}:
            batch = self.describers.read([self.descriptor], list(due.values()))
            self.vectors.update(zip(due, batch.of([self.descriptor])[0], strict=True))
        vectors = np.array([self.vectors[digest] for digest in training.items.digests])
        return with_adapted(training, self.descriptor, vectors)
