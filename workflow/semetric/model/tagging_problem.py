"""A training set as annotators see it, and the steps that some of them start from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from semetric.annotation.annotator import Sample
from semetric.annotation.corpus import Corpus, Images, WeightedMetric, feature_scales, prepared
from semetric.annotation.pairs import Neighbourhoods, find_neighbourhoods
from semetric.annotation.settings import TaggerRecipe
from semetric.blocks import in_threads, with_progress
from semetric.dataset.taxonomy_files.keyword_taxonomy import KeywordTaxonomy, words_in
from semetric.errors import InputError
from semetric.model.training_set import TrainingSet
from semetric.splits import rng_for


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
        return Corpus(images, self.tree.indicators(items.tags, self.vocabulary), kinds, self.scales)

    def sample(self, found: Neighbourhoods | None = None) -> Sample:
        seed, outside = self.recipe.seed, np.flatnonzero(~self.training.validation)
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
