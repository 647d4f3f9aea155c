"""The one owner of a fitted tagger. The workflow and the commands both use it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from semetric.annotation.annotator import Annotator
from semetric.annotation.corpus import Images
from semetric.annotation.pairs import Neighbourhoods
from semetric.annotation.protocols import batch_scores, label_chances
from semetric.annotation.scores import top_tags
from semetric.annotation.settings import State, Validation
from semetric.classification.novelty import Novelty
from semetric.dataset.columns import Columns
from semetric.dataset.keyword_tree import KeywordTree, words_in
from semetric.evaluation.annotation import Tagged, f1_interval
from semetric.model.tagging_problem import GlobalMetric, LabelMetrics, TaggingProblem
from semetric.model.training_set import RETUNE_GROWTH, TrainingSet
from semetric.registry import ANNOTATORS, load


@dataclass(frozen=True)
class Tagger:
    problem: TaggingProblem
    state: State
    tuned_on: int  # training images when the kernel's settings were chosen
    novelty: Novelty | None = None
    expected: dict[str, float] = field(default_factory=dict)  # scores on the held-out images
    validation: Validation | None = None  # not stored

    @classmethod
    def fit(
        cls,
        problem: TaggingProblem,
        found: Neighbourhoods | None = None,
        start: GlobalMetric | None = None,
        shards: Sequence[LabelMetrics] = (),
        kept: State | None = None,
    ) -> "Tagger":
        """The steps that the method starts from are taken here, unless their results are given."""
        entry, state = ANNOTATORS[problem.recipe.method], (kept or State()).copy()
        if entry.on_pairs:
            found = found or problem.neighbourhoods()
        if entry.starts_from != "base":
            start = start or problem.global_metric(problem.neighbourhoods())
            state["u"], state["v"] = start.u, start.v
        if start and entry.starts_from == "label":
            filled = [s for s in shards or [problem.label_metrics(start)] if len(s.columns)]
            order = np.argsort(np.concatenate([shard.columns for shard in filled]))
            state["label_u"], state["label_v"], state["label_b"] = (
                np.concatenate([getattr(shard, name) for shard in filled])[order] for name in "uvb"
            )
        annotator = load(entry.code)(problem.corpus, state)
        validation = annotator.train(problem.sample(found), problem.training.held_out)
        return cls(problem, annotator.state, len(problem.training), validation=validation)

    def calibrated(self, found: Tagged | None = None, kind: str = "left_out") -> "Tagger":
        """Ready to store: it knows what is strange, and which scores to expect.

        Those are `found`, or else the held-out images'.
        """
        held_out, count = self.training.held_out, len(self.training)
        novelty = self.training.novelty(np.arange(count), np.empty((count, 0)))
        found = found or self.assess(
            self.problem.corpus.images[held_out], self.training.items[held_out]
        )
        f1, low, high = f1_interval([found], "independent")
        scores = {"f1": f1, "f1_low": max(low, 0), "f1_high": min(high, 100)}
        scores |= {name: found.scores("independent")[name] for name in ("precision", "recall")}
        return replace(self, novelty=novelty, expected=scores | {f"{kind}_images": len(found.ids)})

    def updated(self, training: TrainingSet, tree: KeywordTree) -> "Tagger":
        """Fitted again by the same method. Its kernel stays too, until the data outgrow it."""
        problem = TaggingProblem.of(training, tree, self.problem.recipe)
        if "penalty" not in self.state or len(training) > RETUNE_GROWTH * self.tuned_on:
            return self.fit(problem).calibrated()
        kept = State(gammas=self.state["gammas"], penalty=self.state["penalty"])
        return replace(self.fit(problem, kept=kept).calibrated(), tuned_on=self.tuned_on)

    @property
    def training(self) -> TrainingSet:
        return self.problem.training

    @property
    def labels(self) -> np.ndarray:
        return np.array(self.problem.vocabulary, object)

    @property
    def method(self) -> str:
        return self.problem.recipe.method

    @cached_property
    def annotator(self) -> Annotator:
        return load(ANNOTATORS[self.method].code)(self.problem.corpus, self.state)

    def tags(self, images: Images) -> tuple[np.ndarray, np.ndarray]:
        """Each image's five keywords, surest first, and the chance of each."""
        columns, chances = self.annotator.tags(self.annotator.scores(images))
        return self.labels[columns], chances

    def chances(self, vectors: Sequence[np.ndarray]) -> np.ndarray:
        return self._chances(self.problem.queries(vectors))

    def left_out_chances(self) -> np.ndarray:
        """Of each training image, from the images outside its group."""
        return self._chances(self.problem.corpus.images)

    def _chances(self, images: Images) -> np.ndarray:
        scores = self.annotator.scores(images)
        return label_chances(scores, self.state["levels"], self.state["confidence"])

    def classes_under(self, concept: str) -> np.ndarray:
        """A mask of the `labels` at or below a keyword or a concept."""
        words = self.problem.vocabulary
        lines = zip(words, self.problem.tree.ancestors(words), strict=True)
        return np.array([concept in (word, *above) for word, above in lines])

    @staticmethod
    def meanings(chances: np.ndarray) -> np.ndarray:
        """Rows whose inner product is the cosine between two images' keywords."""
        lengths = np.linalg.norm(chances, axis=1, keepdims=True)
        return (chances / np.maximum(lengths, 1e-12)).astype(np.float32)

    def assess(self, images: Images, items: Columns) -> Tagged:
        """The tags under both protocols, beside the items' own. Keywords that it lacks count."""
        scores, known = self.annotator.scores(images), self.problem.vocabulary
        independent, confidence = self.annotator.tags(scores)
        tags = {"independent": independent, "batch": top_tags(batch_scores(scores))}
        unseen = sorted({*words_in(items.tags)} - {*known})
        frequencies = np.pad(self.problem.corpus.labels.sum(axis=0), (0, len(unseen)))
        truth = self.problem.tree.indicators(items.tags, known + unseen)
        labels = np.array(known + unseen, object)
        return Tagged(items.ids, items.links, labels, frequencies, truth, tags, confidence)
