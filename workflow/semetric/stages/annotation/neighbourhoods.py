"""Find the semantic neighbourhoods of the images that metrics are learned from."""

from semetric.annotation.pairs import Neighbourhoods
from semetric.annotation.settings import TaggerRecipe
from semetric.dataset.splitting import Split
from semetric.stages.annotation.problem import problem_of
from semetric.stages.descriptors.artifacts import Features
from semetric.stages.images.artifacts import Manifest


def run(
    manifest: Manifest, split: Split, features: list[Features], *, recipe: TaggerRecipe
) -> Neighbourhoods:
    return problem_of(manifest, split, features, recipe).neighbourhoods()
