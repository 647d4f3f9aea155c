"""Further columns with one value each. Each is a classifier on the model's own vectors."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from semetric.classification.recipe import Recipe
from semetric.dataset.splitting import draw_split
from semetric.dataset.table import field_column
from semetric.dataset.taxonomy_files.source import read_taxonomy_source
from semetric.errors import InputError, counted, named, warn
from semetric.model.classes import Classes
from semetric.model.classification_problem import ClassificationProblem
from semetric.model.classifier import Classifier
from semetric.model.training_set import TrainingSet
from semetric.tasks.labels import label_notices

log = logging.getLogger("semetric")


def require_field_values(table: pd.DataFrame, names: Sequence[str]) -> None:
    for name in names:
        if len(values := sorted(set(table[field_column(name)]) - {""})) < 2:
            found = f"only {named(values)}" if values else "none"
            raise InputError(f"the field {name!r} needs two values to learn from, and has {found}")


def fitted_fields(
    training: TrainingSet, table: pd.DataFrame, names: Sequence[str], recipe: Recipe
) -> dict[str, Classifier]:
    """`table` has a row for each training image. An empty cell leaves it out of that field."""
    require_field_values(table, names)
    fields = {}
    for name in names:
        values = table[field_column(name)].to_numpy(object)
        own = replace(training, items=replace(training.items, labels=values))[values != ""]
        validation = ~own.seen if own.seen.any() else draw_split(own.items, recipe.seed).validation
        log.info("learning the field %s from %s", name, counted(len(own), "image"))
        notices = label_notices(table.assign(label=values)[values != ""], ["classification"])
        warn(*(f"{name}: {notice}" for notice in notices))
        classes = Classes.placed(own.items.labels, read_taxonomy_source("flat"))
        problem = ClassificationProblem(replace(own, validation=validation), classes, recipe)
        fields[name] = Classifier.fit(problem)
    return fields
