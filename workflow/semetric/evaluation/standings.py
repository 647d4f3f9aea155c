"""The methods in order, and where the stored model stands among them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from semetric.evaluation.annotation import Annotations, f1_interval
from semetric.evaluation.comparisons import Results, differences, mean_score
from semetric.evaluation.intervals import Interval, accuracy_interval
from semetric.grid import Grid, Run

ROUNDING = 1e-9  # equal counts of right answers can give means that differ in the last digit


@dataclass(frozen=True)
class Standing:
    method: str
    setting: str
    score: Interval  # over all seeds
    gap: Interval | None  # this one less the stored model, which has none itself
    validation: float  # the same score on the first seed's validation images
    cost: float | None = None

    @property
    def name(self) -> str:
        return f"{self.method} on {self.setting}" if self.setting else self.method


@dataclass(frozen=True)
class Verdict:
    standings: list[Standing]  # the best first

    @property
    def stored(self) -> Standing:
        return next(standing for standing in self.standings if standing.gap is None)

    @property
    def rival(self) -> Standing | None:
        """One that beats the stored model or else the best of the other methods."""
        if not self.stored_leads:
            return self.standings[0]
        return next((other for other in self.standings if other.method != self.stored.method), None)

    @property
    def stored_leads(self) -> bool:
        return self.standings[0].score.value <= self.stored.score.value + ROUNDING

    @property
    def is_tie(self) -> bool:
        return self.lead.value < ROUNDING

    @property
    def lead(self) -> Interval:
        """Of whichever is ahead."""
        assert self.rival and self.rival.gap
        value, low, high = gap = self.rival.gap
        return Interval(abs(value), 0 - high, 0 - low) if self.stored_leads else gap


def classifier_verdict(results: Results, grid: Grid, stored: Run) -> Verdict:
    """Each method at its most accurate setting, and the stored model's setting too."""
    ranked = sorted(
        grid.over_seeds(stored.dataset), key=lambda seeds: -mean_score(results, seeds, "accuracy")
    )
    own = next([results[run] for run in seeds] for seeds in ranked if stored in seeds)
    standings: list[Standing] = []
    for seeds in ranked:
        if stored not in seeds and seeds[0].name in (known.method for known in standings):
            continue
        found = [results[run] for run in seeds]
        groups, right = (
            np.concatenate(v) for v in zip(*((f.groups, f.right) for f in found), strict=True)
        )
        standing = Standing(
            method=seeds[0].name,
            setting=seeds[0].setting,
            score=accuracy_interval(groups, right)._replace(
                value=mean_score(results, seeds, "accuracy")
            ),
            gap=None if stored in seeds else differences(found, own)["accuracy"],
            validation=found[0].scores["validation_accuracy"],
            cost=mean_score(results, seeds, "hierarchical_cost"),
        )
        standings.append(standing)
    return Verdict(standings)


def tagger_verdict(methods: Mapping[str, Sequence[Annotations]], stored: str) -> Verdict:
    standings = [
        Standing(
            method=name,
            setting="",
            score=f1_interval(seeds, "independent"),
            gap=None if name == stored else f1_interval(seeds, "independent", methods[stored]),
            validation=seeds[0].tuning.f1["independent"],
        )
        for name, seeds in methods.items()
    ]
    return Verdict(sorted(standings, key=lambda standing: -standing.score.value))
