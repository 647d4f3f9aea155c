"""From labelled images to a model in one call."""

import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from semetric.annotation.settings import TaggerRecipe
from semetric.classification.recipe import Recipe
from semetric.dataset import checks
from semetric.dataset.data import Data, Given, GivenVectors, read_data
from semetric.dataset.splitting import draw_split
from semetric.dataset.table import columns_of
from semetric.dataset.taxonomy_files.choice import chosen_taxonomy
from semetric.describing.describing import Describers
from semetric.descriptors.describer import Descriptor
from semetric.errors import InputError, counted, named, warn
from semetric.model.answers import require_field_names
from semetric.model.classes import Classes
from semetric.model.classification_problem import ClassificationProblem
from semetric.model.classifier import Classifier
from semetric.model.history import History
from semetric.model.label_texts import LabelText
from semetric.model.training_set import TrainingSet
from semetric.storage.networks import reads_text
from semetric.tasks.choosing import Chooser
from semetric.tasks.default_features import advice, announce
from semetric.tasks.evaluating import check_expectations
from semetric.tasks.features import describe_readable, with_all_codebooks, with_widths
from semetric.tasks.fields import fitted_fields, require_field_values
from semetric.tasks.labels import label_notices, place_labels
from semetric.tasks.model import Model, Networks
from semetric.tasks.wanted_features import WantedFeatures, wanted_features

BALANCES = ("auto", "equal", "none")
DECISIONS = ("balanced", "least-cost")

log = logging.getLogger("semetric")


def fit(
    data: Given,
    *,
    features: str | Sequence[str] | None = None,
    effort: str = "normal",
    labels: str | None = None,
    fields: str | Sequence[str] | None = None,
    ranks: str | Sequence[str] | None = None,
    columns: Mapping[str, str] | Sequence[str] | None = None,
    taxonomy: str | os.PathLike | None = None,
    within: str | None = None,
    concepts: str | os.PathLike | None = None,
    descriptions: str | os.PathLike | None = None,
    embeddings: GivenVectors | None = None,
    size: int | None = None,
    networks: Networks | None = None,
    balance: str = "auto",
    decision: str = "balanced",
    skip_unreadable: bool = False,
    seed: int = 0,
) -> Model:
    """Learn from every image, by the method `auto`: a classifier, a tagger, or both.

    Parameters
    ----------
    data : a folder with a folder per class, a folder of photos with their own keywords, a manifest,
        or a DataFrame with a manifest's columns. A `label` gives a classifier, and `labels` or
        keywords a tagger. A marked test split is left out.
    features : names, as in "color+gist". Default: all of `embeddings`, or else chosen by `effort`.
    effort : "quick" looks at 112 pixels, and "normal" at 224. "best" also compares larger networks
        and adapts one to the labels, which needs the extra [deep].
    fields : further columns of the table, with one value each, that the model answers too.
    ranks : the table's columns that give the taxonomy, the broadest first.
    columns : which column of the table is which, as in {"label": "type"}.
    labels : where a folder has them: "folders" or "keywords". Default: its subfolders, unless
        there are fewer than two or they are dates.
    taxonomy : a CSV file, or "flat". Default: WordNet.
    within : a WordNet concept, such as "animal.n.01", under which the labels are looked up.
    concepts : a CSV file that gives labels their WordNet concepts.
    descriptions : a CSV file with `label` and `description`, for an image-text model to read.
    embeddings : imported vectors by feature name: a file, or an array in the DataFrame's order.
    size : the side in pixels of a pretrained network's input.
    networks : a folder or a name on the hub, by feature name, for further or local networks.
    balance : "auto" favours rare classes as far as half a point of accuracy pays for, "equal"
        weighs all classes alike, and "none" goes by the chances alone.
    decision : "least-cost" takes the mildest mistakes, whatever accuracy that costs.
    skip_unreadable : leave out images that cannot be read, with a warning.
    seed : draws the images that settings are chosen on.

    Examples
    --------
    >>> model = fit("photos", features="color+gist", taxonomy="flat")  # doctest: +SKIP
    >>> model.save("model.h5")  # doctest: +SKIP
    """
    for name, value, choices in (("balance", balance, BALANCES), ("decision", decision, DECISIONS)):
        if value not in choices:
            raise InputError(f"{name} must be one of {named(choices)}, not {value!r}")
    recipe = Recipe(decision=decision, balance=balance, seed=seed)
    source = read_data(data, embeddings, labels=labels, columns=columns, ranks=ranks, fields=fields)
    everything, options = source.table[~source.table["remove"]], source.options
    table, tasks = everything[everything["split"] != "test"], tasks_in(source)
    require_field_names(options.fields)
    require_field_values(table, options.fields)
    log.info("\n".join(checks.summary(everything)))
    describers = Describers()
    wanted = wanted_features(describers, source, tasks, features, effort, size, networks)
    reads = "classification" in tasks and bool(_reader(describers, wanted.by_task[0]))
    imageless = source.listing.imageless if reads else None
    checks.require_usable(everything, tasks, False, source.name, imageless)

    tree_file, concepts_file, words_file = (
        os.fspath(path) if path else None for path in (taxonomy, concepts, descriptions)
    )
    tree = chosen_taxonomy(source.taxonomy_source, options.ranks, tree_file, concepts_file, within)
    parents = source.listing.keyword_parents
    placed = place_labels(everything, tasks, tree, words_file, imageless or [], parents)
    classes, keywords = placed.classes, placed.keyword_taxonomy
    for lineage in placed.lineages:
        log.info("%s", lineage)
    warn(*(early := label_notices(everything, tasks, by_name=reads)))

    table, training = training_sets(describers, source, table, wanted, skip_unreadable, seed)
    by_name = classes.labels.tolist() if classes and reads else None
    checks.require_usable(table, tasks, False, "without the unreadable images", by_name)
    inspected = pd.concat([table, everything[everything["split"] == "test"]])
    warn(
        *(
            notice
            for notice in label_notices(inspected, tasks, by_name=reads)
            if notice not in early
        )
    )
    chooser = Chooser(describers, classes, keywords, seed)
    training = _with_choices(chooser, training, wanted)
    reader = _reader(describers, training[0].descriptors) if classes else None
    warn(*_idle_options(bool(classes or options.fields), bool(reader), recipe, descriptions))

    log.info("learning from %s", counted(len(table), "image"))
    classifier = tagger = None
    if classes:
        classifier = _classifier(chooser, training[0], classes, recipe, reader)
    if keywords:
        from semetric.model.tagger import Tagger  # a classifier need not load numba
        from semetric.model.tagging_problem import TaggingProblem

        tagging = TaggingProblem.of(training[-1], keywords, TaggerRecipe(seed=seed))
        tagger = Tagger.fit(tagging).calibrated()
    model = Model(
        classifier,
        tagger,
        describers,
        fields=fitted_fields(training[0], table, options.fields, recipe),
        history=History.fitted(len(table), options.columns, options.ranks),
        candidates=tuple(chooser.candidates),
    )
    if len(test := everything[everything["split"] == "test"]):
        check_expectations(model, source, test)
    for line in advice(wanted.effort, model.candidates, len(table)):
        log.info("%s", line)
    return model


def tasks_in(data: Data) -> list[str]:
    table = data.table[~data.table["remove"]]
    found = {
        "classification": table["label"].any() or (data.listing.imageless and table.empty),
        "annotation": table["tags"].any(),
    }
    if not (tasks := [task for task in found if found[task]]):
        raise InputError(f"{data.name}: no image has a label")
    return tasks


def training_sets(
    describers: Describers,
    data: Data,
    table: pd.DataFrame,
    wanted: WantedFeatures,
    skip: bool,
    seed: int,
) -> tuple[pd.DataFrame, list[TrainingSet]]:
    """The rows that can be read and, for each task, their vectors. Each image is decoded once."""
    distinct = {d.name: d for each in wanted.by_task for d in each}
    fitted = {d.name: d for d in with_all_codebooks(list(distinct.values()), table, skip)}
    descriptors = list(fitted.values())
    if computed := [descriptor for descriptor in descriptors if not descriptor.imported]:
        announce(describers, computed, table["path"].tolist(), wanted.effort)
    table, batch = describe_readable(describers, descriptors, data, table, skip)
    if table.empty and any(d.model for d in descriptors):
        if len(descriptors) > 1 and _reader(describers, descriptors):
            raise InputError(
                "without a training image, the one feature must be an image-text model"
            )
        batch = describers.read(descriptors, np.zeros((8, 8), np.uint8))[[]]  # tells the widths
    items = columns_of(table.assign(path=[os.path.abspath(path) for path in table["path"]]))
    validation, sets = draw_split(items, seed).validation, []
    for each in ([fitted[d.name] for d in own] for own in wanted.by_task):
        vectors = batch.of(each)
        sets.append(TrainingSet(items, validation, with_widths(each, vectors), vectors))
    return table, sets


def _with_choices(
    chooser: Chooser, training: list[TrainingSet], wanted: WantedFeatures
) -> list[TrainingSet]:
    """What is chosen or adapted for the first task serves both."""
    first = training[0]
    if wanted.to_adapt:
        first = chooser.adapted(first, wanted.to_adapt)
    elif wanted.effort == "best":
        first = chooser.best(first, wanted.networks)
    elif wanted.effort:
        chooser.compare(first)
    return training if first is training[0] else [first] * len(training)


def _reader(describers: Describers, descriptors: Sequence[Descriptor]) -> Descriptor | None:
    """The first that can read the labels' names."""
    return next((d for d in descriptors if d.model and reads_text(describers.folder(d))), None)


def _classifier(
    chooser: Chooser,
    training: TrainingSet,
    classes: Classes,
    recipe: Recipe,
    reader: Descriptor | None,
) -> Classifier:
    folder = chooser.describers.folder
    text = LabelText.of(reader.name, folder(reader), classes.prompts) if reader else None
    problem = ClassificationProblem(training, classes, recipe, text)
    classifier = Classifier.fit(problem, fusion=chooser.fusion)
    warn(*classifier.text_notices())
    parts = zip(training.descriptors, classifier.fusion, strict=False)
    if any(part.name == "size" and weighted.scale for part, weighted in parts):
        log.info("the pictures' size in pixels helps here, so give new ones at the same scale")
    return classifier


def _idle_options(classifies: bool, reads: bool, recipe: Recipe, descriptions: object) -> list[str]:
    """A notice for each option that was given and does nothing."""
    usual, notices = replace(Recipe(), seed=recipe.seed), []
    for name in ("balance", "decision"):
        if not classifies and getattr(recipe, name) != getattr(usual, name):
            notices.append(f"{name} is for classes, and does nothing for keywords")
    if descriptions and not reads:
        notices.append(
            "the descriptions go unread: only an image-text model, such as siglip, reads them, "
            "and only those of classes"
        )
    return notices
