"""Learn the metrics of one shard of the labels."""

from semetric.annotation.settings import TaggerRecipe
from semetric.dataset.splitting import Split
from semetric.model.tagging_problem import GlobalMetric, LabelMetrics
from semetric.stages.annotation.problem import problem_of
from semetric.stages.descriptors.artifacts import Features
from semetric.stages.images.artifacts import Manifest


def run(
    manifest: Manifest,
    split: Split,
    features: list[Features],
    start: GlobalMetric,
    *,
    recipe: TaggerRecipe,
    part: str,
    parts: int,
) -> LabelMetrics:
    return problem_of(manifest, split, features, recipe).label_metrics(start, int(part), parts)
