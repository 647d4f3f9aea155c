"""Groups of similar images, the most doubtful first."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from semetric.neighbours import nearest

REACH = 2  # Ward's distance at which groups stay apart, in usual distances between neighbours
NEIGHBOUR = 3  # not the nearest, which may be a copy
MOST_MEASURED = 500


def usual_distance(looks: np.ndarray) -> float:
    """Between an image and its neighbours."""
    squares = nearest(looks[:: 1 + len(looks) // MOST_MEASURED], looks, NEIGHBOUR + 1)[1]
    return float(np.sqrt(np.median(squares[:, -1])))


def doubtful_groups(
    looks: np.ndarray, usual: float, doubts: np.ndarray, flagged: np.ndarray, fewest_flagged: float
) -> list[np.ndarray]:
    """Rows by group. Groups with a flagged image come first, and then the doubts decide.

    Flagged images leave a group in which they are less than the share `fewest_flagged`, where they
    would be overlooked, and form groups of their own.
    """
    groups, strays = [], np.zeros(len(looks), bool)
    for rows in _similar(looks, np.arange(len(looks)), usual):
        if flagged[rows].mean() < fewest_flagged:
            strays[rows] = flagged[rows]
        groups.append(rows[~strays[rows]])
    groups += _similar(looks, np.flatnonzero(strays), usual)
    groups = [rows[np.lexsort((-doubts[rows], ~flagged[rows]))] for rows in groups if len(rows)]
    return sorted(groups, key=lambda rows: (not flagged[rows].any(), -doubts[rows].mean()))


def _similar(looks: np.ndarray, rows: np.ndarray, usual: float) -> list[np.ndarray]:
    if len(rows) < 2:
        return [rows] if len(rows) else []
    centred = looks[rows] - looks[rows].mean(axis=0)
    squares = centred @ centred.T
    norms = squares.diagonal().copy()
    squares *= -2
    squares += norms
    squares += norms[:, None]
    distances = np.sqrt(np.maximum(squareform(squares, checks=False), 0))
    numbers = fcluster(linkage(distances, "ward"), REACH * usual, "distance")
    return [rows[numbers == number] for number in np.unique(numbers)]
