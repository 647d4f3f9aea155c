"""What the rules ask about a config: a planner for each rule file."""

import json
from typing import Any

from semetric.planning.annotation import AnnotationPlan
from semetric.planning.classification import ClassificationPlan
from semetric.planning.config import Config
from semetric.planning.descriptors import DescriptorPlan
from semetric.planning.images import ImagePlan
from semetric.planning.jobs import Wildcards
from semetric.planning.layout import Layout
from semetric.planning.results import ResultPlan


class Plan:
    def __init__(self, config: Config) -> None:
        self.config, self.paths = config, Layout(config.output)
        self.images = ImagePlan(config, self.paths)
        self.descriptors = DescriptorPlan(self.images)
        self.classification = ClassificationPlan(self.descriptors)
        self.annotation = AnnotationPlan(self.descriptors)
        self.results = ResultPlan(self.descriptors, self.classification, self.annotation)

    def options(self, wildcards: Wildcards, input: Any) -> list[str]:
        """Where a job finds its inputs. Snakemake reruns nothing for params that take `input`."""
        counts = {name: 1 if isinstance(p, str) else len(p) for name, p in input.items()}
        return ["--counts", json.dumps(counts), "--listings", self.paths.listings]

    def gpu_options(self, wildcards: Wildcards, input: Any, resources: Any) -> list[str]:
        """A job that was given a GPU stops if it cannot use it, and so never idles beside it."""
        has_gpu = resources.get("gpu") or resources.get("nvidia_gpu")
        has_gpu = has_gpu or "gpu" in str(resources.get("gres"))
        return self.options(wildcards, input) + ["--gpu"] * bool(has_gpu)

    def models(self) -> list[str]:
        return [self.paths.model.format(dataset=name) for name in self.config.used_datasets]

    def targets(self) -> list[str]:
        return [self.paths.report, *self.models()]
