"""A fitted map from descriptors into a learned space, held as plain arrays."""

from dataclasses import dataclass, replace

import numpy as np

from semetric.blocks import row_blocks


@dataclass
class Projection:
    """x → [signed root] → (x − mean)·matrix → [unit length] → [RBF] → [·readout] → [+ offset]."""

    mean: np.ndarray
    matrix: np.ndarray
    root: bool = False
    unit: bool = False
    landmarks: np.ndarray | None = None
    gamma: float = 0.0
    readout: np.ndarray | None = None
    offset: np.ndarray | None = None

    def __call__(self, X: np.ndarray) -> np.ndarray:
        widest = max(X.shape[1], 0 if self.landmarks is None else len(self.landmarks))
        blocks = row_blocks(len(X), 4 * widest) or [slice(0, 0)]
        return np.concatenate([self._apply(X[rows]) for rows in blocks])

    def after(self, pca: "Projection") -> "Projection":
        """One projection that applies `pca`, whose axes are orthonormal, and then this one."""
        assert not self.root
        mean = pca.mean + pca.matrix @ self.mean
        return replace(self, mean=mean, matrix=pca.matrix @ self.matrix)

    def _apply(self, X: np.ndarray) -> np.ndarray:
        Z = ((signed_root(X) if self.root else X) - self.mean) @ self.matrix
        if self.unit:
            Z /= np.maximum(np.linalg.norm(Z, axis=1, keepdims=True), 1e-12)
        if self.landmarks is not None:
            Z = rbf(Z, self.landmarks, self.gamma)
        if self.readout is not None:
            Z = Z @ self.readout
        return Z if self.offset is None else Z + self.offset


def signed_root(X: np.ndarray) -> np.ndarray:
    return np.copysign(np.sqrt(np.abs(X)), X)


def rbf(A: np.ndarray, B: np.ndarray, gamma: float) -> np.ndarray:
    exponent = (2 * gamma * A) @ B.T
    exponent -= gamma * np.einsum("ij,ij->i", A, A)[:, None]
    exponent -= gamma * np.einsum("ij,ij->i", B, B)
    return np.exp(np.clip(exponent, -40, 0, out=exponent), out=exponent)
