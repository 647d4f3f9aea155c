"""From a learned space to class probabilities and a decision."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from semetric.blocks import in_blocks
from semetric.classification.space import Space
from semetric.learners.calibration import fit_sharpness, output_evidence, softmax
from semetric.learners.label_text import USUAL_SHARPNESS
from semetric.neighbours import Found, Index, nearest, smallest
from semetric.splits import has_classmates

TOP = 5
BLOCK_BYTES = 2**21
VOTE_FLOOR = 0.01
MOST_CALIBRATION_SCORES = 1_000_000
MOST_CALIBRATION_ROWS = 10_000
FEWEST_FOR_ALL_EVIDENCE = 50
# What a plain error adds to the hierarchical cost. Never zero, so that synonyms do not tie.
ERROR_WEIGHT = {"least-cost": 1e-3, "balanced": 0.25}
# The kinds of evidence in ridge outputs.
OUTPUT, LOG_OUTPUT, RELATIVES, SIZE = range(4)


@dataclass
class Votes:
    probabilities: np.ndarray
    ranking: np.ndarray  # the `TOP` classes, the best answer first
    likeliest: np.ndarray  # classes by probability alone, whatever a mistake would cost

    def __getitem__(self, rows: np.ndarray) -> "Votes":
        return Votes(*(values[rows] for values in vars(self).values()))


@dataclass
class Voter:
    """Decisions: "majority" (plain kNN), "weighted", "least-cost", "balanced" and "softmax"."""

    reference: np.ndarray
    y: np.ndarray
    prototypes: np.ndarray
    cost: np.ndarray
    k: int
    decision: str
    sharpness: np.ndarray | None = None
    by_outputs: bool = False  # as in `Space`
    error_weight: float | None = None  # in place of the decision's own
    balance: float = 0.0  # the decision divides probabilities by this power of the class sizes
    least_share: float = 0.0  # an answer has at least this share of the likeliest class's chance

    def __call__(self, Z: np.ndarray, allowed: np.ndarray | None = None) -> Votes:
        """`allowed` marks the classes that can occur."""
        return self.decide(Z, self.probabilities(Z, allowed))

    def probabilities(self, Z: np.ndarray, allowed: np.ndarray | None = None) -> np.ndarray:
        """The votes' probabilities alone."""
        return self.probabilities_from(Z, self.neighbours(Z), allowed)

    def neighbours(self, Z: np.ndarray) -> Found | None:
        return self._index.nearest(Z, self.k) if self.searches else None

    @property
    def searches(self) -> bool:
        return not self.by_outputs and self.decision != "softmax"

    @cached_property
    def sizes(self) -> np.ndarray:
        """A class without images counts as the smallest with some."""
        sizes = np.bincount(self.y, minlength=len(self.cost)).astype(float)
        return np.maximum(sizes, sizes[sizes > 0].min() if sizes.any() else 1)

    @cached_property
    def _index(self) -> Index:
        return Index(self.reference)

    @cached_property
    def _relatedness(self) -> np.ndarray:
        return 1 - self.cost

    def evidence(self, Z: np.ndarray, found: Found | None, rows: np.ndarray | slice) -> np.ndarray:
        """Kinds × these rows × classes."""
        Z = Z[rows]
        if self.by_outputs:
            # Ridge already leans to large classes. Calibration finds how much of that is due.
            size = np.broadcast_to(np.log(self.sizes / self.sizes.max()), Z.shape)
            return np.array([*output_evidence(Z), Z @ self._relatedness, size])
        if found is None:
            return self._closeness(Z)[None]
        neighbours, distances = (part[rows] for part in found)
        ranks = np.arange(neighbours.shape[1]) / neighbours.shape[1]
        # In a majority vote, nearness only breaks ties.
        weights = 1 - ranks * (1e-3 / len(ranks) if self.decision == "majority" else 1)
        weights = weights * np.isfinite(distances)
        votes = np.zeros((len(Z), len(self.prototypes)))
        np.add.at(votes, (np.arange(len(Z))[:, None], self.y[neighbours]), weights)
        log_votes = np.log(votes / np.maximum(votes.sum(axis=1, keepdims=True), 1e-9) + VOTE_FLOOR)
        if self.decision == "majority":
            return log_votes[None]
        return np.array([log_votes, self._closeness(Z)])

    def probabilities_from(
        self, Z: np.ndarray, found: Found | None, allowed: np.ndarray | None = None
    ) -> np.ndarray:
        def block(rows: slice) -> np.ndarray:
            evidence = self.evidence(Z, found, rows)
            sharpness = np.ones(len(evidence)) if self.sharpness is None else self.sharpness
            logits = np.tensordot(sharpness, evidence, 1)
            return softmax(logits if allowed is None else np.where(allowed, logits, -np.inf))

        return self._in_blocks(block, len(Z))

    def risks(self, probabilities: np.ndarray) -> np.ndarray:
        """Rows × classes: the answer is the class with the least."""
        weighted = probabilities * self.sizes**-self.balance
        risks = -weighted
        if self.decision in ERROR_WEIGHT:
            error_weight = self.error_weight or ERROR_WEIGHT[self.decision]
            risks = np.where(
                probabilities > 0, weighted @ self.cost - error_weight * weighted, np.inf
            )
        is_believed = probabilities >= self.least_share * probabilities.max(axis=1, keepdims=True)
        rows = np.flatnonzero(~is_believed[np.arange(len(risks)), risks.argmin(axis=1)])
        # The best of the believed classes moves to the front, and the others keep their order.
        risks[rows, np.where(is_believed[rows], risks[rows], np.inf).argmin(axis=1)] = -np.inf
        return risks

    def answers(self, probabilities: np.ndarray) -> np.ndarray:
        return self._in_blocks(
            lambda rows: self.risks(probabilities[rows]).argmin(axis=1), len(probabilities)
        )

    def decide(self, Z: np.ndarray, probabilities: np.ndarray) -> Votes:
        likeliest = self._in_blocks(lambda r: self._least(-probabilities[r], Z[r]), len(Z))
        return Votes(probabilities, self.ranking(Z, probabilities), likeliest)

    def ranking(self, Z: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
        return self._in_blocks(lambda r: self._least(self.risks(probabilities[r]), Z[r]), len(Z))

    def doubts(self, Z: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
        """Rows × kinds: the chance of all but the likeliest class; how weak the best output is."""
        # Summed, so that a tiny chance is not rounded away.
        others = np.arange(len(self.cost)) != probabilities.argmax(axis=1)[:, None]
        rest = probabilities.sum(axis=1, where=others)
        return np.column_stack([rest, -Z.max(axis=1)] if self.by_outputs else [rest])

    def _least(self, keys: np.ndarray, Z: np.ndarray) -> np.ndarray:
        """The `TOP` classes by these keys. In a tie, the closer class comes first."""
        classes, least = smallest(keys, TOP + 1)
        tied = (least[:, 1:] == least[:, :-1]).any(axis=1)
        if tied.any():
            classes[tied] = np.lexsort((-self._closeness(Z[tied]), keys[tied]))[:, : TOP + 1]
        return classes[:, :TOP]

    def _in_blocks(self, work: Callable[[slice], np.ndarray], rows: int) -> np.ndarray:
        return in_blocks(work, rows, 8 * len(self.cost), BLOCK_BYTES)

    def _closeness(self, Z: np.ndarray) -> np.ndarray:
        return Z @ self.prototypes.T - (self.prototypes**2).sum(axis=1) / 2


def cost_of(similarity: np.ndarray | None, classes: int) -> np.ndarray:
    """What each confusion costs. Without a similarity, all cost the same."""
    errors = 1 - np.eye(classes)
    return errors if similarity is None else errors * (1 - similarity / similarity.max())


def left_out_neighbours(space: Space, groups: np.ndarray, k: int) -> Found:
    """Of the rows that the fit did not see, outside their own group."""
    return nearest(
        space.left_out_places(space.left_out),
        space.validation_reference,
        k,
        (groups[space.left_out], groups),
    )


def calibrate(
    space: Space,
    y: np.ndarray,
    groups: np.ndarray,
    cost: np.ndarray,
    k: int,
    decision: str,
    found: Found | None = None,
) -> tuple[Voter, np.ndarray, Votes]:
    """A calibrated voter, with the training rows that it was validated on and its votes there.

    `found` saves the search: `left_out_neighbours` at this k or a larger one.
    """
    voter, rows, probabilities = calibrated_probabilities(
        space, y, groups, cost, k, decision, found
    )
    return voter, rows, left_out_votes(voter, space, rows, probabilities)


def left_out_votes(
    voter: Voter, space: Space, rows: np.ndarray, probabilities: np.ndarray
) -> Votes:
    return replace(voter, prototypes=space.validation_prototypes).decide(
        space.left_out_places(rows), probabilities
    )


def calibrated_probabilities(
    space: Space,
    y: np.ndarray,
    groups: np.ndarray,
    cost: np.ndarray,
    k: int,
    decision: str,
    found: Found | None = None,
) -> tuple[Voter, np.ndarray, np.ndarray]:
    """As `calibrate`, before any class is ranked."""
    rows = np.flatnonzero(space.left_out)
    trial = Voter(
        space.validation_reference,
        y,
        space.validation_prototypes,
        cost,
        k,
        decision,
        None,
        space.by_outputs,
    )
    Z = space.left_out_places(rows)
    if trial.searches:
        neighbours, distances = found or left_out_neighbours(space, groups, k)
        found = neighbours[:, :k], distances[:, :k]
    most = min(MOST_CALIBRATION_ROWS, MOST_CALIBRATION_SCORES // len(cost))
    if space.by_outputs:
        trial.sharpness = _output_sharpness(trial, space, groups, most)
    elif len(rows):
        some = np.random.default_rng(0).permutation(len(rows))[:most]
        trial.sharpness, _ = fit_sharpness(trial.evidence(Z, found, some), y[rows][some])
    voter = replace(trial, reference=space.reference, prototypes=space.prototypes)
    return voter, rows, trial.probabilities_from(Z, found)


def _output_sharpness(voter: Voter, space: Space, groups: np.ndarray, most: int) -> np.ndarray:
    """The weight of each kind of evidence, from at most `most` left-out images.

    A class's only image cannot be recognised once it is left out. But it shows how large classes
    draw in the images of small ones, so any class without a second image counts as right for it.
    """
    Z, y = space.left_out_places(space.left_out), voter.y[space.left_out]
    sharpness, pool = np.zeros(SIZE + 1), None
    if not len(y):
        sharpness[OUTPUT] = USUAL_SHARPNESS
        return sharpness
    if space.lone_places is not None and len(space.lone_places):
        pool = np.bincount(voter.y, has_classmates(voter.y, groups), len(voter.cost)) == 0
        Z = np.vstack([Z, space.lone_places])
        y = np.append(y, np.full(len(space.lone_places), pool.argmax()))
    kinds = [OUTPUT]
    if space.left_out.sum() >= FEWEST_FOR_ALL_EVIDENCE:
        has_relatives = np.ptp(voter.cost[~np.eye(len(voter.cost), dtype=bool)]) > 1e-9
        kinds += [LOG_OUTPUT, RELATIVES] if has_relatives else [LOG_OUTPUT]
    some = np.random.default_rng(0).permutation(len(y))[:most]
    evidence = voter.evidence(Z, None, some)[[*kinds, SIZE]]
    sharpness[[*kinds, SIZE]] = fit_sharpness(evidence, y[some], len(kinds), pool)[0]
    return sharpness
