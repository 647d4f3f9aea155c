"""Similarity between every two classes of a taxonomy."""

import numpy as np

from semetric.taxonomy.graph import Taxonomy


def path(taxonomy: Taxonomy) -> np.ndarray:
    return 1 / _nodes_on_path(taxonomy)


def leacock_chodorow(taxonomy: Taxonomy) -> np.ndarray:
    return -np.log(_nodes_on_path(taxonomy) / (2 * taxonomy.max_depth))


def resnik(taxonomy: Taxonomy) -> np.ndarray:
    return taxonomy.best_shared(np.array(taxonomy.information))


def least_common_subsumer(taxonomy: Taxonomy) -> np.ndarray:
    depths = taxonomy.depths[taxonomy.classes]
    deeper = np.maximum.outer(depths, depths)
    shared = taxonomy.best_shared(taxonomy.depths)
    return np.divide(shared, deeper, out=np.ones_like(shared), where=deeper > 0)


def inverse_min_depth(taxonomy: Taxonomy) -> np.ndarray:
    """The formula that the paper's Table 1 prints for `path`, though its text describes ours."""
    depths = np.maximum(taxonomy.depths[taxonomy.classes], 1)
    return 1 / np.minimum.outer(depths, depths)


def _nodes_on_path(taxonomy: Taxonomy) -> np.ndarray:
    """Nodes on the shortest path that goes up to a common ancestor and down again."""
    steps = taxonomy.steps_up
    edges = [
        (steps[:, own] + row[own]).min(axis=1)
        for row, own in zip(steps, taxonomy.under, strict=True)
    ]
    return np.array(edges, float) + 1
