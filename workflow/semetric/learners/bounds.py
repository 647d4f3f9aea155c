"""How much of a share a sample vouches for."""

import numpy as np

ONE_SIDED_95 = 1.645


def wilson_floor(
    share: np.ndarray, count: np.ndarray | float, z: float = ONE_SIDED_95
) -> np.ndarray:
    """Wilson's lower bound on a share that was seen among `count` independent draws.

    It lies `z` standard errors away, so a negative `z` gives the upper bound.
    """
    margin = z * np.sqrt(share * (1 - share) / count + z**2 / (4 * count**2))
    return (share + z**2 / (2 * count) - margin) / (1 + z**2 / count)
