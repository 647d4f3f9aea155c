"""How strange an image is, as the share of left-out training images that are less so."""

from dataclasses import dataclass

import numpy as np

UNKNOWN_ABOVE = 0.95
FAR_TAIL = 0.03


@dataclass(frozen=True)
class Novelty:
    """No one signal finds every stranger: distance finds the alien, and doubt the unseen relative.

    Signals are rows × kinds: the distance to the nearest training image, then any doubts. Each
    becomes a rank among the left-out images, and so does their combination.
    """

    signals: np.ndarray  # of the left-out images, each kind sorted
    combined: np.ndarray  # sorted

    @classmethod
    def of(cls, signals: np.ndarray) -> "Novelty":
        ordered = np.sort(signals, axis=0)
        return cls(ordered, np.sort(_combined(ordered, signals)))

    def __call__(self, signals: np.ndarray) -> np.ndarray:
        return _share_below(self.combined, _combined(self.signals, signals))


def _combined(ordered: np.ndarray, signals: np.ndarray) -> np.ndarray:
    far, *doubts = map(_share_below, ordered.T, signals.T)
    # Far from everything, an image is strange however sure the answer is.
    return np.where(far > 1 - FAR_TAIL, 1 + far, np.mean(doubts or [far], axis=0))


def _share_below(ordered: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The image itself counts as one more, which keeps the promised rate with few images."""
    return np.searchsorted(ordered, values) / (len(ordered) + 1)
