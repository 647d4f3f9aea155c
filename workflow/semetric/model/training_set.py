"""The images that a model learns from, as it keeps them: ids, labels and descriptors, no pixels."""

from dataclasses import dataclass, field

import numpy as np

from semetric.dataset.columns import Columns
from semetric.descriptors.describer import Descriptor
from semetric.errors import InputError

RETUNE_GROWTH = 1.5  # an update chooses settings again once the images have grown by this factor


@dataclass(frozen=True)
class TrainingSet:
    items: Columns
    held_out: np.ndarray  # the images that settings are chosen on; the last fit sees them too
    descriptors: list[Descriptor] = field(default_factory=list)
    vectors: list[np.ndarray] = field(default_factory=list)  # for each descriptor, a row per image
    complete: bool = True  # not so from format 1, which kept only what its answers need

    def __len__(self) -> int:
        return len(self.items)

    @property
    def feature(self) -> str:
        return "+".join(descriptor.name for descriptor in self.descriptors)

    def require_complete(self, to: str) -> None:
        if not self.complete:
            raise InputError(
                f"this model comes from format 1, which lacks the training data to {to}. "
                "Make it again with `semetric fit` or `semetric run`"
            )
