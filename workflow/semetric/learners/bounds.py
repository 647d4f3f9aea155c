"""How much of a share a sample vouches for."""

import numpy as np

ONE_SIDED_95 = 1.645


def wilson_floor(share: np.ndarray, count: np.ndarray | float) -> np.ndarray:
    """The one-sided 95% lower bound on a share that was seen among `count` independent trials."""
    n, z = count, ONE_SIDED_95
    margin = z * np.sqrt(share * (1 - share) / n + z**2 / (4 * n**2))
    return (share + z**2 / (2 * n) - margin) / (1 + z**2 / n)
