"""A new model from an old one and what has changed since."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from semetric.dataset import checks
from semetric.dataset.data import SKIP_ADVICE, Data, Given, GivenVectors, readable
from semetric.dataset.merging import NEW, Merged, matches, merge
from semetric.dataset.sources.listing import Item, Listing, image_id
from semetric.dataset.splitting import draw_split
from semetric.dataset.table import as_table, columns_of, inspected, table_of
from semetric.dataset.taxonomy_files.keyword_taxonomy import KeywordTaxonomy, words_in
from semetric.dataset.taxonomy_files.source import TaxonomySource, read_taxonomy_source
from semetric.describing.describing import Batch
from semetric.errors import InputError, counted, named, warn
from semetric.model.classes import Classes
from semetric.model.classifier import Classifier
from semetric.model.label_texts import LabelText
from semetric.model.parts import Parts
from semetric.model.training_set import TrainingSet
from semetric.tasks.features import data_for, describe_rows, needs_pixels

if TYPE_CHECKING:
    pass

TASKS = {"label": "classification", "tags": "annotation"}


def update(
    model: Parts,
    given: Given | None,
    embeddings: GivenVectors | None,
    remove: Iterable[str | os.PathLike] | str,
    taxonomy: str | os.PathLike | None,
    skip: bool,
    **options: object,
) -> Parts:
    """The new parts, with a sentence for each kind of change."""
    if unsupported := [name for name, value in options.items() if value]:
        raise InputError(f"an update does not take {named(unsupported)}")
    names = [remove] if isinstance(remove, str | os.PathLike) else remove
    remove = [os.fspath(name) for name in names]
    model.parts[0].training.require_complete("update")
    if given is None and not remove and not taxonomy:
        raise InputError("nothing to update with: give data, images to remove or a taxonomy")
    taxonomy_source = read_taxonomy_source(os.fspath(taxonomy)) if taxonomy else None
    data = (
        Data("", as_table([]), Listing([]), {})
        if given is None
        else data_for(model, given, embeddings)
    )
    classifier, tagger = model.classifier, model.tagger
    changes: list[str] = []
    old = {c: p.training for c, p in (("label", classifier), ("tags", tagger)) if p}
    rows = _rows(model, data, remove, skip, changes)
    by_name = {"label": classifier.labels.tolist()} if classifier and classifier.text else {}
    merged = {c: _merge(old[c], rows, c, data, len(old) > 1, by_name.get(c)) for c in old}

    unseen = rows.loc[sorted({row for m in merged.values() for row in m.table["given"]} - {NEW})]
    batch = (
        describe_rows(model.describers, model.descriptors, data, unseen) if len(unseen) else None
    )

    def training_set(column: str, seed: int) -> TrainingSet:
        part = TASKS[column] if len(old) > 1 else ""
        changes.extend(f"{part}: {change}".removeprefix(": ") for change in merged[column].changes)
        return _training_set(old[column], merged[column].table, unseen.index, batch, seed)

    if classifier:
        training = training_set("label", classifier.recipe.seed)
        classes = _classes(classifier, training, data, taxonomy_source)
        text = classifier.text
        if text and text.prompts != classes.prompts:
            reader = training.descriptors[training.position(text.feature)]
            text = LabelText.of(
                text.feature, model.describers.folder(reader), classes.prompts, text
            )
        before, classifier = classifier.labels, classifier.updated(training, classes, text)
        warn(*classifier.text_notices())
        changes += _label_changes(before, classifier.labels, "classes")
    if tagger:
        training, tree = training_set("tags", tagger.problem.recipe.seed), tagger.problem.tree
        tree = KeywordTaxonomy.under(taxonomy_source) if taxonomy_source else tree
        tree = tree.grown(words_in(training.items.tags), data.listing.keyword_parents)
        before, tagger = tagger.labels, tagger.updated(training, tree)
        changes += _label_changes(before, tagger.labels, "keywords")
    if taxonomy:
        changes.append(f"took the taxonomy {taxonomy}")
    changes.append(f"described {counted(len(unseen), 'image')}")
    return Parts(classifier, tagger, model.describers, changes=changes)


def _classes(
    old: Classifier, training: TrainingSet, data: Data, taxonomy_source: TaxonomySource | None
) -> Classes:
    """A class that had no image keeps its place. One that has lost its last image goes."""
    waiting = np.setdiff1d(old.classes.labels, old.training.items.labels).tolist()
    labels = [*training.items.labels, *waiting, *(data.listing.imageless if old.text else [])]
    placing = taxonomy_source or old.classes.taxonomy_source
    assert placing
    classes = Classes.placed(labels, placing, old.classes.descriptions, lenient=not taxonomy_source)
    if taxonomy_source or len(np.setdiff1d(classes.labels, old.classes.labels)):
        warn(*(notice for notice in classes.notices if notice not in old.classes.notices))
    return classes


def _rows(
    model: Parts, data: Data, remove: list[str], skip: bool, changes: list[str]
) -> pd.DataFrame:
    """What the user says of each image, with its digest where there is a picture."""
    table = data.table[data.table["split"] != "test"]
    if left_out := len(data.table) - len(table):
        changes.append(f"left out {counted(left_out, 'test image')}")
    if not model.classifier and table["label"].any() and not table["tags"].any():
        raise InputError(f"{data.name}: this model is a tagger, and needs a labels column (a|b|c)")
    if not model.tagger and table["tags"].any() and not table["label"].any():
        raise InputError(f"{data.name}: this model is a classifier, and needs a label column")
    removals = as_table([Item(image_id(name), name, remove=True) for name in remove])
    rows = pd.concat([table, removals], ignore_index=True)
    rows["path"] = rows["path"].map(os.path.abspath).astype(object)
    if not needs_pixels(model.descriptors, data):
        return rows.assign(known=_known(model, rows))
    rows = inspected(rows)
    rows["known"] = _known(model, rows)
    # A correction or a removal needs no picture.
    excused = (rows["known"] & ~rows["path"].map(os.path.exists).astype(bool)) | rows["remove"]
    return readable(rows.assign(problem=rows["problem"].mask(excused, "")), skip, SKIP_ADVICE)


def _known(model: Parts, rows: pd.DataFrame) -> np.ndarray:
    found = [matches(table_of(part.training.items), rows).map(len) > 0 for part in model.parts]
    known = np.logical_or.reduce(found).astype(bool)
    if strangers := rows["id"][rows["remove"] & ~known].tolist():
        warn(f"not in the model, so not removed: {named(strangers, 5)}")
    return known


def _merge(
    training: TrainingSet,
    rows: pd.DataFrame,
    column: str,
    data: Data,
    both: bool,
    by_name: list[str] | None,
) -> Merged:
    old = table_of(training.items)
    rows = rows.assign(matches=matches(old, rows), vectors_differ=False)
    is_known, is_blank = rows["matches"].map(len) > 0, (rows[column] == "") & ~rows["remove"]
    if column == "label" and not both and (lacking := rows["id"][is_blank & ~is_known].tolist()):
        raise InputError(f"{data.name}: no label for {named(lacking, 5)}")
    # No label is no verdict. No keywords are one, if there is a column for them.
    if column == "label" or not data.listing.has_keywords:
        if passed := rows["id"][is_blank & ~is_known].tolist():
            what = "label" if column == "label" else "keywords"
            warn(f"no {what}, so left out of {TASKS[column]}: {named(passed, 5)}")
        rows, is_known = rows[~is_blank], is_known[~is_blank]
    rows = rows[is_known | ~rows["known"] | (rows["digest"] != "") | bool(data.embeddings)].copy()

    for descriptor, vectors in zip(training.descriptors, training.vectors, strict=True):
        if found := data.embeddings.get(descriptor.name):
            both_have = rows[(rows["matches"].map(len) > 0) & rows["id"].isin(found.ids)]
            both_have = both_have[~both_have["remove"]]
            now = data.vectors(descriptor.name, both_have["id"].tolist())
            then = vectors[[own[0] for own in both_have["matches"]]]
            differ = now.shape != then.shape or ~np.isclose(now, then, 1e-4, 1e-6).all(axis=1)
            rows.loc[both_have.index, "vectors_differ"] |= differ
    merged = merge(old, rows, column)
    checks.require_usable(merged.table, [TASKS[column]], False, "after this update", by_name)
    return merged


def _training_set(
    old: TrainingSet, table: pd.DataFrame, described: pd.Index, batch: Batch | None, seed: int
) -> TrainingSet:
    is_new, vectors = (table["old"] == NEW).to_numpy(), []
    for descriptor, known in zip(old.descriptors, old.vectors, strict=True):
        rows = np.empty((len(table), descriptor.width), np.float32)
        rows[~is_new] = known[table["old"].to_numpy(int)[~is_new]]
        if batch:
            places = described.get_indexer(table["given"][is_new])
            rows[is_new] = batch.vectors[descriptor.key][places]
        vectors.append(rows)
    items = columns_of(table.assign(split=""))  # a marked validation part would lack what is new
    return replace(old, items=items, validation=draw_split(items, seed).validation, vectors=vectors)


def _label_changes(before: np.ndarray, after: np.ndarray, what: str) -> list[str]:
    kinds = {
        f"new {what}": np.setdiff1d(after, before),
        f"{what} gone": np.setdiff1d(before, after),
    }
    return [
        f"{kind} ({len(names)}): {named(names.tolist(), 30)}"
        for kind, names in kinds.items()
        if len(names)
    ]
