"""Learn the one metric that every label's own metric starts from, and its neighbourhoods."""

from semetric.annotation.pairs import Neighbourhoods
from semetric.annotation.settings import TaggerRecipe
from semetric.dataset.splitting import Split
from semetric.model.tagging_problem import GlobalMetric
from semetric.stages.annotation.problem import problem_of
from semetric.stages.descriptors.artifacts import Features
from semetric.stages.images.artifacts import Manifest


def run(
    manifest: Manifest,
    split: Split,
    features: list[Features],
    neighbourhoods: Neighbourhoods,
    *,
    recipe: TaggerRecipe,
) -> GlobalMetric:
    return problem_of(manifest, split, features, recipe).global_metric(neighbourhoods)
