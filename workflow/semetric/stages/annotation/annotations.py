"""Train one annotator, and tag the test images under both protocols."""

import logging

import numpy as np

from semetric.annotation.corpus import Images
from semetric.annotation.pairs import Neighbourhoods
from semetric.annotation.settings import TaggerRecipe
from semetric.dataset.splitting import Split
from semetric.evaluation.annotation import Annotations, Example, Neighbour
from semetric.model.tagger import Tagger
from semetric.model.tagging_problem import GlobalMetric, LabelMetrics
from semetric.splits import rng_for
from semetric.stages.annotation.problem import problem_of
from semetric.stages.descriptors.artifacts import Features
from semetric.stages.images.artifacts import Manifest

EXAMPLES = 6
EXAMPLE_NEIGHBOURS = 4


def run(
    manifest: Manifest,
    split: Split,
    features: list[Features],
    neighbourhoods: Neighbourhoods | None,
    start: GlobalMetric | None,
    label_metrics: list[LabelMetrics],
    *,
    recipe: TaggerRecipe,
) -> Annotations:
    problem = problem_of(manifest, split, features, recipe)
    if split.test.any():
        images = problem.queries([feature.vectors[split.test] for feature in features])
    else:
        images = problem.corpus.images[split.held_out]
    features.clear()  # the largest arrays of the job, and copied by now
    tagger = Tagger.fit(problem, neighbourhoods, start, label_metrics)
    found = tagger.assess(images, manifest[split.scored])  # test labels are first read here
    assert tagger.validation
    logging.getLogger("semetric").info("%s\n%s", tagger.validation, found.scores("independent"))
    queries = rng_for(recipe.seed, "examples").permutation(len(images))[:EXAMPLES].tolist()
    examples = [Example(row, _neighbours(tagger, images[row : row + 1])) for row in queries]
    return Annotations(
        **vars(found), validation=tagger.validation, state=tagger.state, examples=examples
    )


def _neighbours(tagger: Tagger, image: Images) -> list[Neighbour]:
    neighbours = []
    for row in tagger.annotator.neighbours(image, EXAMPLE_NEIGHBOURS)[0]:
        words = tagger.labels[np.flatnonzero(tagger.problem.corpus.labels[row])]
        distances = zip(words, tagger.annotator.label_distances(image, row).tolist(), strict=True)
        neighbours.append(Neighbour(tagger.training.items.ids[row], dict(distances)))
    return neighbours
