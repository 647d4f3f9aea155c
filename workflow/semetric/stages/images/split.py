"""Split into training and test images, and mark the training images to validate on."""

import logging

from semetric.dataset.splitting import Split, draw_split, require_images_to_score
from semetric.stages.images.artifacts import Manifest


def run(manifest: Manifest, *, seed: str, test_fraction: float) -> Split:
    split = draw_split(manifest, int(seed), test_fraction)
    require_images_to_score(split.scored)
    sizes = (~split.test).sum(), split.validation.sum(), split.test.sum()
    logging.getLogger("semetric").info("%d training (%d to validate on), %d test", *sizes)
    return split
