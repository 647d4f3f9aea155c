"""The features that `fit` would take, found without describing every image, for a config."""

from dataclasses import dataclass

from semetric.dataset.data import Data
from semetric.dataset.taxonomy_files.source import read_taxonomy_source
from semetric.describing.describing import Describers
from semetric.registry import Settings
from semetric.tasks.choosing import Chooser, pilot_rows
from semetric.tasks.default_features import QUICK_SIZE
from semetric.tasks.fitting import tasks_in, training_sets
from semetric.tasks.labels import place_labels
from semetric.tasks.wanted_features import wanted_features


@dataclass(frozen=True)
class FeatureChoice:
    by_task: dict[str, list[str]]  # the parts that are weighted together
    settings: dict[str, Settings]  # by descriptor, where they are not the usual ones
    why: str


def choose_features(data: Data, effort: str = "normal") -> FeatureChoice:
    describers, tasks = Describers(), tasks_in(data)
    wanted = wanted_features(describers, data, tasks, effort=effort)
    names = [[descriptor.name for descriptor in own] for own in wanted.by_task]
    if not wanted.effort:
        return FeatureChoice(dict(zip(tasks, names, strict=True)), {}, "which need no network")
    parts, networks = names[0], [d.name for d in wanted.by_task[0] if d.model]
    if effort == "best":
        table = data.table[(data.table["split"] != "test") & ~data.table["remove"]]
        sample = table[pilot_rows(table["label"].to_numpy(), 0)]
        placed = place_labels(sample, tasks, read_taxonomy_source("flat"))
        training = training_sets(describers, data, sample, wanted, True, 0)[1][0]
        chooser = Chooser(describers, placed.classes, placed.keyword_taxonomy, 0)
        winners, is_worth_adapting = chooser.pilot(training, {})
        parts = [*parts, *(winner.name for winner in winners)]
        parts += ["dinov2-adapted"] * is_worth_adapting
    settings: dict[str, Settings] = {n: {"size": QUICK_SIZE} for n in networks if effort == "quick"}
    return FeatureChoice(dict.fromkeys(tasks, parts), settings, f"as effort {effort} weighs them")
