"""How well a classifier notices classes that it never saw."""

from dataclasses import dataclass

import numpy as np

from semetric.classification.novelty import UNKNOWN_ABOVE


@dataclass(frozen=True)
class Unknowns:
    """For each scored image, under a fit without some of the classes."""

    groups: np.ndarray
    is_new: np.ndarray
    novelty: np.ndarray
    doubt: np.ndarray  # the chance of all but the likeliest class

    def scores(self) -> dict[str, float]:
        """In percent; NaN where there were too few classes to leave one out."""
        flagged, new = self.novelty > UNKNOWN_ABOVE, self.is_new
        if new.all() or not new.any():
            return dict.fromkeys(
                ["novelty_auroc", "confidence_auroc", "known_flagged", "new_flagged"], np.nan
            )
        return {
            "novelty_auroc": auroc(self.novelty, new),
            "confidence_auroc": auroc(self.doubt, new),
            "known_flagged": 100 * float(flagged[~new].mean()),
            "new_flagged": 100 * float(flagged[new].mean()),
        }


def auroc(scores: np.ndarray, positive: np.ndarray) -> float:
    """The chance, in percent, that a positive outscores a negative. A tie counts half."""
    others = np.sort(scores[~positive])
    below = np.searchsorted(others, scores[positive]) + np.searchsorted(
        others, scores[positive], "right"
    )
    return 50 * float(below.mean()) / len(others)
