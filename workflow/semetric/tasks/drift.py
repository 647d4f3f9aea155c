"""Whether a batch as a whole is stranger than the images that the model's promises rest on."""

from collections.abc import Iterable

import numpy as np

from semetric.classification.novelty import UNKNOWN_ABOVE
from semetric.learners.bounds import wilson_floor
from semetric.model.parts import Parts

FEWEST_IMAGES = 5
STANDARD_ERRORS = 3
# Like the left-out images, a batch has 5% unknown ones and a mean novelty of a half. Another mix
# of the same classes moves both a little, so a warning needs more than any difference at all.
MOST_UNKNOWN, MOST_MEAN_NOVELTY = 0.10, 0.62


def strangeness_notices(model: Parts, novelties: Iterable[float | None]) -> list[str]:
    """Return a warning, or none, from the `novelty` of every image of a batch."""
    values = np.array([value for value in novelties if value is not None])
    reference = model.parts[0].novelty
    if not reference or len(values) < FEWEST_IMAGES:
        return []
    # The batch and the left-out images are both samples, so the smaller limits what can be told.
    worth = 1 / (1 / len(values) + 1 / max(len(reference.combined), 1))
    unknown, mean = np.mean(values > UNKNOWN_ABOVE), values.mean()
    if (
        wilson_floor(np.array(unknown), worth, STANDARD_ERRORS) <= MOST_UNKNOWN
        and mean - STANDARD_ERRORS / (12 * worth) ** 0.5 <= MOST_MEAN_NOVELTY
    ):
        return []
    return [
        f"this batch is clearly stranger than the model's left-out images: {unknown:.0%} of its "
        f"{len(values)} images are unknown where {1 - UNKNOWN_ABOVE:.0%} is usual, and their mean "
        f"novelty is {mean:.2f} where 0.5 is usual. It may hold new classes, or come from another "
        "camera or place, so the promised accuracy, the confidences and `accepted` may not hold. "
        "Check a random sample with `semetric review --sample 200`. From its CSV, `semetric count "
        "--checked` measures the accuracy on this batch, and `semetric update` teaches the model"
    ]
