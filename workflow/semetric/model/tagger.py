"""The one owner of a fitted tagger. The workflow and the commands both use it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from semetric.annotation.annotator import Annotator, LeftOut, Scores
from semetric.annotation.corpus import Corpus
from semetric.annotation.keywords import Keywords
from semetric.annotation.pairs import Neighbourhoods
from semetric.annotation.protocols import batch_scores
from semetric.annotation.scores import counts, set_f1, top_tags
from semetric.annotation.settings import State, Validation
from semetric.classification.apart import differ_clearly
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
        method, sample = load(entry.code), problem.sample(found)
        corpus = problem.with_look_alikes if method.heeds_look_alikes else None
        annotator = method(problem.corpus if corpus is None else corpus, state)
        annotator.learn(sample)
        tagger, left_out = cls._chosen(problem, annotator, sample.rng)
        return tagger if corpus is None else tagger._apart(annotator, left_out, sample.rng)

    @classmethod
    def _chosen(
        cls, problem: TaggingProblem, annotator: Annotator, rng: np.random.Generator
    ) -> tuple["Tagger", LeftOut]:
        """With the settings and the calibration that this annotator's left-out scores give."""
        corpus, (tuning, left_out) = annotator.corpus, annotator.choose(problem.validation, rng)
        tagger, rows = cls(problem, annotator.state, len(corpus)), left_out.rows
        tagger.keywords.fit(left_out.scores, corpus.labels[rows], corpus.groups[rows])
        validation = tagger._assess_held_out(left_out, corpus)
        return replace(tagger, tuning=tuning, validation=validation), left_out

    def _apart(self, annotator: Annotator, plain: LeftOut, rng: np.random.Generator) -> "Tagger":
        """With a second figure, and resting on that one where the two differ clearly."""
        assert self.validation
        if annotator.corpus.alike is None:
            self.state["scores_apart"] = _f1_scores(self.validation)
            return self
        corpus = annotator.corpus.apart
        other = type(annotator)(corpus, self.state | annotator.left_out_apart)
        judging = corpus.judges[plain.rows]
        rows = plain.rows[judging]
        apart = LeftOut(rows, other.scores(corpus.images[rows]))
        both = (
            set_f1(*counts(corpus.labels[rows], self._holding(scores), axis=1)) / 100
            for scores in (plain.scores.of(judging), apart.scores)
        )
        if not differ_clearly(corpus.groups[rows], *both):
            self.state["scores_apart"] = _f1_scores(self._assess_held_out(apart, corpus))
            return self

        tagger = self._chosen(self.problem, other, rng)[0]
        assert tagger.validation
        tagger.state.update({"scores_apart": _f1_scores(tagger.validation), "rests_apart": True})
        # The audit, and the choice between methods, go by the images' own groups.
        for name in ("left_out", "probe_left_out"):
            if name in self.state:
                tagger.state[name] = self.state[name]
        held = plain.rows[self.problem.validation[plain.rows]]
        scores = tagger.annotator.scores(self.problem.corpus.images[held])
        return replace(
            tagger,
            tuning=tagger.annotator.validation(held, scores),
            validation=tagger._assess_held_out(LeftOut(held, scores), self.problem.corpus),
        )

    def _assess_held_out(self, left_out: LeftOut, corpus: Corpus) -> Tagged:
        rows = left_out.rows[is_held := self.problem.validation[left_out.rows]]
        items = replace(self.training.items[rows], groups=corpus.groups[rows])
        return self.assess(left_out.scores.of(is_held), items)

    def _holding(self, scores: Scores) -> np.ndarray:
        return self._probabilities(scores) >= self.keywords.threshold()

    def calibrated(self, found: Tagged | None = None) -> "Tagger":
        """Ready to store: it knows what is strange, and which scores to expect.

        Those are the held-out images', which `found` has where another job fitted the state.
        """
        found, training = found or self.validation, self.training
        assert found
        if self.rests_apart and (corpus := self.problem.with_look_alikes) is not None:
            training = replace(training, items=replace(training.items, groups=corpus.apart.groups))
        novelty = training.novelty(np.arange(len(training)), np.empty((len(training), 0)))
        scores, apart = _f1_scores(found), self.state.get("scores_apart", {})
        scores |= {name.replace("f1", "f1_apart"): value for name, value in apart.items()}
        every = found.scores("independent") | found.keyword_scores()
        scores |= {name: every[name] for name in EXPECTED}
        return replace(self, novelty=novelty, expected=scores | {"left_out_images": len(found.ids)})

    def updated(self, training: TrainingSet, tree: KeywordTaxonomy) -> "Tagger":
        """Fitted again by the same method. Its kernel stays too, until the data outgrow it."""
        problem = TaggingProblem.of(training, tree, self.problem.recipe)
        if "penalty" not in self.state or len(training) > RETUNE_GROWTH * self.tuned_on:
            return self.fit(problem).calibrated()
        kept = State(gammas=self.state["gammas"], penalty=self.state["penalty"])
        if any(self.annotator.setting(purpose).probe for purpose in Scores._fields):
            kept["probe_settings"] = self.state["probe_settings"]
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

    @property
    def rests_apart(self) -> bool:
        """Whether its settings and thresholds come from images left out with their look-alikes."""
        return self.state.get("rests_apart", False)

    @property
    def chosen(self) -> dict[str, float]:
        """Each feature's share of the kernel, and each learner's share in the keywords' blend."""
        if "gammas" not in self.state:
            return {}
        names, gammas = [d.name for d in self.training.descriptors], self.state["gammas"]
        _, votes, _, probe = self.annotator.setting("keywords")
        blend = {"ridge": (1 - votes) * (1 - probe), "probe": (1 - votes) * probe, "votes": votes}
        shares = dict(zip(names, gammas / gammas.sum(), strict=True)) | blend
        return {name: round(float(share), 2) for name, share in shares.items()}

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
        """Of each training image, from the images outside its group.

        An adapted network has learned its images' labels, wrong ones too, so it is left out.
        """
        if self.training.seen.any():
            return self._frozen().left_out_probabilities()
        return self._probabilities(self.annotator.scores(self.problem.corpus.images))

    def _frozen(self) -> "Tagger":
        """Fitted without the adapted parts. The first of the others takes over their weight."""
        whole, kept = self.training, State()
        frozen = [n for n, part in enumerate(whole.descriptors) if part.seen is None]
        descriptors = [whole.descriptors[n] for n in frozen]
        vectors = [whole.vectors[n] for n in frozen]
        if "gammas" in self.state:
            kept = State(gammas=self.state["gammas"][frozen], penalty=self.state["penalty"])
            kept["gammas"][0] += self.state["gammas"].sum() - kept["gammas"].sum()
        training = replace(whole, descriptors=descriptors, vectors=vectors)
        problem = TaggingProblem.of(training, self.problem.tree, self.problem.recipe)
        return self.fit(problem, kept=kept)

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


def _f1_scores(found: Tagged) -> dict[str, float]:
    """Of the five tags and of the keywords that hold, with their intervals."""
    scores: dict[str, float] = {}
    for name, protocol in (("f1", "independent"), ("micro_f1", KEYWORDS)):
        f1, low, high = f1_interval([found], protocol).within(0, 100)
        scores |= {name: f1, f"{name}_low": low, f"{name}_high": high}
    return scores
