"""Split into training and test images, and mark the training images to validate on."""

from collections.abc import Sequence

import numpy as np

from semetric.dataset.listing import Item
from semetric.dataset.shards import stable_hash
from semetric.errors import InputError
from semetric.splits import VALIDATION_FRACTION, hold_out
from semetric.stages.job import Job, log
from semetric.stages.listing import as_items


def run(job: Job) -> None:
    manifest = job.read("manifest")
    seed, fraction = int(job["seed"]), job["test_fraction"]
    test, held_out = draw_split(as_items(manifest), manifest["links"], seed, fraction)
    log.info("%d training (%d to validate on), %d test", (~test).sum(), held_out.sum(), test.sum())
    job.write("split", {"ids": manifest["ids"], "test": test, "held_out": held_out})


def draw_split(
    items: Sequence[Item], links: np.ndarray, seed: int, test_fraction: float
) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the test images and of the validation images, where the items do not give them."""
    given = np.array([item.split for item in items])
    _, classes = np.unique([item.label for item in items], return_inverse=True)

    def draw(purpose: str, rows: np.ndarray, fraction: float) -> np.ndarray:
        # Ordered by a hash of the id, so that an added image moves few others.
        priority = [stable_hash(f"{seed} {purpose} {items[row].id}") for row in rows]
        mask = np.zeros(len(items), bool)
        mask[rows] = hold_out(classes[rows], links[rows], fraction, np.array(priority, np.uint64))
        return mask

    test = given == "test" if given[0] else draw("test", np.arange(len(items)), test_fraction)
    if not test.any():
        raise InputError(
            "no test images: each class has a single image, or only images that are identical "
            "or in one group"
        )
    if "validation" not in given:
        return test, draw("validation", np.flatnonzero(~test), VALIDATION_FRACTION)
    # A class must keep something to learn from.
    return test, (given == "validation") & np.isin(classes, classes[given == "train"])
