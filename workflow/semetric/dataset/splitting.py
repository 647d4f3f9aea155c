"""Which images are for testing, and which of the others for validation."""

from dataclasses import dataclass

import numpy as np

from semetric.dataset.columns import Columns
from semetric.dataset.shards import stable_hash
from semetric.errors import InputError
from semetric.splits import draw_validation, numbered, validation_fraction


@dataclass(frozen=True)
class Split:
    ids: np.ndarray
    test: np.ndarray
    validation: np.ndarray  # the training images that settings are chosen on

    @property
    def scored(self) -> np.ndarray:
        """Without test images, the scores are estimates from the held-out ones."""
        return self.test if self.test.any() else self.validation


def draw_split(items: Columns, seed: int, test_fraction: float = 0) -> Split:
    """The split that the items give or, where they give none, a stratified one."""
    given = items.splits
    classes = numbered(items.labels)

    def draw(purpose: str, rows: np.ndarray, fraction: float) -> np.ndarray:
        mask = np.zeros(len(items), bool)
        if len(rows):
            # Ids alone decide, so that an added image moves few others, and the rows' order none.
            rows = rows[np.argsort(items.ids[rows], kind="stable")]
            hashes = [stable_hash(f"{seed} {purpose} {name}") for name in items.ids[rows]]
            priority = np.array(hashes, np.uint64)
            mask[rows] = draw_validation(classes[rows], items.groups[rows], fraction, priority)
        return mask

    test = given == "test"
    if test_fraction and not given.any():
        test = draw("test", np.arange(len(items)), test_fraction)
        require_images_to_score(test)
    if "validation" not in given:
        rest = np.flatnonzero(~test)
        return Split(items.ids, test, draw("validation", rest, validation_fraction(len(rest))))
    # A class must keep something to learn from.
    can_spare = np.isin(classes, classes[~test & (given != "validation")])
    return Split(items.ids, test, (given == "validation") & can_spare)


def require_images_to_score(mask: np.ndarray) -> None:
    if not mask.any():
        raise InputError(
            "no test images: each class has a single image, or only images that are identical "
            "or in one group"
        )
