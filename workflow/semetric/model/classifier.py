"""The one owner of a fitted classifier. Workflow, commands and estimators all use it."""

from collections.abc import MutableMapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from semetric.classification.backoff import Backoff, penalty_for
from semetric.classification.recipe import Recipe
from semetric.classification.space import Notes, Problem, Settings, Space
from semetric.classification.voting import Voter, Votes, calibrate, cost_of
from semetric.dataset.columns import Columns
from semetric.evaluation.classification import (
    TOP,
    Predictions,
    calibration_error,
    classification_scores,
)
from semetric.evaluation.intervals import accuracy_interval
from semetric.grid import NO_MEASURE, SHUFFLED
from semetric.learners.look import Look
from semetric.learners.pca import fit_pca
from semetric.learners.projection import Projection
from semetric.model.classes import Classes
from semetric.model.training_set import RETUNE_GROWTH, TrainingSet
from semetric.neighbours import nearest
from semetric.registry import METHODS, load
from semetric.splits import rng_for
from semetric.taxonomy.graph import Taxonomy

DEFAULT_K = 5


@dataclass(frozen=True)
class LeftOut:
    """Training images, answered by a fit that did not see them."""

    rows: np.ndarray
    votes: Votes


@dataclass(frozen=True)
class Classifier:
    recipe: Recipe
    training: TrainingSet
    classes: Classes
    trained: np.ndarray  # the classes that can be answered
    steps: list[Projection]  # from descriptors into the learned space
    voter: Voter
    validated: np.ndarray  # the share of right backed-off answers at each penalty,
    validation_size: float  # on this many independent images
    notes: Notes
    tuned_on: int  # training images when the settings were chosen
    expected: dict[str, float] = field(default_factory=dict)  # scores of the left-out answers
    left_out: LeftOut | None = None  # not stored

    @classmethod
    def fit(
        cls,
        training: TrainingSet,
        classes: Classes,
        recipe: Recipe,
        kept: Settings | None = None,
        similarity: np.ndarray | None = None,
    ) -> "Classifier":
        """`similarity`, between the classes, stands in for the taxonomy's."""
        X, steps = np.hstack(training.vectors), []
        if METHODS[recipe.method].on_pca:
            steps.append(fit_pca(X, recipe.pca)[0])
            X = steps[-1](X)
        space = cls.learn(X, training, classes, recipe, kept, similarity)
        return cls.calibrated(space, training, classes, recipe, steps, similarity)

    @staticmethod
    def learn(
        X: np.ndarray,
        training: TrainingSet,
        classes: Classes | None,
        recipe: Recipe,
        kept: Settings | None = None,
        similarity: np.ndarray | None = None,
        checkpoint: MutableMapping[str, np.ndarray] | None = None,
    ) -> Space:
        """The first half of `fit`, which does not depend on k. X is what the method takes."""
        labels = training.items.labels
        if similarity is None and classes and recipe.measure != NO_MEASURE:
            every = classes.similarity(recipe.measure.removeprefix(SHUFFLED), labels)
            similarity = _among(np.unique(classes.numbers(labels)), every, recipe)
        y, rng = np.unique(labels, return_inverse=True)[1], rng_for(recipe.seed, "metric")
        given = X, y, training.items.links, training.held_out, similarity
        problem = Problem(*given, rng, recipe.training, checkpoint, kept or {})
        return load(METHODS[recipe.method].code)(problem)

    @classmethod
    def calibrated(
        cls,
        space: Space,
        training: TrainingSet,
        classes: Classes,
        recipe: Recipe,
        steps: Sequence[Projection] = (),
        similarity: np.ndarray | None = None,
    ) -> "Classifier":
        """The second half of `fit`. `steps` led from the descriptors to what the method took."""
        items = training.items
        trained, y = np.unique(classes.numbers(items.labels), return_inverse=True)
        cost = _among(trained, 1 - classes.taxonomy.similarity("lcs"), recipe)
        is_control = recipe.measure == NO_MEASURE and METHODS[recipe.method].measure != NO_MEASURE
        if is_control or similarity is not None:
            cost = cost_of(similarity, len(trained))
        k = recipe.k or int(space.notes.settings.get("k", DEFAULT_K))
        voter, rows, votes = calibrate(space, y, items.links, cost, k, recipe.decision)
        backoff = Backoff(classes.taxonomy, trained)
        validated = backoff.curve(votes.probabilities, trained[y[rows]])[:, 0]
        fitted = cls(
            *(recipe, training, classes, trained, [*steps, space.projection], voter),
            *(validated, len(rows), space.notes, len(items)),
            left_out=LeftOut(rows, votes),
        )
        return fitted.expecting(fitted.assess(votes, items[rows])) if len(rows) else fitted

    def updated(self, training: TrainingSet, classes: Classes) -> "Classifier":
        """Fitted again by the same method. Its settings stay too, until the data outgrow them."""
        kept, outgrown = self.notes.settings, len(training) > RETUNE_GROWTH * self.tuned_on
        if outgrown:
            kept = {name: value for name, value in kept.items() if name == "method"}
        fitted = self.fit(training, classes, self.recipe, kept)
        return fitted if outgrown else replace(fitted, tuned_on=self.tuned_on)

    def knowing(self, labels: np.ndarray) -> "Classifier":
        """With a place in the taxonomy for these labels too, so that their images can be scored."""
        classes = self.classes.with_labels(labels)
        return replace(self, classes=classes, trained=classes.numbers(self.labels))

    @property
    def labels(self) -> np.ndarray:
        """The names of the probabilities' columns."""
        return self.classes.labels[self.trained]

    @property
    def taxonomy(self) -> Taxonomy:
        return self.classes.taxonomy

    @property
    def method(self) -> str:
        """With what `auto` chose: "auto (semantic-kernel)"."""
        inner = self.notes.settings.get("method")
        return f"{self.recipe.method} ({inner})" if inner else self.recipe.method

    def place(self, vectors: Sequence[np.ndarray]) -> np.ndarray:
        Z = np.hstack(vectors)
        for step in self.steps:
            Z = step(Z)
        return Z

    def votes(self, vectors: Sequence[np.ndarray]) -> Votes:
        return self.voter(self.place(vectors))

    @cached_property
    def backoff(self) -> Backoff:
        return Backoff(self.taxonomy, self.trained)

    def penalty(self, accuracy: float | None = None) -> float:
        """What backing off must charge for an error, to reach this accuracy in percent."""
        return penalty_for(accuracy or self.recipe.backoff, self.validated, self.validation_size)

    @cached_property
    def look(self) -> Look:
        return Look.of(self.training.vectors)

    @cached_property
    def training_looks(self) -> np.ndarray:
        return self.look(self.training.vectors)

    def look_alikes(
        self, vectors: Sequence[np.ndarray], count: int, links: np.ndarray | None = None
    ) -> np.ndarray:
        """Rows of the training images that look most alike, outside the images' own `links`.

        Format 1 has only those that vote.
        """
        if not self.training.complete:
            return nearest(self.place(vectors), self.voter.reference, count)[0]
        apart = None if links is None else (links, self.training.items.links)
        return nearest(self.look(vectors), self.training_looks, count, apart)[0]

    def assess(self, votes: Votes, items: Columns) -> Predictions:
        """These answers against the items' labels."""
        truth, ranking = self.classes.numbers(items.labels), self.trained[votes.ranking[:, :TOP]]
        confidence = votes.probabilities[np.arange(len(truth)), votes.ranking[:, 0]]
        scores = classification_scores(truth, ranking, self.trained[votes.likeliest], self.taxonomy)
        scores["calibration_error"] = calibration_error(confidence, ranking[:, 0] == truth)
        chosen = self.backoff.curve(votes.probabilities, truth, np.array([self.penalty()]))[0]
        scores |= {"backoff_accuracy": 100 * chosen[0], "backoff_specificity": chosen[1]}
        costs = 1 - self.taxonomy.similarity("lcs")[truth, ranking[:, 0]]
        curve = self.backoff.curve(votes.probabilities, truth)
        per_image = items.ids, items.links, truth, ranking, confidence, costs
        return Predictions(*per_image, curve, scores, self.notes)

    def assess_held_out(self) -> Predictions | None:
        """On the validation images, which every method leaves out."""
        assert self.left_out
        if not (common := self.training.held_out[self.left_out.rows]).any():
            return None
        items = self.training.items[self.left_out.rows[common]]
        return self.assess(self.left_out.votes[common], items)

    def expecting(self, found: Predictions, kind: str = "left_out") -> "Classifier":
        """With these scores as the ones to expect. They are of "left_out" or of "test" images."""
        _, low, high = accuracy_interval(found.links, found.right)
        scores = {"accuracy": found.scores["accuracy"], "accuracy_low": low, "accuracy_high": high}
        scores |= {name: found.scores[name] for name in ("macro_accuracy", "hierarchical_cost")}
        return replace(self, expected=scores | {f"{kind}_images": len(found.ids)})


def _among(trained: np.ndarray, matrix: np.ndarray, recipe: Recipe) -> np.ndarray:
    """A classes × classes matrix for the trained ones, shuffled if the recipe is that control."""
    if recipe.measure.startswith(SHUFFLED):
        trained = rng_for(recipe.seed, "shuffle").permutation(trained)
    return matrix[np.ix_(trained, trained)]
