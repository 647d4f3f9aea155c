"""A new model from an old one and what has changed since."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import pandas as pd

from semetric.dataset.data import Data, Given, GivenVectors
from semetric.dataset.items import Listing
from semetric.dataset.merging import merge
from semetric.dataset.table import as_table, field_column
from semetric.dataset.taxonomy_files.keyword_taxonomy import words_in
from semetric.dataset.taxonomy_files.source import read_taxonomy_source
from semetric.errors import InputError, counted, named, warn
from semetric.model.classifier import Classifier
from semetric.model.label_texts import LabelText
from semetric.model.parts import Parts
from semetric.tasks.evaluating import check_expectations
from semetric.tasks.held_images import HeldImages
from semetric.tasks.model_data import read_for, with_current_names
from semetric.tasks.readapting import Readapting
from semetric.tasks.renaming import Renaming, kind_of
from semetric.tasks.update_rows import Described, given_rows
from semetric.tasks.update_summary import Change, image_changes, label_changes
from semetric.tasks.updated_images import UpdatedImages
from semetric.tasks.updated_labels import Placing

if TYPE_CHECKING:  # a classifier need not load numba
    from semetric.model.tagger import Tagger

RETUNE_SHARE = 0.2  # of the images that the settings were chosen on: corrected, replaced or removed


def update(
    model: Parts,
    given: Given | None,
    embeddings: GivenVectors | None,
    remove: Iterable[str | os.PathLike] | str,
    taxonomy: str | os.PathLike | None,
    skip: bool,
    *,
    replace: bool = False,
    rename: Mapping[str, str] | None = None,
    columns: Mapping[str, str] | Iterable[str] | None = None,
    adapt: bool = False,
) -> Parts:
    """The new parts, with a sentence for each kind of change."""
    names = [remove] if isinstance(remove, str | os.PathLike) else remove
    remove = [os.fspath(name) for name in names]
    model.parts[0].training.require_complete("update")
    if given is None and not (remove or taxonomy or rename or adapt):
        raise InputError("nothing to update with: give data, images to remove, names or a taxonomy")
    data = Data("", as_table([]), Listing([]), {})
    if given is not None:
        data = read_for(model, given, embeddings, columns)
    work = _Update.of(model, data, rename or {}, taxonomy, remove, skip, replace)
    if adapt:
        work.readapting = Readapting.of(model, work.images.merged.table)
        work.changes.append(Change.of("adapted the network again"))
    return work.model()


@dataclass
class _Update:
    old: Parts
    images: UpdatedImages
    placing: Placing
    changes: list[Change]
    changed: dict[str, int]  # as in `History`
    readapting: Readapting | None = None

    @classmethod
    def of(
        cls,
        model: Parts,
        data: Data,
        rename: Mapping[str, str],
        taxonomy: str | os.PathLike | None,
        remove: list[str],
        skip: bool,
        replacing: bool,
    ) -> "_Update":
        source = read_taxonomy_source(os.fspath(taxonomy)) if taxonomy else None
        renaming = Renaming.of(model, data, rename)
        history = renaming.remembered(model.history)
        history = replace(history, columns=history.columns | data.options.columns)
        data = with_current_names(data, history, model)
        held, described = HeldImages.of(model), Described(model, data)
        held = replace(held, table=renaming.applied(held.table))
        rows = given_rows(held, described, remove, skip, replacing)
        _check_unlabelled(rows, held.columns, data)
        merged = merge(held.table, rows, held.columns)

        changes = [*map(Change.of, renaming.sentences()), *image_changes(merged)]
        if tests := int((data.table["split"] == "test").sum()):
            changes.append(Change.remark(f"left out {counted(tests, 'test image')}"))
        if source:
            changes.append(Change.of(f"took the taxonomy {source.name or source.kind}"))
        placing = Placing(data, renaming, history, source)
        images = UpdatedImages(held, rows, merged, described)
        return cls(model, images, placing, changes, dict(history.changed))

    def model(self) -> Parts:
        old, data, classifier, tagger = self.old, self.placing.data, None, None
        parts = zip(self.images.held.columns, [*old.parts, *old.fields.values()], strict=True)
        tables = {c: self.images.table(c, part.training, _by_name(part)) for c, part in parts}
        if old.classifier:
            classifier = self._classifier(old.classifier, "label", tables["label"])
        if old.tagger:
            tagger = self._tagger(old.tagger, tables["tags"])
        fields = {
            name: self._classifier(field, field_column(name), tables[field_column(name)])
            for name, field in old.fields.items()
        }
        self.changes += map(Change.of, self.placing.changes)
        described = self.readapting.vectors if self.readapting else self.images.described.index
        self.changes.append(Change.remark(f"described {counted(len(described), 'image')}"))
        briefs = [change.brief for change in self.changes if change.brief]
        history = replace(self.placing.history, changed=self.changed)
        new = Parts(
            classifier,
            tagger,
            old.describers,
            fields=fields,
            changes=[change.text for change in self.changes],
            history=history.after(["; ".join(briefs)]) if briefs else history,
            candidates=old.candidates,
        )
        if len(test := data.table[(data.table["split"] == "test") & ~data.table["remove"]]):
            check_expectations(new, data, test)
        return new

    def _classifier(self, old: Classifier, column: str, table: pd.DataFrame) -> Classifier:
        corrected, text = self.images.merged.corrected[column], old.text
        classes = self.placing.classes(old, column, table["label"].to_numpy(), corrected)
        training = self.images.training_set(table, old.training, old.recipe.seed)
        if self.readapting:
            training = self.readapting.applied(training, classes, old.recipe.seed)
        if text and text.prompts != classes.prompts:
            reader = training.descriptors[training.position(text.feature)]
            text = LabelText.of(
                text.feature, self.old.describers.folder(reader), classes.prompts, text
            )
        if self._needs_tuning(old, column, old.classes.labels.tolist(), classes.labels.tolist()):
            old = replace(old, tuned_on=0)
        new = old.updated(training, classes, text)
        self._note_tuning(old, new, column)
        warn(*new.text_notices())
        return new

    def _tagger(self, old: "Tagger", table: pd.DataFrame) -> "Tagger":
        before, tags = old.problem.vocabulary, table["tags"].to_numpy()
        tree = self.placing.keywords(old.problem.tree, before, tags)
        training = self.images.training_set(table, old.training, old.problem.recipe.seed)
        if self.readapting:
            training = self.readapting.applied(training, None, old.problem.recipe.seed)
        if self._needs_tuning(old, "tags", before, words_in(tags)):
            old = replace(old, tuned_on=0)
        new = old.updated(training, tree)
        self._note_tuning(old, new, "tags")
        return new

    def _needs_tuning(
        self, old: "Classifier | Tagger", column: str, before: list[str], after: list[str]
    ) -> bool:
        """Whether the labels have changed, or many images. A part itself sees that it has grown."""
        renamed, merged = self.placing.renaming.after(before, column), self.images.merged
        self.changes += label_changes(renamed, after, column)
        touched = {*merged.corrected[column]["id"], *merged.replaced, *merged.removed}
        self.changed[column] = self.changed.get(column, 0) + len(touched)
        has_other_labels = renamed != {*after} or len(renamed) < len(before)
        has_other_images = self.changed[column] > RETUNE_SHARE * old.tuned_on
        return has_other_labels or has_other_images or bool(self.readapting)

    def _note_tuning(
        self, old: "Classifier | Tagger", new: "Classifier | Tagger", column: str
    ) -> None:
        if new.tuned_on != old.tuned_on:
            self.changed[column] = 0
            of = f" for the {kind_of(column)} answers" if len(self.images.held.columns) > 1 else ""
            self.changes.append(Change.remark(f"chose the settings{of} again"))


def _by_name(part: "Classifier | Tagger") -> list[str] | None:
    """The classes that need no image, since an image-text model reads their names."""
    return part.labels.tolist() if isinstance(part, Classifier) and part.text else None


def _check_unlabelled(rows: pd.DataFrame, columns: list[str], data: Data) -> None:
    """A new image needs a label, unless the model learns keywords from it."""
    new = rows[(rows["matches"].map(len) == 0) & ~rows["remove"]]
    for column, what, task in (
        ("label", "label", "classification"),
        ("tags", "keywords", "annotation"),
    ):
        if column in columns and (blank := new["id"][new[column].isna()].tolist()):
            if "tags" not in columns:
                raise InputError(f"{data.name}: no label for {named(blank, 5)}")
            warn(f"no {what}, so left out of {task}: {named(blank, 5)}")
