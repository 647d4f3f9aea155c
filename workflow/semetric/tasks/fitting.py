"""From labelled images to a model in one call."""

import logging
import os
from collections.abc import Sequence

import numpy as np
import pandas as pd

from semetric.annotation.settings import TaggerRecipe
from semetric.classification.recipe import Recipe
from semetric.dataset import checks
from semetric.dataset.data import Data, Given, GivenVectors, read_data
from semetric.dataset.splitting import draw_split
from semetric.dataset.table import columns_of, inspected
from semetric.dataset.taxonomy_files.descriptions import read_descriptions
from semetric.dataset.taxonomy_files.keyword_taxonomy import KeywordTaxonomy, words_in
from semetric.dataset.taxonomy_files.source import TaxonomySource, read_taxonomy_source
from semetric.describing.describing import Batch, Describers
from semetric.describing.fitted_descriptors import with_codebooks, with_network
from semetric.descriptors.describer import Descriptor
from semetric.errors import InputError, named, warn
from semetric.model.classes import Classes
from semetric.model.classification_problem import ClassificationProblem
from semetric.model.classifier import Classifier
from semetric.model.label_texts import LabelText
from semetric.model.training_set import TrainingSet
from semetric.storage.networks import reads_text
from semetric.tasks import features as chosen
from semetric.tasks.default_features import default_features
from semetric.tasks.evaluating import check_expectations
from semetric.tasks.model import Model, Networks, by_feature

MOST_NOTICES = 5
BALANCES = ("auto", "equal", "none")
DECISIONS = ("balanced", "least-cost")

log = logging.getLogger("semetric")


def fit(
    data: Given,
    *,
    features: str | Sequence[str] | None = None,
    labels: str | None = None,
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
    features : names, as in "color+gist". Default: all of `embeddings`, or else the best that this
        install can compute.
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
    source = read_data(data, embeddings, labels=labels)
    everything, imageless = source.table[~source.table["remove"]], source.listing.imageless
    found = {
        "classification": everything["label"].any() or (imageless and everything.empty),
        "annotation": everything["tags"].any(),
    }
    if not (tasks := [task for task in found if found[task]]):
        raise InputError(f"{source.name}: no image has a label")
    log.info("\n".join(checks.summary(everything)))
    table, describers = everything[everything["split"] != "test"], Describers()
    wanted = _descriptors(tasks, features, source, networks, size, len(table))
    try:
        ready = _with_networks(describers, wanted)
    except InputError as error:
        raise InputError(f"{error}\n--features color+gist needs no network") from None
    readers = [d.name for d in wanted[0] if d.model and reads_text(describers.networks[d.name])]
    by_name = imageless if readers and tasks[0] == "classification" else None
    checks.require_usable(everything, tasks, False, source.name, by_name)

    tree_file, concepts_file, words_file = (
        os.fspath(path) if path else None for path in (taxonomy, concepts, descriptions)
    )
    taxonomy_source, classes, tree = (
        read_taxonomy_source(tree_file, concepts_file, within),
        None,
        None,
    )
    if "classification" in tasks:
        classes = _classes([*everything["label"], *(by_name or [])], taxonomy_source, words_file)
    if "annotation" in tasks:
        tree = _keyword_tree(words_in(everything["tags"]), taxonomy_source, source)
    if descriptions and not readers:
        warn("the descriptions go unread: only an image-text model, such as siglip, reads them")

    _warn_of(everything, tasks, bool(readers))
    ready = _with_codebooks(ready, table, skip_unreadable)
    table, batch = chosen.describe_readable(
        describers, list(ready.values()), source, table, skip_unreadable
    )
    by_name = classes.labels.tolist() if classes and readers else None
    checks.require_usable(table, tasks, False, "without the unreadable images", by_name)
    if classes:
        warn(*checks.conflicts(table)[:MOST_NOTICES])
    if table.empty:
        batch = _no_images(describers, ready)
    training = _training_sets(table, batch, [[ready[d.name] for d in of] for of in wanted], seed)

    log.info("learning from %d images", len(table))
    classifier = tagger = None
    if classes:
        texts = (LabelText.of(name, describers.networks[name], classes.prompts) for name in readers)
        recipe = Recipe(decision=decision, balance=balance, seed=seed)
        problem = ClassificationProblem(training[0], classes, recipe, next(texts, None))
        classifier = Classifier.fit(problem)
        warn(*classifier.text_notices())
    if tree:
        from semetric.model.tagger import Tagger  # a classifier need not load numba
        from semetric.model.tagging_problem import TaggingProblem

        tagging = TaggingProblem.of(training[-1], tree, TaggerRecipe(seed=seed))
        tagger = Tagger.fit(tagging).calibrated()
    model = Model(classifier, tagger, describers)
    if len(test := everything[everything["split"] == "test"]):
        check_expectations(model, source, test)
    return model


def _classes(
    labels: list[str], taxonomy_source: TaxonomySource, descriptions: str | None
) -> Classes:
    classes = Classes.placed(labels, taxonomy_source, read_descriptions(descriptions))
    for lineage in classes.lineages():
        log.info("%s", lineage)
    warn(*classes.notices)
    return classes


def _keyword_tree(words: list[str], taxonomy_source: TaxonomySource, data: Data) -> KeywordTaxonomy:
    tree = KeywordTaxonomy.under(taxonomy_source).grown(words, data.listing.keyword_parents)
    for lineage in tree.lineages(words):
        log.info("%s", lineage)
    return tree


def _descriptors(
    tasks: list[str],
    features: str | Sequence[str] | None,
    data: Data,
    networks: Networks | None,
    size: int | None,
    images: int,
) -> list[list[Descriptor]]:
    """For each task."""
    if size is not None and not 16 <= size <= 1024:
        raise InputError(f"size is a side in pixels from 16 to 1024, not {size}")
    given = (
        [name.strip() for name in features.split("+")] if isinstance(features, str) else features
    )
    if given is None and (data.embeddings or isinstance(networks, dict)):
        given = [*data.embeddings, *(networks if isinstance(networks, dict) else [])] or None
    wanted = []
    for task in tasks:
        names, side, why = (
            (given, None, "") if given is not None else default_features(task, images)
        )
        pretrained = [n for n in names if n not in data.embeddings and Descriptor.named(n).model]
        local = by_feature(networks, pretrained)
        wanted.append(chosen.descriptors_named(names, data, local, size or side))
        if unused := [name for name in data.embeddings if name not in names]:
            raise InputError(f"the embeddings {named(unused)} are not among the features")
        if size and not pretrained:
            raise InputError(f"size is for pretrained networks, and {'+'.join(names)} has none")
        reason = f" ({why})" if why and not size else ""
        log.info("features for %s: %s%s", task, "+".join(names), reason)
    for name, found in data.embeddings.items():
        log.info("%s: %d dimensions", name, found.vectors.shape[1])
    return wanted


def _warn_of(everything: pd.DataFrame, tasks: list[str], by_name: bool) -> None:
    test = (everything["split"] == "test").to_numpy()
    if "classification" in tasks:
        warn(*checks.class_notices(everything, test, (), by_name))
    if "annotation" in tasks:
        warn(*checks.tag_notices(everything, test))
    warn(*checks.leaks(everything)[:MOST_NOTICES])


def _with_networks(describers: Describers, wanted: list[list[Descriptor]]) -> dict[str, Descriptor]:
    """By name, since a descriptor that both tasks use is fitted and computed once."""
    ready = {descriptor.name: descriptor for each in wanted for descriptor in each}
    for name in (name for name, descriptor in ready.items() if descriptor.model):
        tied, describers.networks[name] = with_network(ready[name])
        ready[name] = describers.settled(tied)
    return ready


def _with_codebooks(
    ready: dict[str, Descriptor], table: pd.DataFrame, skip: bool
) -> dict[str, Descriptor]:
    if not (wanting := [d for d in ready.values() if d.needs_codebook]):
        return ready
    if skip:  # the sample is drawn from the images that remain
        table = table[inspected(table)["problem"] == ""]
    if table.empty:
        raise InputError(f"{wanting[0].name} needs training images that can be read")
    with chosen.listing_unreadable(table, skip):
        return ready | {d.name: d for d in with_codebooks(wanting, table["path"].to_numpy())}


def _no_images(describers: Describers, ready: dict[str, Descriptor]) -> Batch:
    if len(ready) > 1:
        raise InputError("without a training image, the one feature must be an image-text model")
    # One picture tells the descriptor's width.
    return describers.read(list(ready.values()), np.zeros((8, 8), np.uint8))[[]]


def _training_sets(
    table: pd.DataFrame, batch: Batch, wanted: list[list[Descriptor]], seed: int
) -> list[TrainingSet]:
    """For each task."""
    items = columns_of(table.assign(path=[os.path.abspath(path) for path in table["path"]]))
    validation = draw_split(items, seed).validation
    return [
        TrainingSet(items, validation, chosen.with_widths(each, batch.of(each)), batch.of(each))
        for each in wanted
    ]
