"""A fitted map from descriptors into a learned space, held as plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from semetric.blocks import in_blocks


@dataclass
class Projection:
    """x → [signed root] → (x − mean)[·matrix] → [unit length] → ·scale → [RBF] → [readout]."""

    mean: np.ndarray
    matrix: np.ndarray | None
    root: bool = False
    unit: bool = False
    landmarks: np.ndarray | None = None
    gamma: float = 0.0
    readout: np.ndarray | None = None
    offset: np.ndarray | None = None
    scale: float = 1.0
    supports: np.ndarray | None = None  # for an SVM's readout: how many landmarks each class has

    def __call__(self, X: np.ndarray) -> np.ndarray:
        widest = max(X.shape[1], 0 if self.landmarks is None else len(self.landmarks))
        widest = max(widest, 0 if self.supports is None else 3 * len(self.supports) ** 2)
        return in_blocks(lambda rows: self._apply(X[rows]), len(X), 4 * widest)

    def after(self, pca: "Projection") -> "Projection":
        """One projection that applies `pca`, whose axes are orthonormal, and then this one."""
        assert not self.root and pca.matrix is not None and self.matrix is not None
        mean = pca.mean + pca.matrix @ self.mean
        return replace(self, mean=mean, matrix=pca.matrix @ self.matrix)

    def _apply(self, X: np.ndarray) -> np.ndarray:
        Z = (signed_root(X) if self.root else X) - self.mean
        if self.matrix is not None:
            Z = Z @ self.matrix
        if self.unit:
            Z /= np.maximum(np.linalg.norm(Z, axis=1, keepdims=True), 1e-12)
        Z *= self.scale
        if self.landmarks is not None:
            Z = rbf(Z, self.landmarks, self.gamma)
        if self.supports is not None:
            return self._worst_duels(Z, self.supports)
        if self.readout is not None:
            Z = Z @ self.readout
        return Z if self.offset is None else Z + self.offset

    def _worst_duels(self, kernel: np.ndarray, supports: np.ndarray) -> np.ndarray:
        """Each class's least margin over another, from libsvm's one-against-one weights."""
        assert self.readout is not None and self.offset is not None
        count, ends = len(supports), np.cumsum(supports)
        sums = np.zeros((len(kernel), count, count), kernel.dtype)
        for own, rows in enumerate(map(slice, ends - supports, ends)):
            sums[:, own, np.arange(count) != own] = kernel[:, rows] @ self.readout[rows]
        first, second = np.triu_indices(count, 1)
        margins = np.full_like(sums, np.inf)
        margins[:, first, second] = sums[:, first, second] + sums[:, second, first] + self.offset
        margins[:, second, first] = -margins[:, first, second]
        return margins.min(axis=2)


def fused(fusion: Sequence[Projection], parts: Sequence[np.ndarray]) -> np.ndarray:
    """Without a fusion there is one part, which stays as it is."""
    if not fusion:
        return parts[0]
    return np.hstack([prepare(part) for prepare, part in zip(fusion, parts, strict=True)])


def signed_root(X: np.ndarray) -> np.ndarray:
    return np.copysign(np.sqrt(np.abs(X)), X)


def rbf(A: np.ndarray, B: np.ndarray, gamma: float) -> np.ndarray:
    exponent = (2 * gamma * A) @ B.T
    exponent -= gamma * np.einsum("ij,ij->i", A, A)[:, None]
    exponent -= gamma * np.einsum("ij,ij->i", B, B)
    return np.exp(np.clip(exponent, -40, 0, out=exponent), out=exponent)
