"""Train one annotator, and tag the test images under both protocols."""

import logging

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
        images = problem.corpus.images[split.validation]
    features.clear()  # the largest arrays of the job, and copied by now
    tagger = Tagger.fit(problem, neighbourhoods, start, label_metrics)
    scores = tagger.annotator.scores(images)
    found = tagger.assess(scores, manifest[split.scored])  # test labels are first read here
    assert tagger.tuning and tagger.validation
    logging.getLogger("semetric").info("%s\n%s", tagger.tuning, found.scores("independent"))
    return Annotations(
        **vars(found),
        tuning=tagger.tuning,
        validation=tagger.validation,
        state=tagger.state,
        examples=_examples(tagger, images),
    )


def _examples(tagger: Tagger, images: Images) -> list[Example]:
    queries = rng_for(tagger.problem.recipe.seed, "examples").permutation(len(images))[:EXAMPLES]
    ids, words, examples = tagger.training.items.ids, tagger.problem.vocabulary, []
    nearest = tagger.annotator.nearest_voters(images[queries], EXAMPLE_NEIGHBOURS)
    for query, voters in zip(queries.tolist(), nearest, strict=True):
        neighbours = [
            Neighbour(ids[row], {words[label]: distances[label] for label in distances})
            for row, distances in voters.items()
        ]
        examples.append(Example(query, neighbours))
    return examples
