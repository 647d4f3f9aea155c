"""What `semetric check` finds."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import pandas as pd

from semetric.dataset import checks
from semetric.dataset.sources.listing import list_items
from semetric.dataset.splitting import draw_split, require_images_to_score
from semetric.dataset.table import as_table, columns_of, inspected
from semetric.dataset.taxonomy_files.choice import chosen_taxonomy
from semetric.dataset.taxonomy_files.source import listed_taxonomy_source
from semetric.describing.describing import Describers
from semetric.describing.fitted_descriptors import with_network
from semetric.errors import InputError, InputWarning, counted, listed, warn
from semetric.planning.checking import complete
from semetric.planning.plan import Plan
from semetric.planning.yaml_files import read_config
from semetric.tasks.labels import label_notices, place_labels


@dataclass
class Findings:
    facts: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    @contextmanager
    def collecting(self, about: str) -> Iterator[None]:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", InputWarning)
            try:
                yield
            except InputError as error:
                self.errors.append(f"{about}: {error}")
        self.warnings += [f"{about}: {w.message}" for w in caught if w.category is InputWarning]

    def text(self) -> str:
        verdict = f"{len(self.errors)} to fix before a run." if self.errors else "Ready to run."
        problems = [f"warning: {w}" for w in self.warnings] + [f"error: {e}" for e in self.errors]
        return "\n".join([*self.facts, *problems, verdict])


def check_config(path: str) -> Findings:
    plan, findings = Plan(complete(read_config(path))), Findings()
    for name in plan.config.used_datasets:
        is_packed = plan.config.datasets[name].archive
        if is_packed and not os.path.isdir(plan.paths.unpacked.format(dataset=name)):
            findings.warnings.append(f"{name}: not checked, since its archive is not unpacked yet")
            continue
        with findings.collecting(name):
            _check_dataset(plan, name, findings)
    if not findings.errors:
        with findings.collecting("config"):
            plan.images.require_focus()
    for feature in plan.descriptors.networks():
        with findings.collecting(feature):
            Describers().settled(descriptor := with_network(plan.config.descriptor(feature))[0])
            findings.facts.append(
                f"{feature}: {descriptor.model} loads, at {descriptor.settings['size']} pixels"
            )
    if runs := len(plan.classification.runs()):
        controls = len(plan.classification.runs(controls=True)) - runs
        findings.facts.append(f"grid: {runs} classification runs and {controls} controls")
    if runs := len(plan.annotation.runs()):
        findings.facts.append(f"grid: {runs} annotation runs")
    return findings


def _check_dataset(plan: Plan, name: str, findings: Findings) -> None:
    own, tasks = plan.config.datasets[name], list(plan.config.sections(name))
    listing = list_items(plan.images.source(name))
    warn(*listing.notices)
    table = as_table([item for item in listing.items if not item.remove])
    if plan.descriptors.computed(name):
        table = inspected(table)
        if unreadable := list(filter(None, table["problem"])):
            report = findings.warnings if own.skip_unreadable else findings.errors
            report.append(
                listed(f"{name}: {counted(len(unreadable), 'unreadable image')}:", unreadable)
            )
        table = table[table["problem"] == ""] if own.skip_unreadable else table
    facts = checks.summary(table)

    with findings.collecting(name):
        taxonomy_source = chosen_taxonomy(
            listed_taxonomy_source(listing, name), (), **own.taxonomy_keys
        )
        by_name = listing.imageless if plan.config.reads_text else []
        facts += place_labels(
            table, tasks, taxonomy_source, own.descriptions, by_name, listing.keyword_parents
        ).lineages
    for feature in plan.config.features(name):
        if source := plan.descriptors.import_of(name, feature):
            with findings.collecting(name):
                facts.append(
                    f"{feature}: {source.vectors(table['id'].tolist()).shape[1]} dimensions"
                )
    findings.facts += [f"{name}: {fact}" for fact in facts]
    if problems := checks.task_problems(table, tasks, own.test_fraction > 0):
        findings.errors += [f"{name}: {problem}" for problem in problems]
    else:
        plan.images.require_test_images(name, set(table["split"]))
        _warn_of_splits(plan, name, table)


def _warn_of_splits(plan: Plan, name: str, table: pd.DataFrame) -> None:
    """Each task has its own first seed, and so its own split."""
    notices, fraction = [], plan.config.datasets[name].test_fraction
    for task, section in plan.config.sections(name).items():
        split = draw_split(columns_of(table), section.seeds[0], fraction)
        require_images_to_score(split.scored)
        ks = getattr(section, "k", ())
        notices += label_notices(table, [task], split.test, plan.config.reads_text, ks)
    warn(*dict.fromkeys(notices))
    if not split.test.any():
        warn("no test images, so the scores will be left-out estimates")
