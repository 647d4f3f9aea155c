"""How large a picture is, which tells something where all are taken at one scale."""

import numpy as np


def size(image: np.ndarray) -> np.ndarray:
    """The logarithms of its long and its short side, as it is read: shrunk if it is large."""
    return np.log(sorted(image.shape[:2], reverse=True), dtype=np.float32)
