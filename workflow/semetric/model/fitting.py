"""From labelled images to a model in one call."""

import logging
import os
from collections.abc import Sequence

import pandas as pd

from semetric.annotation.settings import TaggerRecipe
from semetric.classification.recipe import Recipe
from semetric.dataset import checks
from semetric.dataset.data import SKIP_ADVICE, Data, Given, GivenVectors, read_data, readable
from semetric.dataset.keyword_tree import KeywordTree, words_in
from semetric.dataset.placement import read_hierarchy
from semetric.dataset.splitting import draw_split
from semetric.dataset.table import columns_of
from semetric.descriptors.describer import Descriptor
from semetric.errors import InputError, named, warn
from semetric.model import features as chosen
from semetric.model.classes import Classes
from semetric.model.classifier import Classifier
from semetric.model.default_features import default_features
from semetric.model.describing import Describers
from semetric.model.fitted_descriptors import with_codebook, with_network
from semetric.model.model import Model, Networks, by_feature
from semetric.model.training_set import TrainingSet

MOST_NOTICES = 5

log = logging.getLogger("semetric")


def fit(
    data: Given,
    *,
    features: str | Sequence[str] | None = None,
    taxonomy: str | os.PathLike | None = None,
    within: str | None = None,
    concepts: str | os.PathLike | None = None,
    embeddings: GivenVectors | None = None,
    size: int | None = None,
    networks: Networks | None = None,
    skip_unreadable: bool = False,
    seed: int = 0,
) -> Model:
    """Learn from every image, by the method `auto`: a classifier, a tagger, or both.

    Parameters
    ----------
    data : a folder with a folder per class, a manifest, or a DataFrame with a manifest's columns.
        A `label` gives a classifier and `labels` a tagger. A marked test split is left out.
    features : names, as in "color+gist". Default: all of `embeddings`, or else the best that this
        install can compute.
    taxonomy : a CSV file, or "flat". Default: WordNet.
    within : a WordNet concept, such as "animal.n.01", under which the labels are looked up.
    concepts : a CSV file that gives labels their WordNet concepts.
    embeddings : imported vectors by feature name: a file, or an array in the DataFrame's order.
    size : the side in pixels of a pretrained network's input.
    networks : a folder or a name on the hub, by feature name, for further or local networks.
    skip_unreadable : leave out images that cannot be read, with a warning.
    seed : draws the images that settings are chosen on.

    Examples
    --------
    >>> model = fit("photos", features="gist", taxonomy="flat")  # doctest: +SKIP
    >>> model.save("model.h5")  # doctest: +SKIP
    """
    source = read_data(data, embeddings)
    everything = source.table[~source.table["remove"]]
    columns = {"classification": "label", "annotation": "tags"}
    if not (tasks := [task for task, column in columns.items() if everything[column].any()]):
        raise InputError(f"{source.name}: no image has a label")
    checks.require_usable(everything, tasks, False, source.name)
    log.info("\n".join(checks.summary(everything)))

    files = (path and os.fspath(path) for path in (taxonomy, concepts))
    hierarchy, classes, tree = read_hierarchy(*files, within), None, None
    if "classification" in tasks:
        classes = Classes.placed(everything["label"], hierarchy)
        warn(*classes.notices)
        for lineage in classes.lineages():
            log.info("%s", lineage)
    if "annotation" in tasks:
        tree = KeywordTree.under(hierarchy).grown(
            words_in(everything["tags"]), source.listing.keyword_parents
        )
        for lineage in tree.lineages(words_in(everything["tags"])):
            log.info("%s", lineage)

    table = everything[everything["split"] != "test"]
    wanted = _descriptors(tasks, features, source, networks, size, len(table))
    if chosen.needs_pixels([d for each in wanted for d in each], source):
        table = readable(table, skip_unreadable, SKIP_ADVICE)
        checks.require_usable(table, tasks, False, "without the unreadable images")
    _warn_of(table, everything, tasks)
    describers = Describers()
    training = dict(
        zip(tasks, _training_sets(describers, wanted, source, table, seed), strict=True)
    )

    log.info("learning from %d images", len(table))
    classifier = tagger = None
    if classes:
        classifier = Classifier.fit(training["classification"], classes, Recipe(seed=seed))
    if tree:
        from semetric.model.tagger import Tagger
        from semetric.model.tagging_problem import TaggingProblem

        problem = TaggingProblem.of(training["annotation"], tree, TaggerRecipe(seed=seed))
        tagger = Tagger.fit(problem).expecting()
    return Model(classifier, tagger, describers)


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


def _warn_of(table: pd.DataFrame, everything: pd.DataFrame, tasks: list[str]) -> None:
    test = (everything["split"] == "test").to_numpy()
    if "classification" in tasks:
        warn(*checks.class_notices(everything, test), *checks.conflicts(table)[:MOST_NOTICES])
    if "annotation" in tasks:
        warn(*checks.tag_notices(everything, test))
    warn(*checks.leaks(everything)[:MOST_NOTICES])


def _training_sets(
    describers: Describers,
    wanted: list[list[Descriptor]],
    data: Data,
    table: pd.DataFrame,
    seed: int,
) -> list[TrainingSet]:
    """For each task. A descriptor that both use is fitted and computed once."""
    items = columns_of(table.assign(path=table["path"].map(os.path.abspath)))
    ready = {descriptor.name: descriptor for each in wanted for descriptor in each}
    for name, descriptor in ready.items():
        if descriptor.model:
            ready[name], describers.networks[name] = with_network(descriptor)
        elif descriptor.needs_codebook:
            ready[name] = with_codebook(descriptor, items.paths)
    batch = chosen.describe_rows(describers, list(ready.values()), data, table)
    held_out, sets = draw_split(items, seed).held_out, []
    for each in wanted:
        descriptors = [ready[descriptor.name] for descriptor in each]
        vectors = batch.of(descriptors)
        sets.append(TrainingSet(items, held_out, chosen.with_widths(descriptors, vectors), vectors))
    return sets
