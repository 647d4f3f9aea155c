"""A training set as classification methods see it, and the steps of fitting a classifier."""

from collections.abc import MutableMapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from semetric.classification.apart import differ_clearly
from semetric.classification.decision import LEAST_SHARE, favouring_rare_classes, within_allowance
from semetric.classification.recipe import Recipe
from semetric.classification.space import Notes, Problem, Space, unseen_groups
from semetric.classification.voting import (
    Voter,
    Votes,
    calibrated_probabilities,
    cost_of,
    left_out_neighbours,
    left_out_votes,
)
from semetric.grid import NO_MEASURE, SHUFFLED, TEXTLESS
from semetric.learners.grid_walk import Settings
from semetric.learners.label_text import USUAL_WEIGHT, text_scores
from semetric.learners.projection import Projection
from semetric.model.classes import Classes
from semetric.model.label_texts import LabelText
from semetric.model.training_set import TrainingSet
from semetric.registry import METHODS, load
from semetric.splits import numbered, rng_for

DEFAULT_K = 5


@dataclass(frozen=True)
class LeftOut:
    """Training images, answered by a fit that did not see them."""

    rows: np.ndarray
    votes: Votes
    groups: np.ndarray  # of all training images. Those of one group were left out together
    doubts: np.ndarray

    @classmethod
    def of(
        cls, voter: Voter, space: Space, groups: np.ndarray, probabilities: np.ndarray
    ) -> "LeftOut":
        rows = np.flatnonzero(space.left_out)
        doubts = voter.doubts(space.left_out_places(rows), probabilities)
        return cls(rows, left_out_votes(voter, space, rows, probabilities), groups, doubts)

    def votes_for(self, mask: np.ndarray) -> Votes:
        """For the held-out images, which every method leaves out."""
        return self.votes[mask[self.rows]]


@dataclass(frozen=True)
class Calibration:
    voter: Voter
    left_out: LeftOut
    apart: LeftOut | None  # with look-alikes left out together
    rests_apart: bool  # whether the voter was calibrated on those


@dataclass(frozen=True)
class ClassificationProblem:
    training: TrainingSet
    classes: Classes | None  # `fusion` and `learn` do without, where they need no measure
    recipe: Recipe
    text: LabelText | None = None  # with it, a class needs no image
    similarity: np.ndarray | None = None  # between the classes, in place of the taxonomy's
    alike: np.ndarray | None = None  # groups of look-alikes, where they are known already

    @property
    def named(self) -> Classes:
        assert self.classes
        return self.classes

    @cached_property
    def trained(self) -> np.ndarray:
        """The classes that can be answered."""
        if self.text:
            return np.arange(len(self.named.labels))
        return np.unique(self.named.numbers(self.training.items.labels))

    @cached_property
    def y(self) -> np.ndarray:
        labels = self.training.items.labels
        return self.named.numbers(labels) if self.text else numbered(labels)

    @cached_property
    def look_alikes(self) -> np.ndarray:
        """A number for each image, shared by those that settings are chosen without."""
        return self.training.look_alike_groups(self.y) if self.alike is None else self.alike

    @cached_property
    def _judges_apart(self) -> np.ndarray:
        return unseen_groups(self.look_alikes, self.training.seen)

    def fusion(self) -> list[Projection]:
        if len(self.training.vectors) < 2:
            return []
        from semetric.model.weighing import weighing_of

        weighing = weighing_of(self.training, self.y, self.look_alikes, self.recipe.seed)
        return weighing.projections(weighing.best())

    def learn(
        self,
        X: np.ndarray,
        is_fused: bool = False,
        kept: Settings | None = None,
        checkpoint: MutableMapping[str, np.ndarray] | None = None,
    ) -> Space:
        """X is what the method takes. The space does not depend on k."""
        training, recipe, similarity, text = self.training, self.recipe, self.similarity, None
        if not len(training):
            return self._names_alone(X.shape[1])
        if similarity is None and recipe.measure != NO_MEASURE:
            similarity = self.measured_similarity()
        if self.text:
            text = text_scores(
                training.vectors[training.position(self.text.feature)], self.text.vectors
            )
        groups, seen = training.items.groups, training.seen
        given = X, self.y, groups, training.validation & unseen_groups(groups, seen), similarity
        settings = recipe.training, checkpoint, kept or {}
        rng = rng_for(recipe.seed, "metric")
        problem = Problem(*given, rng, *settings, is_fused, text, self.look_alikes, seen)
        return load(METHODS[recipe.method].code)(problem)

    def measured_similarity(self) -> np.ndarray:
        """Between the trained classes, by the recipe's measure."""
        measure = self.recipe.measure.removeprefix(SHUFFLED).removeprefix(TEXTLESS)
        return self._among_trained(self.named.similarity(measure, self.training.items.labels))

    def cost(self) -> np.ndarray:
        """Of each confusion. A control without semantics must not see the taxonomy."""
        recipe = self.recipe
        is_control = recipe.measure == NO_MEASURE and METHODS[recipe.method].measure != NO_MEASURE
        if is_control or self.similarity is not None:
            return cost_of(self.similarity, len(self.trained))
        return self._among_trained(1 - self.named.taxonomy.similarity("lcs"))

    def calibrate(self, space: Space) -> Calibration:
        """On the left-out images, or where their look-alikes clearly help them, without those."""
        groups, alike = self.training.items.groups, self.look_alikes
        voter, left_out = self._calibrated(space, groups)
        if voter.decision == "softmax":  # its one trial fit has seen the look-alikes
            return Calibration(voter, left_out, None, False)
        if np.array_equal(groups, alike):
            return Calibration(voter, left_out, left_out, False)
        without = space.apart(self._judges_apart)
        apart = self._answered(voter, without, alike)
        both = left_out.votes_for(without.left_out), apart.votes
        right = (votes.ranking[:, 0] == self.y[apart.rows] for votes in both)
        if not differ_clearly(alike[apart.rows], *right):
            return Calibration(voter, left_out, apart, False)
        voter, apart = self._calibrated(without, alike)
        return Calibration(voter, self._answered(voter, space, groups), apart, True)

    def _calibrated(self, space: Space, groups: np.ndarray) -> tuple[Voter, LeftOut]:
        recipe, count = self.recipe, len(self.trained)
        k = recipe.k or int(space.notes.settings.get("k", DEFAULT_K))
        balance = float(recipe.balance == "equal")
        least_share = 0.0 if recipe.decision == "least-cost" else LEAST_SHARE

        def under(cost: np.ndarray) -> tuple[Voter, np.ndarray, np.ndarray]:
            voter, rows, probabilities = calibrated_probabilities(
                space, self.y, groups, cost, k, recipe.decision
            )
            return replace(voter, balance=balance, least_share=least_share), rows, probabilities

        voter, rows, probabilities = under(self.cost())
        if METHODS[recipe.method].adapts and recipe.decision == "balanced" and len(rows):
            plain, _, plain_probabilities = (
                under(cost_of(None, count)) if space.by_outputs else (voter, rows, probabilities)
            )
            if heeding := within_allowance(voter, probabilities, plain_probabilities, self.y[rows]):
                voter = heeding
            else:
                voter, probabilities = plain, plain_probabilities
            if recipe.balance == "auto":
                voter = favouring_rare_classes(
                    voter, probabilities, plain_probabilities, self.y[rows]
                )
        return voter, LeftOut.of(voter, space, groups, probabilities)

    @staticmethod
    def _answered(voter: Voter, space: Space, groups: np.ndarray) -> LeftOut:
        trial = replace(voter, prototypes=space.validation_prototypes)
        found = left_out_neighbours(space, groups, voter.k) if voter.searches else None
        probabilities = trial.probabilities_from(space.left_out_places(space.left_out), found)
        return LeftOut.of(voter, space, groups, probabilities)

    def place(self, space: Space, X: np.ndarray, vectors: Sequence[np.ndarray]) -> np.ndarray:
        """New images in the space. X is what `learn` took, and `vectors` has each descriptor's."""
        Z = space.projection(X)
        if not self.text:
            return Z
        return with_text(
            Z, vectors[self.training.position(self.text.feature)], self.text, space.notes
        )

    def _among_trained(self, matrix: np.ndarray) -> np.ndarray:
        """A classes × classes matrix for the trained ones, shuffled in that control."""
        order = self.trained
        if self.recipe.measure.startswith(SHUFFLED):
            order = rng_for(self.recipe.seed, "shuffle").permutation(order)
        return matrix[np.ix_(order, order)]

    def _names_alone(self, width: int) -> Space:
        count = len(self.trained)
        nothing, corners = np.zeros((0, count), np.float32), np.eye(count, dtype=np.float32)
        to_zero = Projection(np.zeros(width, np.float32), np.zeros((width, count), np.float32))
        notes = Notes({"method": "semantic-kernel", "text_weight": USUAL_WEIGHT})
        return Space(to_zero, nothing, corners, nothing, np.zeros(0, bool), corners, notes, True)


def with_text(Z: np.ndarray, vectors: np.ndarray, text: LabelText, notes: Notes) -> np.ndarray:
    """Ridge's outputs, with the prior that it was fitted beside."""
    return Z + float(notes.settings["text_weight"]) * text_scores(vectors, text.vectors)
