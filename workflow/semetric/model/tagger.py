"""The one owner of a fitted tagger. The workflow and the commands both use it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from semetric.annotation.annotator import Annotator, Scores
from semetric.annotation.keywords import Keywords
from semetric.annotation.pairs import Neighbourhoods
from semetric.annotation.protocols import batch_scores
from semetric.annotation.scores import top_tags
from semetric.annotation.settings import State, Validation
from semetric.classification.novelty import Novelty
from semetric.dataset.columns import Columns
from semetric.dataset.taxonomy_files.keyword_taxonomy import KeywordTaxonomy, words_in
from semetric.evaluation.annotation import KEYWORDS, Tagged, f1_interval
from semetric.model.tagging_problem import GlobalMetric, LabelMetrics, TaggingProblem
from semetric.model.training_set import RETUNE_GROWTH, TrainingSet
from semetric.registry import ANNOTATORS, load

EXPECTED = ("precision", "recall", "micro_precision", "micro_recall")
TRUSTED_F1 = 50


@dataclass(frozen=True)
class Tagger:
    problem: TaggingProblem
    state: State
    tuned_on: int  # training images when the kernel's settings were chosen
    novelty: Novelty | None = None
    expected: dict[str, float] = field(default_factory=dict)  # scores on the held-out images
    tuning: Validation | None = None  # these two are not stored
    validation: Tagged | None = None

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
        annotator, training = load(entry.code)(problem.corpus, state), problem.training
        tuning, (rows, scores) = annotator.train(problem.sample(found), training.validation)
        tagger = cls(problem, annotator.state, len(training))
        tagger.keywords.fit(scores, problem.corpus.labels[rows], training.items.groups[rows])
        own = training.validation[rows]
        validation = tagger.assess(scores.of(own), training.items[rows[own]])
        return replace(tagger, tuning=tuning, validation=validation)

    def calibrated(self, found: Tagged | None = None, kind: str = "left_out") -> "Tagger":
        """Ready to store: it knows what is strange, and which scores to expect.

        Those are `found`, or else the held-out images'.
        """
        found, count = found or self.validation, len(self.training)
        assert found
        novelty = self.training.novelty(np.arange(count), np.empty((count, 0)))
        scores: dict[str, float] = {}
        for name, protocol in (("f1", "independent"), ("micro_f1", KEYWORDS)):
            f1, low, high = f1_interval([found], protocol)
            scores |= {name: f1, f"{name}_low": max(low, 0), f"{name}_high": min(high, 100)}
        every = found.scores("independent") | found.keyword_scores()
        scores |= {name: every[name] for name in EXPECTED}
        return replace(self, novelty=novelty, expected=scores | {f"{kind}_images": len(found.ids)})

    def updated(self, training: TrainingSet, tree: KeywordTaxonomy) -> "Tagger":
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

    @cached_property
    def concepts(self) -> np.ndarray:
        """The `labels`, then the broader concepts that can stand in for them."""
        words = self.problem.vocabulary
        return np.array(words + self.problem.tree.broader(words), object)

    @cached_property
    def keywords(self) -> Keywords:
        names = self.concepts.tolist()
        below = self.problem.tree.indicators(names, names) & ~np.eye(len(names), dtype=bool)
        return Keywords(self.state, self.problem.corpus.labels.sum(axis=0), below)

    @property
    def weak_labels(self) -> list[str]:
        """Those that are missed or wrongly given so often that they cannot be trusted."""
        f1 = self.state.get("keyword_f1")
        return [] if f1 is None else self.labels[f1 < TRUSTED_F1].tolist()

    def scores(self, vectors: Sequence[np.ndarray]) -> Scores:
        return self.annotator.scores(self.problem.queries(vectors))

    def tags(self, scores: Scores, probabilities: np.ndarray) -> np.ndarray:
        """Each image's five labels under `independent`, the likeliest first."""
        tags = top_tags(scores.independent / self.state["levels"])
        order = np.argsort(-np.take_along_axis(probabilities, tags, axis=1), axis=1, kind="stable")
        return np.take_along_axis(tags, order, axis=1)

    def probabilities(self, vectors: Sequence[np.ndarray]) -> np.ndarray:
        return self._probabilities(self.scores(vectors))

    def left_out_probabilities(self) -> np.ndarray:
        """Of each training image, from the images outside its group."""
        return self._probabilities(self.annotator.scores(self.problem.corpus.images))

    def _probabilities(self, scores: Scores) -> np.ndarray:
        return self.keywords.probabilities(scores)[:, : len(self.labels)]

    def classes_under(self, concept: str) -> np.ndarray:
        """A mask of the `labels` at or below a keyword or a concept."""
        words = self.problem.vocabulary
        lines = zip(words, self.problem.tree.ancestors(words), strict=True)
        return np.array([concept in (word, *above) for word, above in lines])

    @staticmethod
    def meanings(probabilities: np.ndarray) -> np.ndarray:
        """Rows whose inner product is the cosine between two images' keywords."""
        lengths = np.linalg.norm(probabilities, axis=1, keepdims=True)
        return (probabilities / np.maximum(lengths, 1e-12)).astype(np.float32)

    def assess(self, scores: Scores, items: Columns) -> Tagged:
        """Its tags and keywords, beside the items' own. Keywords that it lacks count."""
        probabilities, known = self._probabilities(scores), self.problem.vocabulary
        tags = {
            "independent": self.tags(scores, probabilities),
            "batch": top_tags(batch_scores(scores.batch)),
        }
        unseen = sorted({*words_in(items.tags)} - {*known})
        probabilities = np.pad(probabilities, ((0, 0), (0, len(unseen))))
        return Tagged(
            ids=items.ids,
            groups=items.groups,
            labels=np.array(known + unseen, object),
            frequencies=np.pad(self.keywords.frequencies, (0, len(unseen))),
            truth=self.problem.tree.indicators(items.tags, known + unseen),
            tags=tags,
            keywords=probabilities >= self.keywords.threshold(),
            probabilities=probabilities.astype(np.float32),
        )
