"""Ridge regression with closed-form leave-one-out outputs, exact or on Nyström landmarks."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

import numpy as np
from scipy import linalg, sparse

from semetric.blocks import in_threads, row_blocks, with_progress

BLOCK_ROWS = 2_000
MOST_PRECISE_ROWS = 50_000
ROUGH_BLOCK_ROWS = 8_000
ROUNDING = 8 * float(np.finfo(np.float32).eps)

Rows = Callable[[np.ndarray], np.ndarray]
Targets: TypeAlias = np.ndarray | sparse.csr_array


def fit_ridge(
    features: Rows,
    penalty: np.ndarray,
    targets: Targets,
    groups: np.ndarray,
    asked: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Minimise ‖ΦW − targets‖² + tr(Wᵀ·penalty·W), where `features(rows)` gives rows of Φ.

    Returns W, and each row's output from a fit without its group, or only those of the rows in the
    mask `asked`. Kernel ridge has Φ = K(rows, landmarks) and penalty = λ·K(landmarks, landmarks).
    `groups` may be several groupings × rows, each joining groups of the one before. The outputs
    are then groupings × rows × targets.
    """
    system = np.array(penalty, float, order="F")
    # Repeated landmarks make the penalty singular.
    system[np.diag_indices_from(system)] += 1e-4 * penalty.diagonal().mean()
    add_rows = _add_precisely if groups.shape[-1] <= MOST_PRECISE_ROWS else _add_roughly
    system, moments = add_rows(system, features, targets)
    factor = linalg.cholesky(system, lower=True, overwrite_a=True, check_finite=False)
    half_solved = linalg.solve_triangular(factor, moments, lower=True, check_finite=False)

    def whitened(rows: np.ndarray) -> np.ndarray:
        return linalg.solve_triangular(factor, features(rows).T, lower=True, check_finite=False).T

    weights = linalg.solve_triangular(factor, half_solved, "T", lower=True, check_finite=False)
    return weights.astype(np.float32), _left_out(whitened, half_solved, targets, groups, asked)


def _add_precisely(
    system: np.ndarray, features: Rows, targets: Targets
) -> tuple[np.ndarray, np.ndarray]:
    """The system with ΦᵀΦ added to its lower half, and Φᵀ·targets."""
    moments = np.zeros((targets.shape[1], len(system)))
    blocks = row_blocks(targets.shape[0], 1, BLOCK_ROWS)
    for rows in with_progress(blocks, len(blocks), "kernel blocks"):
        block = features(np.arange(rows.start, rows.stop)).astype(float)
        system = linalg.blas.dsyrk(1.0, block.T, 1.0, system, lower=True, overwrite_c=True)
        moments += targets[rows].T @ block
    return system, moments.T


def _add_roughly(
    system: np.ndarray, features: Rows, targets: Targets
) -> tuple[np.ndarray, np.ndarray]:
    """The same in half the time: each block's products are in float32, about its own mean."""

    def products(rows: slice) -> tuple[np.ndarray, ...]:
        block = features(np.arange(rows.start, rows.stop))
        mean, own = block.mean(axis=0, dtype=float), targets[rows]
        block = np.subtract(block, mean.astype(np.float32), dtype=np.float32)
        moments = own.T @ block + np.outer(own.sum(axis=0, dtype=float), mean)
        return block.T @ block, mean * len(block) ** 0.5, moments

    moments, means, spread = np.zeros((targets.shape[1], len(system))), [], 0.0
    blocks = row_blocks(targets.shape[0], 1, ROUGH_BLOCK_ROWS)
    for scatter, mean, part in with_progress(
        in_threads(products, blocks), len(blocks), "kernel blocks"
    ):
        system += scatter.T  # it is symmetric, and this way in the system's order
        moments += part
        means.append(mean)
        spread += float(scatter.diagonal().mean())
    # Rounding adds a random matrix, which must not make an eigenvalue negative.
    system[np.diag_indices_from(system)] += ROUNDING * spread * (len(system) / len(blocks)) ** 0.5
    system = linalg.blas.dsyrk(1.0, np.array(means).T, 1.0, system, lower=True, overwrite_c=True)
    return system, moments.T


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
    whitened: Rows,
    solved: np.ndarray,
    targets: Targets,
    groups: np.ndarray,
    asked: np.ndarray | None = None,
) -> np.ndarray:
    """With the hat matrix H = ΨΨᵀ, a group's left-out residuals are (I − H_gg)⁻¹ times its own."""
    groupings = np.atleast_2d(groups)
    widest = groupings[-1]
    asked = np.ones(len(widest), bool) if asked is None else asked
    outputs = np.empty((len(groupings), asked.sum(), targets.shape[1]), np.float32)
    needed, places = np.flatnonzero(np.isin(widest, widest[asked])), asked.cumsum() - 1
    blocks = [needed[block] for block in _whole_groups(widest[needed])]
    for rows in with_progress(blocks, len(blocks), "leave-one-out blocks"):
        psi = whitened(rows)
        fitted_residuals = targets[rows] - psi @ solved
        for own, grouping in zip(outputs, groupings, strict=True):
            residuals = _left_out_residuals(psi, fitted_residuals, grouping[rows])
            own[places[rows[asked[rows]]]] = (targets[rows] - residuals)[asked[rows]]
    return outputs if groups.ndim > 1 else outputs[0]


def _left_out_residuals(psi: np.ndarray, fitted: np.ndarray, groups: np.ndarray) -> np.ndarray:
    residuals = fitted / np.maximum(1 - np.einsum("ij,ij->i", psi, psi), 1e-6)[:, None]
    order = np.argsort(groups, kind="stable")
    _, starts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
    for start, size in zip(starts[sizes > 1], sizes[sizes > 1], strict=True):
        members = psi[own := order[start : start + size]]
        slack = (1 + 1e-6) * np.eye(size) - members @ members.T
        residuals[own] = np.linalg.solve(slack, fitted[own])
    return residuals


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
