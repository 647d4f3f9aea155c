"""Split into training and test images, and mark the training images to validate on."""

import numpy as np

from semetric.errors import InputError
from semetric.planning.shards import stable_hash
from semetric.splits import hold_out
from semetric.stages.job import Job, log

VALIDATION_FRACTION = 0.2


def run(job: Job) -> None:
    manifest = job.read("manifest", "ids", "labels", "splits", "links")
    ids, given, links = manifest["ids"], manifest["splits"], manifest["links"]

    def draw(purpose: str, rows: np.ndarray, fraction: float) -> np.ndarray:
        # Ordered by a hash of the id, so that an added image moves few others.
        priority = [stable_hash(f"{job['seed']} {purpose} {name}") for name in ids[rows]]
        _, y = np.unique(manifest["labels"][rows], return_inverse=True)
        mask = np.zeros(len(ids), bool)
        mask[rows] = hold_out(y, links[rows], fraction, np.array(priority, np.uint64))
        return mask

    test = given == "test"
    if not given[0]:
        test = draw("test", np.arange(len(ids)), job["test_fraction"])
    if not test.any():
        raise InputError(
            "no test images: each class has a single image, or only images that are identical "
            "or in one group"
        )
    held_out = given == "validation"
    if held_out.any():
        # A class must keep something to learn from.
        held_out &= np.isin(manifest["labels"], manifest["labels"][given == "train"])
    else:
        held_out = draw("validation", np.flatnonzero(~test), VALIDATION_FRACTION)
    log.info("%d training (%d to validate on), %d test", (~test).sum(), held_out.sum(), test.sum())
    job.write("split", {"ids": ids, "test": test, "held_out": held_out})
