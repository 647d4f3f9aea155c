"""What a model consists of: a classifier, a tagger or both, and the way from images to them."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from semetric.describing.describing import Batch, Describers
from semetric.descriptors.describer import Descriptor
from semetric.model.candidates import Candidate
from semetric.model.classifier import Classifier
from semetric.model.history import History
from semetric.storage.hdf5 import Header

if TYPE_CHECKING:  # a classifier need not load numba
    from semetric.model.tagger import Tagger


@dataclass(eq=False)
class Parts:
    classifier: Classifier | None
    tagger: "Tagger | None"
    describers: Describers = field(default_factory=Describers)
    header: Header = field(default_factory=lambda: Header("model"))
    fields: dict[str, Classifier] = field(default_factory=dict)  # by the column that they answer
    changes: list[str] = field(default_factory=list)
    history: History = field(default_factory=History)
    candidates: tuple[Candidate, ...] = ()  # none where the user named the features

    @property
    def parts(self) -> "list[Classifier | Tagger]":
        return [part for part in (self.classifier, self.tagger) if part]

    def __repr__(self) -> str:
        part = self.parts[0]
        sizes = f"{len(self.classes)} labels, {len(part.training)} images"
        return f"<semetric model: {part.method} on {part.training.feature}, {sizes}>"

    @property
    def classes(self) -> list[str]:
        """The classes or, for a tagger alone, the keywords, in sorted order."""
        return self.parts[0].labels.tolist()

    @property
    def descriptors(self) -> list[Descriptor]:
        """Those of the classifier, then those of the tagger."""
        return [descriptor for part in self.parts for descriptor in part.training.descriptors]

    @property
    def imported_features(self) -> list[str]:
        """The features that cannot be computed from images, and must be given as `embeddings`."""
        return list(dict.fromkeys(d.name for d in self.descriptors if d.imported))

    def probabilities(self, batch: Batch) -> np.ndarray:
        """A row for each image of the batch, with the chance of each of `classes`."""
        part = self.parts[0]
        return (
            part.probabilities(batch.of(part.training.descriptors))
            if batch
            else np.empty((0, len(part.labels)))
        )
