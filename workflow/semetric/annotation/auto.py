"""Kernel ridge, a probe, two-pass votes or a blend: whichever does best on left-out images.

In kernel ridge every training image votes too, but with a weight that discounts its near-copies.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property, reduce

import numpy as np

from semetric.annotation.annotator import Annotator, Sample
from semetric.annotation.corpus import Images, WeightedMetric
from semetric.annotation.kernel_widths import KernelTrial, exponents, tuning_rows
from semetric.annotation.pairs import TYPICAL_BANDWIDTH
from semetric.annotation.probe import learn_probe, probe_probabilities
from semetric.annotation.settings import Setting
from semetric.annotation.standardising import fit_standardising, standardised, standardised_corpus
from semetric.annotation.votes import decay, neighbourhood_votes, shares
from semetric.learners.ridge import fit_ridge

LANDMARKS = 5_000
PROBE_SHARES = (0.0, 0.25, 0.5, 0.75, 1.0)  # of what the votes leave. Ridge has the rest
MOST_PROBE_IMAGES = 20_000


class Auto(Annotator):
    sizes = (2, 4, 8)
    bandwidths = (0.0, 0.15, 0.3, 0.5, 1.0)  # here, the two-pass votes' share in the blend
    heeds_look_alikes = True

    @property
    def probe_shares(self) -> tuple[float, ...]:
        return PROBE_SHARES if "probe_weights" in self.state else (0.0,)

    def learn(self, sample: Sample) -> None:
        """An update starts with the settings in `state`, and keeps them."""
        corpus, state, is_new = self.corpus, self.state, "penalty" not in self.state
        state["centres"], state["spreads"] = fit_standardising(corpus)
        if is_new:
            assert sample.corpus.images.rows is not None
            some = corpus.apart[tuning_rows(corpus.apart, sample.corpus.images.rows, sample.rng)]
            state["gammas"], state["penalty"] = KernelTrial(standardised_corpus(some, state)).best()
        state["u"] = state["gammas"] / state["gammas"].mean()
        self._learn_ridge(np.sort(sample.rng.permutation(len(corpus))[:LANDMARKS]))
        if (is_new or "probe_settings" in state) and len(corpus) <= MOST_PROBE_IMAGES:
            learn_probe(self, sample, state["u"])

    def _learn_ridge(self, landmarks: np.ndarray) -> None:
        corpus, images, self.state["landmarks"] = self.corpus, self.corpus.images, landmarks
        gram = np.concatenate(
            [self._kernel(block) for block in self.to_landmarks.blocks(images[landmarks])]
        )

        def kernel_rows(rows: np.ndarray) -> np.ndarray:
            return gram[rows] if len(gram) == len(images) else self._kernel(images[rows])

        self.state["weights"], (self.state["left_out"], *apart) = fit_ridge(
            kernel_rows, self.state["penalty"] * gram, corpus.indicators, corpus.groupings
        )
        if apart:
            self.left_out_apart["left_out"] = apart[0]

    @cached_property
    def to_landmarks(self) -> WeightedMetric:
        return WeightedMetric(
            standardised_corpus(self.corpus, self.state), rows=self.state["landmarks"]
        )

    def _kernel(self, images: Images) -> np.ndarray:
        images = standardised(self.corpus, self.state, images)
        terms = exponents(self.to_landmarks, self.corpus.kinds, images)
        return decay(reduce(np.add, map(np.multiply, self.state["gammas"], terms)), 1.0)

    def block_scores(self, images: Images, settings: Sequence[Setting]) -> Iterator[np.ndarray]:
        if images.rows is None:
            ridge = self._kernel(images) @ self.state["weights"]
        else:
            ridge = self.state["left_out"][images.rows]
        ridge = probe = np.maximum(ridge, 1e-6)
        if any(setting.probe for setting in settings):
            probe = probe_probabilities(self, images)
        sizes = sorted({setting.size for setting in settings if setting.bandwidth})
        votes = {}
        if sizes:
            two_pass = [Setting(size, TYPICAL_BANDWIDTH) for size in sizes]
            found = neighbourhood_votes(self.corpus, self.metric(images), two_pass, relative=True)
            votes = dict(zip(sizes, found, strict=True))
        for size, share, _, of_probe in settings:
            own = ridge ** (1 - of_probe) * probe**of_probe if of_probe else ridge
            yield own ** (1 - share) * votes[size] ** share if share else own

    def for_tags(self, scores: np.ndarray) -> np.ndarray:
        return shares(scores)

    def by_voters(self, chosen: Setting) -> dict[int, Setting]:
        return {}
