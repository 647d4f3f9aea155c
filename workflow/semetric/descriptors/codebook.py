"""Bags of visual words: k-means on patches, then a histogram of nearest words."""

import numpy as np
from scipy import sparse

from semetric.blocks import in_threads, row_blocks

KMEANS_ROUNDS = 15


def fit_codebook(patches: np.ndarray, words: int, rng: np.random.Generator) -> np.ndarray:
    """Lloyd's k-means from distinct patches. With too few of them, spare words stay unused."""
    distinct = np.unique(patches[rng.permutation(len(patches))[: 20 * words]], axis=0)
    codebook = np.resize(rng.permutation(distinct), (words, patches.shape[1]))
    blocks = [patches[rows] for rows in row_blocks(len(patches), 4 * words, 2**22)]
    for _ in range(KMEANS_ROUNDS):
        nearest = np.concatenate([*in_threads(lambda b: _nearest_word(b, codebook), blocks)])
        ones = np.ones(len(patches), np.float32)
        members = sparse.csr_array((ones, (nearest, np.arange(len(ones)))), (words, len(ones)))
        sizes = np.bincount(nearest, minlength=words)
        used = sizes > 0
        codebook[used] = (members @ patches)[used] / sizes[used, None]
    return codebook


def bag_of_words(patches: np.ndarray, codebook: np.ndarray) -> np.ndarray:
    counts = np.bincount(_nearest_word(patches, codebook), minlength=len(codebook))
    return (counts / counts.sum()).astype(np.float32)


def _nearest_word(patches: np.ndarray, codebook: np.ndarray) -> np.ndarray:
    closeness = patches @ codebook.T
    closeness -= (codebook**2).sum(axis=1) / 2
    return closeness.argmax(axis=1)
