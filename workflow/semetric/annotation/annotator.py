"""What all annotators share: learning, choosing settings on left-out images, and scoring."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import ClassVar, NamedTuple

import numpy as np

from semetric.annotation.corpus import FAR, Corpus, Images, WeightedMetric
from semetric.annotation.pairs import Neighbourhoods
from semetric.annotation.protocols import Validator, level_choices
from semetric.annotation.settings import Setting, State, TaggerRecipe, Validation
from semetric.neighbours import smallest

MOST_VALIDATION_IMAGES = 4_000
MOST_LEFT_OUT_IMAGES = 5_000
MOST_CURVE_IMAGES = 1_000
SCORE_BINS = 30


@dataclass
class Sample:
    """What metrics are learned from: the training images outside the validation part."""

    corpus: Corpus
    found: Neighbourhoods | None  # for the methods that learn from pairs
    rng: np.random.Generator
    recipe: TaggerRecipe

    @property
    def neighbourhoods(self) -> Neighbourhoods:
        assert self.found, "a method that learns from pairs needs on_pairs in the registry"
        return self.found


class Scores(NamedTuple):
    """Images × labels, each under the setting that was chosen for it."""

    independent: np.ndarray
    batch: np.ndarray
    keywords: np.ndarray

    def of(self, rows: np.ndarray | slice) -> "Scores":
        return Scores(*(scores[rows] for scores in self))


class LeftOut(NamedTuple):
    """Training images that were scored as new ones will be."""

    rows: np.ndarray
    scores: Scores


@dataclass
class Annotator:
    corpus: Corpus
    state: State = field(default_factory=lambda: State())
    # What `learn` found in place of the state's left-out outputs, for `corpus.apart`.
    left_out_apart: State = field(default_factory=lambda: State())

    sizes: ClassVar[tuple[int, ...]] = (0,)
    bandwidths: ClassVar[tuple[float, ...]] = (0.0,)
    heeds_look_alikes: ClassVar[bool] = False  # the paper's methods keep to its protocol

    @property
    def probe_shares(self) -> tuple[float, ...]:
        return (0.0,)

    def learn(self, sample: Sample) -> None:
        """Fit weights into `state`. Methods on the base metric have none."""

    def block_scores(self, images: Images, settings: Sequence[Setting]) -> Iterator[np.ndarray]:
        """For each setting, non-negative scores of every label for a block of images."""
        raise NotImplementedError

    def for_tags(self, scores: np.ndarray) -> np.ndarray:
        """The scores as the protocols compare them between images."""
        return scores

    def by_voters(self, chosen: Setting) -> dict[int, Setting]:
        """Settings like the chosen one in which just so many images vote: the paper's Figure 2."""
        return {size: chosen._replace(size=size) for size in self.sizes}

    @cached_property
    def metric(self) -> WeightedMetric:
        return WeightedMetric(self.corpus, self.state.get("u"), self.state.get("v"))

    def blocks(self, images: Images) -> Iterator[Images]:
        return self.metric.blocks(images)

    def sweep(self, images: Images, settings: Sequence[Setting]) -> list[np.ndarray]:
        blocks = [list(self.block_scores(block, settings)) for block in self.blocks(images)]
        return [np.concatenate(parts, dtype=np.float32) for parts in zip(*blocks, strict=True)]

    def scores(self, images: Images) -> Scores:
        return self._scores(*self.sweep(images, list(map(self.setting, Scores._fields))))

    def setting(self, purpose: str) -> Setting:
        """The one that was chosen for this field of `Scores`."""
        own = self.state.get("settings", {}).get(purpose)
        return Setting(*own) if own else Setting(self.state["size"], self.state["bandwidth"])

    def _scores(self, independent: np.ndarray, batch: np.ndarray, keywords: np.ndarray) -> Scores:
        return Scores(self.for_tags(independent), self.for_tags(batch), keywords)

    def neighbours(self, images: Images, count: int) -> np.ndarray:
        return np.concatenate(
            [smallest(self.metric(b), count)[0] for b in self.metric.blocks(images)]
        )

    def use_distances(self, images: Images) -> np.ndarray:
        """Images × `corpus.uses`: the distance to a training image that one of its labels takes."""
        return self.metric(images)[:, self.corpus.uses[1]]

    def nearest_voters(self, images: Images, count: int) -> Iterator[dict[int, dict[int, float]]]:
        """For each image, the rows nearest under any of their labels, with each one's distance."""
        labels, rows = self.corpus.uses
        for distances in self.use_distances(images):
            by_distance = rows[np.argsort(distances, kind="stable")[: np.sum(distances < FAR)]]
            yield {
                row: {int(labels[n]): float(distances[n]) for n in np.flatnonzero(rows == row)}
                for row in list(dict.fromkeys(by_distance.tolist()))[:count]
            }

    def train(self, sample: Sample, validation: np.ndarray) -> tuple[Validation, LeftOut]:
        self.learn(sample)
        return self.choose(validation, sample.rng)

    def choose(
        self, validation: np.ndarray, rng: np.random.Generator
    ) -> tuple[Validation, LeftOut]:
        """Choose a setting for each protocol, and one for keywords.

        Every training image can be left out of the vote. But weights per dimension fit those that
        they were learned from too well, so then only the `validation` ones judge.
        """
        first, others = (
            rng.permutation(np.flatnonzero(side & self.corpus.judges))
            for side in (validation, ~validation)
        )
        first, is_fitted = first[:MOST_VALIDATION_IMAGES], "v" in self.state
        rows = np.concatenate([first, others])[:MOST_LEFT_OUT_IMAGES]
        judges = slice(len(first) if is_fitted else len(rows))

        axes = self.sizes, self.bandwidths, self.probe_shares
        settings = [Setting(size, width, probe=share) for size, width, share in product(*axes)]
        swept, truth = self.sweep(self.corpus.images[rows], settings), self.corpus.labels[rows]
        validate, merits, levels = Validator(truth[judges]), [], []
        for scores in swept:
            compared = self.for_tags(scores)
            choices = level_choices(compared, truth if is_fitted else None)
            f1 = [validate(compared, choice)["f1"] for choice in choices]
            levels.append(choices[int(np.argmax(f1))])
            fit = _agreement(scores[judges], truth[judges])
            merits.append((max(f1), validate(compared)["f1"], fit))
        grids = np.reshape(np.transpose(merits), (3, *map(len, axes)))
        best = [int(_smoothed(grid).argmax()) for grid in grids]
        self.state["settings"] = {
            name: settings[n] for name, n in zip(Scores._fields, best, strict=True)
        }
        self.state["levels"] = levels[best[0]]

        chosen = self._scores(*(swept[n] for n in best))
        return self.validation(first, chosen), LeftOut(rows[judges], chosen.of(judges))

    def validation(self, rows: np.ndarray, scores: Scores) -> Validation:
        """On the held-out `rows`, which `scores` start with, so that methods can be compared."""
        validate, some = Validator(self.corpus.labels[rows]), rows[:MOST_CURVE_IMAGES]
        f1 = {
            "batch": validate(scores.batch)["f1"],
            "independent": validate(scores.independent, self.state["levels"])["f1"],
        }
        settings, curve = self.by_voters(self.setting("batch")), []
        if settings:
            swept = self.sweep(self.corpus.images[some], list(settings.values()))
            results = map(Validator(self.corpus.labels[some]), swept)
            curve = [{"size": n, **result} for n, result in zip(settings, results, strict=True)]
        return Validation(f1, curve)


def _agreement(scores: np.ndarray, truth: np.ndarray) -> float:
    """Grows as the scores, once calibrated, come nearer to the truth in squared error.

    Raw scores would favour those that are probabilities already.
    """
    bins = (np.sqrt(scores / max(scores.max(), 1e-30)) * SCORE_BINS).astype(np.intp)
    right, given = (
        np.bincount(own, minlength=SCORE_BINS + 1) for own in (bins[truth], bins.ravel())
    )
    return float(np.sum(right**2 / (given + 1)))


def _smoothed(grid: np.ndarray) -> np.ndarray:
    """Each cell blended with those beside it: a lone peak on so few images is mostly luck."""
    total = 4 * grid
    for axis, size in enumerate(grid.shape):
        for step in (-1, 1):
            total += grid.take(np.arange(size) + step, axis, mode="clip")
    return total
