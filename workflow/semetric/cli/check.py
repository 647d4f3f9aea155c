"""`semetric check`: everything that would stop a run or weaken it, in one pass."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from semetric import grid
from semetric.blocks import in_threads
from semetric.dataset import checks as datasets
from semetric.dataset.embeddings import rows_for
from semetric.dataset.images import inspect_image
from semetric.dataset.listing import Item, Source, list_items
from semetric.errors import InputError, counted, listed, named
from semetric.planning.config import complete, features_of, read_config
from semetric.planning.plan import Plan
from semetric.stages.imported import read_import
from semetric.stages.split import draw_split
from semetric.stages.taxonomy import build_taxonomy
from semetric.storage.networks import require_deep


@dataclass
class Findings:
    facts: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    @contextmanager
    def collecting(self, about: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.errors.append(f"{about}: {error}")

    def text(self) -> str:
        verdict = f"{len(self.errors)} to fix before a run." if self.errors else "Ready to run."
        warnings, errors = (
            (f"warning: {w}" for w in self.warnings),
            (f"error: {e}" for e in self.errors),
        )
        return "\n".join([*self.facts, *warnings, *errors, verdict])


def check_config(path: str) -> Findings:
    plan, findings = Plan(complete(read_config(path))), Findings()
    for feature in plan.networks():
        with findings.collecting("features"):
            require_deep(feature)
    for name in plan.datasets:
        is_packed = "archive" in plan.config["datasets"][name]
        if is_packed and not os.path.isdir(plan.paths.unpacked.format(dataset=name)):
            findings.warnings.append(f"{name}: not checked, since its archive is not unpacked yet")
            continue
        with findings.collecting(name):
            _check_dataset(plan, name, findings)
    if section := plan.classification:
        runs, every = len(grid.runs(section)), len(grid.runs_and_controls(section))
        findings.facts.append(f"grid: {runs} classification runs and {every - runs} controls")
    if plan.annotation:
        runs = len(plan.per_annotation(plan.paths.annotations))
        findings.facts.append(f"grid: {runs} annotation runs")
    return findings


def _check_dataset(plan: Plan, name: str, findings: Findings) -> None:
    settings, tasks = plan.config["datasets"][name], plan.tasks_of(name)
    items, digests = list_items(Source(**plan.source(name))).items, {}
    if plan.needs_images(name):
        inspected = list(in_threads(inspect_image, [item.path for item in items]))
        digests = {item.id: digest for item, (digest, _) in zip(items, inspected, strict=True)}
        if unreadable := [problem for _, problem in inspected if problem]:
            report = findings.warnings if settings["skip_unreadable"] else findings.errors
            heading = f"{name}: {counted(len(unreadable), 'unreadable image')}:"
            report.append(listed(heading, unreadable))
        if settings["skip_unreadable"]:
            items = [item for item in items if digests[item.id]]
    sizes = Counter(item.label for item in items if item.label)
    keywords = {tag for item in items for tag in item.tags}
    findings.facts.append(
        f"{name}: {len(items)} images, {len(sizes)} classes, {len(keywords)} keywords"
    )

    if "classification" in tasks and sizes:
        with findings.collecting(name):
            labels = sorted(sizes)
            build_taxonomy(labels, [sizes[label] for label in labels], plan.taxonomy_source(name))
    for feature in features_of(plan.config, name):
        if source := plan.import_of(name, feature):
            with findings.collecting(name):
                origin, ids, _ = read_import(source, feature)
                rows_for([item.id for item in items], ids, origin)
    if problems := datasets.task_problems(items, tasks):
        findings.errors += [f"{name}: {problem}" for problem in problems]
    else:
        findings.warnings += [
            f"{name}: {notice}" for notice in _notices(plan, name, items, digests)
        ]


def _notices(plan: Plan, name: str, items: list[Item], digests: dict[str, str]) -> Iterator[str]:
    yield from datasets.leaks(items, digests)
    yield from _conflicts(items, digests)
    links = np.array(datasets.linked_groups(items, digests))
    for task, seed in plan.first_seeds(name).items():
        test = draw_split(items, links, seed, plan.config["datasets"][name]["test_fraction"])[0]
        if task == "classification":
            labels = [item.label for item in items]
            yield from datasets.class_notices(labels, test.tolist(), plan.classification["k"])
        else:
            yield from datasets.tag_notices([item.tags for item in items], test.tolist())


def _conflicts(items: list[Item], digests: dict[str, str]) -> Iterator[str]:
    first: dict[str, Item] = {}
    for item in (item for item in items if digests.get(item.id)):
        if (twin := first.setdefault(digests[item.id], item)).label != item.label:
            yield f"the same picture has two labels: {named([twin.id, item.id])}"
