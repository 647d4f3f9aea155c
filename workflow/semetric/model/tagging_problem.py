"""A training set as annotators see it, and the steps that some of them start from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from semetric.annotation.annotator import Sample
from semetric.annotation.corpus import Corpus, Images, WeightedMetric, feature_scales, prepared
from semetric.annotation.pairs import Neighbourhoods, find_neighbourhoods
from semetric.annotation.scores import counts, micro_f1
from semetric.annotation.settings import State, TaggerRecipe
from semetric.annotation.standardising import fit_standardising, standardised_corpus
from semetric.blocks import in_threads, with_progress
from semetric.dataset.taxonomy_files.keyword_taxonomy import KeywordTaxonomy, words_in
from semetric.errors import InputError
from semetric.model.training_set import TrainingSet
from semetric.splits import rng_for

PILOT_THRESHOLDS = np.arange(2, 13) / 20


@dataclass(frozen=True)
class GlobalMetric:
    """The one metric that every label's own starts from, and the neighbourhoods under it."""

    u: np.ndarray
    v: np.ndarray
    found: Neighbourhoods


@dataclass(frozen=True)
class LabelMetrics:
    columns: np.ndarray  # the labels that the other fields have a row for
    u: np.ndarray
    v: np.ndarray
    b: np.ndarray


@dataclass(frozen=True)
class TaggingProblem:
    training: TrainingSet
    tree: KeywordTaxonomy
    recipe: TaggerRecipe
    vocabulary: list[str]
    roots: list[bool]  # for each descriptor, whether its square root is taken
    scales: np.ndarray

    @classmethod
    def of(
        cls, training: TrainingSet, tree: KeywordTaxonomy, recipe: TaggerRecipe
    ) -> "TaggingProblem":
        if not training.validation.any():
            raise InputError("no training image is left to validate on: are all in one group?")
        if not (vocabulary := words_in(training.items.tags)):
            raise InputError("no training image has a label")
        roots = [bool(recipe.root and vectors.min() >= 0) for vectors in training.vectors]
        kinds = [descriptor.distance for descriptor in training.descriptors]
        scales = feature_scales(list(map(prepared, training.vectors, roots)), kinds)
        return cls(training, tree, recipe, vocabulary, roots, scales)

    def queries(self, vectors: Sequence[np.ndarray]) -> Images:
        return Images(list(map(prepared, vectors, self.roots)))

    @cached_property
    def corpus(self) -> Corpus:
        items, features = self.training.items, self.queries(self.training.vectors).features
        images = Images(features, items.groups, np.arange(len(items)))
        kinds = [descriptor.distance for descriptor in self.training.descriptors]
        labels = self.tree.indicators(items.tags, self.vocabulary)
        return Corpus(images, labels, kinds, self.scales, seen=self.training.seen)

    @cached_property
    def validation(self) -> np.ndarray:
        """A mask of the held-out images. Those that a descriptor saw give way to others."""
        held, judges = self.training.validation, self.corpus.judges
        if not judges.any():
            raise InputError(
                "the adapted network has seen every training image, so none is left to judge by. "
                "Make the model again with `semetric fit`"
            )
        order = np.lexsort((self.corpus.groups, ~held, ~judges))
        return np.isin(self.corpus.groups, self.corpus.groups[order[: held.sum()]]) & judges

    @cached_property
    def with_look_alikes(self) -> Corpus | None:
        """The `corpus` and its look-alikes. None if each held-out image has one that was seen."""
        alike = self.training.look_alike_groups(self.corpus.labels)
        if len(np.unique(alike)) == len(np.unique(self.corpus.groups)):
            return self.corpus
        corpus = replace(self.corpus, alike=alike)
        return corpus if corpus.apart.judges[self.validation].any() else None

    def pilot_score(self, alike: np.ndarray, judges: np.ndarray | None = None) -> float:
        """The micro F1 of kernel ridge on a sample, each image left out with its group in `alike`.

        It compares features quickly. The mask `judges` names the images to score, so that an
        adapted network and a frozen one can be compared on the same.
        """
        from semetric.annotation.kernel_widths import KernelTrial, tuning_rows

        seen = self.training.seen if judges is None else self.training.seen | ~judges
        corpus = replace(self.corpus, alike=alike, seen=seen).apart
        rows = tuning_rows(corpus, np.arange(len(corpus)), rng_for(self.recipe.seed, "pilot"))
        centres, spreads = fit_standardising(some := corpus[rows])
        trial = KernelTrial(standardised_corpus(some, State(centres=centres, spreads=spreads)))
        outputs, truth = trial.left_out(*trial.best())[some.judges], some.labels[some.judges]
        return max(float(micro_f1(*counts(truth, outputs >= cut))) for cut in PILOT_THRESHOLDS)

    def sample(self, found: Neighbourhoods | None = None) -> Sample:
        seed, outside = self.recipe.seed, np.flatnonzero(~self.validation)
        usable = rng_for(seed, "subsample").permutation(outside)
        rows = np.sort(usable[: max(2, round(self.recipe.subsample * len(usable)))])
        return Sample(self.corpus[rows], found, rng_for(seed, "lesson"), self.recipe)

    def neighbourhoods(self) -> Neighbourhoods:
        corpus = self.sample().corpus
        return find_neighbourhoods(WeightedMetric(corpus), corpus, self.recipe.k1)

    def global_metric(self, found: Neighbourhoods) -> GlobalMetric:
        from semetric.annotation.large_margin import fit_global_metric

        sample = self.sample(found)
        corpus = sample.corpus
        if self.recipe.lsdm.start != "learned":
            u, v = np.ones(len(corpus.kinds), np.float32), np.ones(corpus.width, np.float32)
            return GlobalMetric(u, v, found)
        weights = fit_global_metric(sample)
        metric = WeightedMetric(corpus, weights["u"], weights["v"])
        return GlobalMetric(
            **weights, found=find_neighbourhoods(metric, corpus, found.nearest.shape[2])
        )

    def label_metrics(self, start: GlobalMetric, part: int = 0, parts: int = 1) -> LabelMetrics:
        """The metrics of every `parts`-th label, from the `part`-th on."""
        from semetric.annotation.label_metric import fit_label_metric

        sample, labels = self.sample(start.found), range(part, len(self.vocabulary), parts)

        def fit(label: int) -> dict[str, np.ndarray]:
            rng = rng_for(self.recipe.seed, self.vocabulary[label])
            return fit_label_metric(sample, label, {"u": start.u, "v": start.v}, rng)

        metrics = list(with_progress(in_threads(fit, labels), len(labels), "labels"))
        stacked = (np.array([metric[name] for metric in metrics]) for name in "uvb")
        return LabelMetrics(np.array(labels, int), *stacked)
