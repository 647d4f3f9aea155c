"""The one owner of a fitted classifier. Workflow, commands and estimators all use it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from semetric.blocks import in_blocks
from semetric.classification.backoff import Backoff, penalty_for
from semetric.classification.filing import LeftOutAnswers
from semetric.classification.novelty import Novelty
from semetric.classification.recipe import Recipe
from semetric.classification.space import Notes, Space
from semetric.classification.voting import Voter, Votes
from semetric.dataset.columns import Columns
from semetric.dataset.taxonomy_files.placement import lineage_names
from semetric.errors import InputError, named
from semetric.evaluation.classification import (
    Predictions,
    calibration_error,
    classification_scores,
)
from semetric.learners.grid_walk import Settings
from semetric.learners.pca import fit_pca
from semetric.learners.projection import Projection, fused
from semetric.model.classes import Classes
from semetric.model.classification_problem import ClassificationProblem, LeftOut, with_text
from semetric.model.expectations import left_out_expectations
from semetric.model.label_texts import LabelText
from semetric.model.training_set import RETUNE_GROWTH, TrainingSet
from semetric.neighbours import nearest
from semetric.registry import METHODS
from semetric.splits import independent_count
from semetric.taxonomy.graph import ADDED_ROOT, Taxonomy


@dataclass(frozen=True)
class Classifier:
    recipe: Recipe
    training: TrainingSet
    classes: Classes
    trained: np.ndarray  # the classes that can be answered
    fusion: list[Projection]  # for each of several descriptors
    steps: list[Projection]  # from there into the learned space
    text: LabelText | None
    voter: Voter
    validated: np.ndarray  # the share of right backed-off answers at each penalty,
    validation_size: float  # on this many independent images
    notes: Notes
    tuned_on: int  # training images when the settings were chosen
    novelty: Novelty | None = None
    expected: dict[str, float] = field(default_factory=dict)
    rests_apart: bool = False  # calibrated with look-alikes left out together
    left_out_answers: LeftOutAnswers | None = None  # those that it was calibrated on
    left_out: LeftOut | None = None  # not stored
    left_out_apart: LeftOut | None = None  # likewise, with look-alikes left out together

    @classmethod
    def fit(
        cls,
        problem: ClassificationProblem,
        kept: Settings | None = None,
        fusion: list[Projection] | None = None,
    ) -> "Classifier":
        """`kept` and `fusion` are an earlier fit's choices, which are then not made again."""
        fusion, steps = fusion or problem.fusion(), []
        X = fused(fusion, problem.training.vectors)
        if METHODS[problem.recipe.method].on_pca:
            steps.append(fit_pca(X, problem.recipe.pca)[0])
            X = steps[-1](X)
        return cls.calibrated(problem, problem.learn(X, bool(fusion), kept), fusion, steps)

    @classmethod
    def calibrated(
        cls,
        problem: ClassificationProblem,
        space: Space,
        fusion: Sequence[Projection] = (),
        steps: Sequence[Projection] = (),
    ) -> "Classifier":
        """The second half of `fit`, which the workflow repeats for each k."""
        training, trained, found = problem.training, problem.trained, problem.calibrate(space)
        relied_on = found.apart if found.apart and found.rests_apart else found.left_out
        rows, votes, voter = relied_on.rows, relied_on.votes, found.voter
        backoff, novelty = Backoff(problem.named.taxonomy, trained), None
        if training.vectors and len(rows):
            regrouped = replace(training, items=replace(training.items, groups=relied_on.groups))
            novelty = (regrouped if found.rests_apart else training).novelty(rows, relied_on.doubts)
        fitted = cls(
            recipe=problem.recipe,
            training=training,
            classes=problem.named,
            trained=trained,
            fusion=list(fusion),
            steps=[*steps, space.projection],
            text=problem.text,
            voter=voter,
            validated=backoff.curve(votes.probabilities, trained[problem.y[rows]])[:, 0],
            validation_size=independent_count(relied_on.groups[rows]),
            notes=replace(space.notes, settings=space.notes.settings | _leanings(voter, fusion)),
            tuned_on=len(training),
            novelty=novelty,
            rests_apart=found.rests_apart,
            left_out_answers=LeftOutAnswers.of(
                rows, relied_on.groups[rows], votes, problem.y[rows]
            ),
            left_out=found.left_out,
            left_out_apart=found.apart,
        )
        return replace(fitted, expected=left_out_expectations(found, training.items, fitted.assess))

    def refitted(self, rows: np.ndarray | None = None) -> "Classifier":
        """Fitted again with the same settings, on all its images or on those of a mask."""
        training = self.training if rows is None else self.training[rows]
        problem = ClassificationProblem(training, self.classes, self.recipe, self.text)
        return self.fit(problem, self.notes.settings, self.fusion)

    def updated(
        self, training: TrainingSet, classes: Classes, text: LabelText | None
    ) -> "Classifier":
        """Fitted again by the same method. Its settings stay too, until the data outgrow them."""
        problem = ClassificationProblem(training, classes, self.recipe, text)
        if len(training) > RETUNE_GROWTH * self.tuned_on:
            return self.fit(
                problem, {n: v for n, v in self.notes.settings.items() if n == "method"}
            )
        return replace(self.fit(problem, self.notes.settings, self.fusion), tuned_on=self.tuned_on)

    def knowing(self, labels: np.ndarray) -> "Classifier":
        """With a place in the taxonomy for these labels too, so that their images can be scored."""
        classes = self.classes.with_labels(labels)
        return replace(self, classes=classes, trained=classes.numbers(self.labels))

    @cached_property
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

    def text_notices(self) -> list[str]:
        imageless = sorted(set(self.labels) - set(self.training.items.labels))
        if not self.text or self.notes.settings["text_weight"]:
            return [f"classes known by their name alone: {named(imageless)}"] * bool(imageless)
        lost = f", and so {named(imageless)} cannot be predicted" if imageless else ""
        return [f"the labels' names say nothing about the images. They are not used{lost}"]

    def place(self, vectors: Sequence[np.ndarray]) -> np.ndarray:
        Z = fused(self.fusion, vectors)
        for step in self.steps:
            Z = step(Z)
        if not self.text:
            return Z
        return with_text(
            Z, vectors[self.training.position(self.text.feature)], self.text, self.notes
        )

    @cached_property
    def reference(self) -> np.ndarray:
        """Every training image in the learned space. Ridge's voter keeps few of a large set."""
        kept = self.voter.reference
        return kept if len(kept) == len(self.training) else self.place(self.training.vectors)

    def votes(self, vectors: Sequence[np.ndarray], allowed: np.ndarray | None = None) -> Votes:
        return self.voter(self.place(vectors), allowed)

    @cached_property
    def backoff(self) -> Backoff:
        return Backoff(self.taxonomy, self.trained)

    @cached_property
    def concepts(self) -> list[str]:
        """What to call each node of the taxonomy."""
        return self.taxonomy.plain_names(self.classes.labels.tolist())

    def lineage(self, label: int) -> tuple[tuple[str, ...], np.ndarray]:
        """The concepts above one of the `labels`, broadest first, and a mask of each's labels."""
        line = [n for n in self._lineages[self.trained[label]] if self.concepts[n] != ADDED_ROOT]
        return tuple(self._lineage_names[node] for node in line), self._below[line]

    @cached_property
    def _lineage_names(self) -> list[str]:
        classes = self.classes
        return lineage_names(self.taxonomy, classes.labels.tolist(), classes.taxonomy_source)

    @cached_property
    def _lineages(self) -> list[list[int]]:
        return self.taxonomy.lineages()

    @cached_property
    def _below(self) -> np.ndarray:
        return np.ascontiguousarray(self.taxonomy.under[self.trained].T)

    def penalty(self, accuracy: float | None = None) -> float:
        """What backing off must charge for an error, to reach this accuracy in percent."""
        return penalty_for(accuracy or self.recipe.backoff, self.validated, self.validation_size)

    @cached_property
    def _is_judged(self) -> np.ndarray:
        """For each of the `labels`, whether it had a left-out image."""
        assert self.left_out_answers
        return np.isin(
            self.labels, np.unique(self.training.items.labels[self.left_out_answers.rows])
        )

    @property
    def unjudged(self) -> list[str]:
        """The classes that the promises say nothing of. Models before format 4 name none."""
        return self.labels[~self._is_judged].tolist() if self.left_out_answers else []

    def threshold(self, precision: float) -> float:
        """The least confidence at which this percentage of answers is right. It may be infinite."""
        if not self.left_out_answers:
            raise InputError(
                "this model is too old to know which answers reach a precision. "
                "Make it again with `semetric update` or `semetric fit`"
            )
        return self.left_out_answers.threshold(precision)

    def accepts(self, answers: np.ndarray, confidences: np.ndarray, precision: float) -> np.ndarray:
        """A mask of the answers, given as places in `labels`, that may be filed unseen."""
        return (confidences >= self.threshold(precision)) & self._is_judged[answers]

    def accepted_share(self, precision: float) -> float:
        """The percentage of left-out answers that are accepted at this precision."""
        if np.isinf(self.threshold(precision)):
            return 0.0
        own = self.left_out_answers
        assert own
        return 100 * float(self.accepts(own.answers, own.confidences, precision).mean())

    def novelties(self, vectors: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """Each image's novelty, and the chance that it is not of its likeliest class."""
        assert self.novelty
        Z = self.place(vectors)
        doubts = self.voter.doubts(Z, self.voter.probabilities(Z))
        return self.novelty(np.hstack([self.look_alikes(vectors, 1)[1], doubts])), doubts[:, 0]

    def look_alikes(
        self, vectors: Sequence[np.ndarray], count: int, groups: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """As `TrainingSet.look_alikes`. Format 1 has only the images that vote."""
        if not self.training.complete:
            return nearest(self.place(vectors), self.voter.reference, count)
        return self.training.look_alikes(vectors, count, groups)

    def probabilities(self, vectors: Sequence[np.ndarray]) -> np.ndarray:
        return self.voter.probabilities(self.place(vectors))

    def classes_under(self, concept: str) -> np.ndarray | None:
        """A mask of the `labels` at or below a concept. None if the taxonomy lacks it."""
        node = self.taxonomy.find(concept, self.classes.labels.tolist())
        return None if node is None else self.taxonomy.under[self.trained, node]

    def meanings(
        self, probabilities: np.ndarray, similarity: np.ndarray | None = None
    ) -> np.ndarray:
        """Rows whose inner product is the similarity to expect between two images' classes."""
        root = self._lcs_root if similarity is None else _root(similarity)
        return in_blocks(
            lambda rows: (probabilities[rows] @ root).astype(np.float32),
            len(probabilities),
            8 * len(root),
        )

    @cached_property
    def lcs(self) -> np.ndarray:
        """Between the `labels`."""
        return self.taxonomy.similarity("lcs")[np.ix_(self.trained, self.trained)]

    @cached_property
    def _lcs_root(self) -> np.ndarray:
        return _root(self.lcs)

    def assess(self, votes: Votes, items: Columns) -> Predictions:
        """These answers against the items' labels."""
        truth, ranking = self.classes.numbers(items.labels), self.trained[votes.ranking]
        confidence = votes.probabilities[np.arange(len(truth)), votes.ranking[:, 0]]
        scores = classification_scores(truth, ranking, self.trained[votes.likeliest], self.taxonomy)
        scores["calibration_error"] = calibration_error(confidence, ranking[:, 0] == truth)
        scores |= self.backoff.scores(votes.probabilities, truth, self.penalty())
        costs = 1 - self.taxonomy.similarity("lcs")[truth, ranking[:, 0]]
        per_image = items.ids, items.groups, truth, ranking, confidence, costs
        return Predictions(*per_image, np.zeros((0, 2)), scores, self.notes, {})


def _root(similarity: np.ndarray) -> np.ndarray:
    values, axes = np.linalg.eigh(similarity)
    return (axes * np.sqrt(np.maximum(values, 0))) @ axes.T


def _leanings(voter: Voter, fusion: Sequence[Projection]) -> Settings:
    found: Settings = {"weights": "+".join(f"{part.scale**2:.2f}" for part in fusion)}
    found |= {"error_weight": voter.error_weight or 0, "balance": voter.balance}
    return {name: value for name, value in found.items() if value}
