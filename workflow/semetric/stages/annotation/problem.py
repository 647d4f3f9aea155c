"""What every annotation stage starts from."""

from semetric.annotation.settings import TaggerRecipe
from semetric.dataset.splitting import Split
from semetric.model.tagging_problem import TaggingProblem
from semetric.stages.descriptors.artifacts import Features
from semetric.stages.descriptors.training_sets import training_set
from semetric.stages.images.artifacts import Manifest


def problem_of(
    manifest: Manifest, split: Split, features: list[Features], recipe: TaggerRecipe
) -> TaggingProblem:
    return TaggingProblem.of(training_set(manifest, split, features), manifest.keyword_tree, recipe)
