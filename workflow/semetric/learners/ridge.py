"""Ridge regression with closed-form leave-one-out outputs, exact or on Nyström landmarks."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from scipy import linalg

from semetric.blocks import row_blocks, with_progress

BLOCK_ROWS = 2_000

Rows = Callable[[np.ndarray], np.ndarray]


def fit_ridge(
    features: Rows, penalty: np.ndarray, targets: np.ndarray, groups: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Minimise ‖ΦW − targets‖² + tr(Wᵀ·penalty·W), where `features(rows)` gives rows of Φ.

    Returns W, and each row's output from a fit without its group. Kernel ridge has
    Φ = K(rows, landmarks) and penalty = λ·K(landmarks, landmarks).
    """
    system = np.array(penalty, float, order="F")
    # Repeated landmarks make the penalty singular.
    system[np.diag_indices_from(system)] += 1e-4 * penalty.diagonal().mean()
    moments = np.zeros((len(system), targets.shape[1]))
    blocks = row_blocks(len(targets), 1, BLOCK_ROWS)
    for rows in with_progress(blocks, len(blocks), "kernel blocks"):
        block = features(np.arange(rows.start, rows.stop)).astype(float)
        system = linalg.blas.dsyrk(1.0, block.T, 1.0, system, lower=True, overwrite_c=True)
        moments += block.T @ targets[rows]
    factor = linalg.cholesky(system, lower=True, overwrite_a=True, check_finite=False)
    half_solved = linalg.solve_triangular(factor, moments, lower=True, check_finite=False)

    def whitened(rows: np.ndarray) -> np.ndarray:
        return linalg.solve_triangular(factor, features(rows).T, lower=True, check_finite=False).T

    weights = linalg.solve_triangular(factor, half_solved, "T", lower=True, check_finite=False)
    return weights.astype(np.float32), _left_out(whitened, half_solved, targets, groups)


def left_out_by_penalty(
    gram: np.ndarray, targets: np.ndarray, groups: np.ndarray, penalties: Sequence[float]
) -> Iterator[np.ndarray]:
    """Left-out outputs of kernel ridge for each penalty, from one eigendecomposition."""
    values, vectors = linalg.eigh(gram, driver="evd", check_finite=False)
    values = np.maximum(values, 0)
    for penalty in penalties:
        whitened = vectors * np.sqrt(values / (values + penalty))
        yield _left_out(whitened.__getitem__, whitened.T @ targets, targets, groups)


def _left_out(
    whitened: Rows, solved: np.ndarray, targets: np.ndarray, groups: np.ndarray
) -> np.ndarray:
    """With the hat matrix H = ΨΨᵀ, a group's left-out residuals are (I − H_gg)⁻¹ times its own."""
    outputs = np.empty(targets.shape, np.float32)
    blocks = _whole_groups(groups)
    for rows in with_progress(blocks, len(blocks), "leave-one-out blocks"):
        psi = whitened(rows)
        fitted_residuals = targets[rows] - psi @ solved
        slack = np.maximum(1 - np.einsum("ij,ij->i", psi, psi), 1e-6)
        residuals = fitted_residuals / slack[:, None]
        _, starts, sizes = np.unique(groups[rows], return_index=True, return_counts=True)
        for start, size in zip(starts[sizes > 1], sizes[sizes > 1], strict=True):
            own = slice(start, start + size)
            slack_matrix = (1 + 1e-6) * np.eye(size) - psi[own] @ psi[own].T
            residuals[own] = np.linalg.solve(slack_matrix, fitted_residuals[own])
        outputs[rows] = targets[rows] - residuals
    return outputs


def _whole_groups(groups: np.ndarray) -> list[np.ndarray]:
    """Blocks of rows in which groups stay together, unless one alone overfills a block."""
    order = np.argsort(groups, kind="stable")
    ordered, blocks, start = groups[order], [], 0
    while start < len(order):
        stop = start + BLOCK_ROWS
        if stop < len(order) and ordered[stop] != ordered[start]:
            stop = int(np.searchsorted(ordered, ordered[stop]))
        blocks.append(order[start:stop])
        start = stop
    return blocks
