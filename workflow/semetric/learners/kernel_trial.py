"""Exact kernel ridge on a few rows, quick enough to try many kernels."""

import numpy as np
from scipy import linalg


class LeftOutRidge:
    """With G = (K + λI)⁻¹, a group's left-out residuals are (G's block)⁻¹ times its rows of GY."""

    def __init__(self, targets: np.ndarray, groups: np.ndarray) -> None:
        order = np.argsort(groups, kind="stable")
        _, starts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
        self.targets = targets
        self.by_size = [order[starts[sizes == n, None] + np.arange(n)] for n in np.unique(sizes)]

    def __call__(self, kernel: np.ndarray, penalty: float) -> np.ndarray:
        """Each row's outputs from a fit without its group. The kernel is overwritten."""
        kernel[np.diag_indices_from(kernel)] += penalty
        factorise, invert = linalg.get_lapack_funcs(("potrf", "potri"), (kernel,))
        lower = invert(factorise(kernel.T, True, overwrite_a=True)[0], True, overwrite_c=True)[0]
        inverse = lower + np.tril(lower, -1).T
        outputs, weights = self.targets.copy(), inverse @ self.targets
        for rows in self.by_size:
            blocks = inverse[rows[:, :, None], rows[:, None]]
            outputs[rows] -= np.linalg.solve(blocks, weights[rows])
        return outputs
