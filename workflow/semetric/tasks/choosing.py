"""Choosing features on the user's own images, each left out with its look-alikes."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from semetric.dataset.items import on_disk
from semetric.dataset.taxonomy_files.keyword_taxonomy import KeywordTaxonomy
from semetric.describing.describing import Describers
from semetric.descriptors.describer import Descriptor
from semetric.errors import counted, warn
from semetric.learners.fusion import Weighing
from semetric.learners.projection import Projection
from semetric.model.adapting import TooFewToAdaptTo, adapt, labels_of, with_adapted
from semetric.model.candidates import Candidate
from semetric.model.classes import Classes
from semetric.model.training_set import TrainingSet
from semetric.model.weighing import weighing_of
from semetric.splits import numbered, rng_for, stratified_sample
from semetric.storage.networks import NetworkUnavailable
from semetric.tasks.default_features import FEWEST_TO_ADAPT_TO, RIVALS, announce_best, core_seconds
from semetric.tasks.features import descriptors_named, ready, with_widths

PILOT_IMAGES, PILOT_CLASSES = 1_000, 200
LEAST_GAIN = 0.03  # of the loss, for which a further network describes every image
FAR_AHEAD = 0.25  # likewise: a lead that adapting the small network would not make up
LEAST_POINTS = 0.5  # of the score

log = logging.getLogger("semetric")


@dataclass(frozen=True)
class Trial:
    parts: list[Descriptor]  # those that got a weight
    score: float  # accuracy or micro F1, in percent. NaN where too few images can be judged
    loss: float

    def beats(self, other: "Trial", share: float) -> bool:
        """By this share of the other's loss. A lead that is asked for shows in the score too."""
        is_ahead = self.loss < (1 - share) * other.loss
        return is_ahead and self.score >= other.score + LEAST_POINTS * bool(share)

    def candidate(self, images: int, note: str = "", chosen: bool = False) -> Candidate:
        name = "+".join(part.name for part in self.parts) + note
        return Candidate(name, self.score, core_seconds(self.parts, images), chosen)


@dataclass
class Judge:
    """Tries mixes of a training set's parts, all on the same images and in the same groups."""

    training: TrainingSet
    tree: KeywordTaxonomy | None  # to judge by keywords, in place of classes
    alike: np.ndarray
    seed: int

    @cached_property
    def weighing(self) -> Weighing:
        y = labels_of(self.training, True)
        return weighing_of(self.training, y, self.alike, self.seed)

    def __call__(self, among: Sequence[int]) -> Trial:
        training = self.training
        parts = [training.descriptors[n] for n in among]
        if not self.tree:
            mix = self.weighing.best(among)
            weighted = [part for n, part in zip(among, parts, strict=True) if mix.widths[n]]
            return Trial(weighted, mix.accuracy, mix.loss)
        from semetric.annotation.settings import TaggerRecipe
        from semetric.model.tagging_problem import TaggingProblem  # a classifier needs no numba

        own = replace(training, descriptors=parts, vectors=[training.vectors[n] for n in among])
        problem = TaggingProblem.of(own, self.tree, TaggerRecipe(seed=self.seed))
        score = problem.pilot_score(self.alike, ~training.seen)
        return Trial(parts, score, 100 - score)


@dataclass
class Chooser:
    """For the classes or, without any, for the keywords in the `tree`."""

    describers: Describers
    classes: Classes | None
    tree: KeywordTaxonomy | None
    seed: int
    candidates: list[Candidate] = field(default_factory=list)
    fusion: list[Projection] | None = None  # the weights that `compare` found for the classes

    def judge(self, training: TrainingSet, by_look: TrainingSet) -> Judge:
        alike = by_look.look_alike_groups(labels_of(by_look, bool(self.classes)))
        return Judge(training, None if self.classes else self.tree, alike, self.seed)

    def best(self, training: TrainingSet, networks: Mapping[str, str]) -> TrainingSet:
        """With the networks that win the pilot, and the adapted one if that is better still."""
        winners, is_worth_adapting = self.pilot(training, networks)
        training = self.described(training, winners)
        if is_worth_adapting and (adapted := self._adapted_if_better(training)):
            return adapted
        self.compare(training)
        return training

    def _adapted_if_better(self, training: TrainingSet) -> TrainingSet | None:
        frozen, name = training.descriptors[0], "dinov2-adapted"
        settings = Descriptor.named(name).settings | frozen.settings
        try:
            adapted = self.adapted(training, replace(frozen, name=name, settings=settings))
        except TooFewToAdaptTo as error:
            warn(f"{error}. So the network stays as it is")
            return None
        judge, count = self.judge(adapted, training), len(training.descriptors)
        without, with_it = judge(range(count)), judge(range(count + 1))
        if with_it.beats(without, 0) and with_it.parts[-1].name == name:
            self.candidates += self._listed([without, with_it], len(training))
            return adapted
        log.info("the adapted network is no better on the images that it did not see")
        if not np.isnan(without.score):
            both = (without, " (before adapting)"), (judge([count]), " (on the same images)")
            self.candidates += [own.candidate(len(training), note) for own, note in both]
        return None

    def pilot(
        self, training: TrainingSet, networks: Mapping[str, str]
    ) -> tuple[list[Descriptor], bool]:
        """The further networks that pay on a sample, and whether adapting is worth a try."""
        sample, rivals = training[pilot_rows(training.items.labels, self.seed)], []
        announce_best(self.describers, training.descriptors[0], len(training), len(sample))
        for name in RIVALS:
            try:
                rivals += ready(self.describers, descriptors_named([name], (), networks, None))
            except NetworkUnavailable as error:
                warn(f"{error}. So {name} is not compared")
        log.info("a pilot compares networks on %s", counted(len(sample), "image"))
        judge = self.judge(self.described(sample, rivals), sample)
        own, count = list(range(len(sample.descriptors))), len(sample.descriptors)
        start = best = judge(own)
        fused = {count + n: judge([*own, count + n]) for n in range(len(rivals))}
        trials = [start, *(judge([n]) for n in fused), *fused.values()]
        winners: list[int] = []
        for place in sorted(fused, key=lambda n: fused[n].loss):
            trials.append(trial := judge([*own, *winners, place]))
            if trial.beats(best, LEAST_GAIN):
                best, winners = trial, [*winners, place]
        listed = self._listed(trials, len(training), " (pilot)")
        self.candidates += [replace(candidate, chosen=False) for candidate in listed]
        can_adapt = len(training) >= FEWEST_TO_ADAPT_TO and not best.beats(start, FAR_AHEAD)
        return [rivals[place - count] for place in winners], can_adapt

    def compare(self, training: TrainingSet) -> None:
        """Note the score of the first part alone, with each further one, and of all weighted."""
        judge, count = self.judge(training, training), len(training.descriptors)
        mixes = [[0], *([0, n] for n in range(1, count) if training.descriptors[n].name != "size")]
        trials = [judge(among) for among in [*mixes, list(range(count))]]
        self.candidates += self._listed(trials, len(training))
        if self.classes:
            self.fusion = judge.weighing.projections(judge.weighing.best())

    def described(self, training: TrainingSet, further: Sequence[Descriptor]) -> TrainingSet:
        if not further:
            return training
        log.info("describing with %s", " and ".join(descriptor.name for descriptor in further))
        vectors = self.describers.read(further, _files(training)).of(further)
        descriptors = [*training.descriptors, *with_widths(further, vectors)]
        return replace(training, descriptors=descriptors, vectors=[*training.vectors, *vectors])

    def adapted(self, training: TrainingSet, descriptor: Descriptor) -> TrainingSet:
        folder = self.describers.folder(descriptor)
        learned = adapt(descriptor, folder, training, self.classes, self.seed)
        learned = self.describers.settled(learned)
        vectors = self.describers.read([learned], _files(training)).of([learned])[0]
        return with_adapted(training, learned, vectors)

    @staticmethod
    def _listed(trials: Sequence[Trial], images: int, note: str = "") -> list[Candidate]:
        """Each mix once. The last is the chosen one."""
        found = [own.candidate(images, note, own is trials[-1]) for own in trials]
        by_name = {candidate.features: candidate for candidate in found}
        return [candidate for candidate in by_name.values() if not np.isnan(candidate.score)]


def pilot_rows(labels: np.ndarray, seed: int) -> np.ndarray:
    """A mask. Of very many classes it takes some, so that each keeps several images."""
    y, rng, mask = numbered(labels), rng_for(seed, "pilot"), np.zeros(len(labels), bool)
    rows = np.flatnonzero(rng.permutation(y.max() + 1)[y] < PILOT_CLASSES)
    mask[rows[stratified_sample(y[rows], PILOT_IMAGES, rng)]] = True
    return mask


def _files(training: TrainingSet) -> list[str]:
    return list(map(on_disk, training.items.paths))
