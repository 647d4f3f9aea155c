"""How far `auto`'s answers may lean towards mild mistakes and rare classes."""

from dataclasses import replace

import numpy as np

from semetric.classification.voting import ERROR_WEIGHT, Voter

ALLOWANCE = 0.005  # of left-out accuracy, for both together
ERROR_WEIGHTS = (ERROR_WEIGHT["balanced"], 0.5, 1.0, 2.0, 4.0, 1e6)
LEAST_SHARE = 0.2  # of the likeliest class's chance, for an answer
BALANCES = (0.5, 0.25, 0.0)  # more would often put an unlikely class above a likely one


def within_allowance(
    voter: Voter, probabilities: np.ndarray, plain_probabilities: np.ndarray, y: np.ndarray
) -> Voter | None:
    """The voter that heeds the taxonomy most, or None if even its probabilities cost too much.

    The chances are left-out ones, with the taxonomy and without.
    """
    least = (
        _accuracy(replace(voter, decision="weighted"), plain_probabilities, y, voter.balance)
        - ALLOWANCE
    )
    trials = (replace(voter, error_weight=weight) for weight in ERROR_WEIGHTS)
    return next((t for t in trials if _accuracy(t, probabilities, y, voter.balance) >= least), None)


def favouring_rare_classes(
    voter: Voter, probabilities: np.ndarray, plain_probabilities: np.ndarray, y: np.ndarray
) -> Voter:
    """With as much balance as the rest of the allowance pays for."""
    least = np.mean(plain_probabilities.argmax(axis=1) == y) - ALLOWANCE
    trials = (replace(voter, balance=balance) for balance in BALANCES)
    return next((trial for trial in trials if _accuracy(trial, probabilities, y) >= least), voter)


def _accuracy(voter: Voter, probabilities: np.ndarray, y: np.ndarray, balance: float = 0) -> float:
    """With a balance of 1, the mean over classes."""
    right = voter.answers(probabilities) == y
    return float(np.average(right, weights=voter.sizes[y] ** -balance))
