"""The training set of each of a model's parts, after an update."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from semetric.dataset import checks
from semetric.dataset.merging import Merged
from semetric.dataset.same_image import NONE
from semetric.dataset.splitting import draw_split
from semetric.dataset.table import columns_of, table_of
from semetric.descriptors.describer import Descriptor
from semetric.errors import named, warn
from semetric.model.training_set import TrainingSet
from semetric.tasks.held_images import HeldImages
from semetric.tasks.labels import label_notices
from semetric.tasks.renaming import kind_of
from semetric.tasks.update_rows import Described


@dataclass(frozen=True)
class UpdatedImages:
    held: HeldImages
    rows: pd.DataFrame  # as they were given
    merged: Merged
    described: Described

    def table(self, column: str, old: TrainingSet, by_name: list[str] | None) -> pd.DataFrame:
        """The images that have a value in this column, checked as for a fit.

        A field's values become its `label`. Classes that are known `by_name` need no image.
        """
        table, is_field = self.merged.table, column not in ("label", "tags")
        needed = [column, self.held.columns[0]] if is_field else [column]
        table = table[table[needed].notna().all(axis=1)]
        table = self._describable(table, old, column) if len(self.held.trainings) > 1 else table
        table = table.assign(label=table[column]) if is_field else table
        table = table.fillna({"label": "", "tags": ""}).assign(split="")
        tasks = ["annotation" if column == "tags" else "classification"]
        about = f"{kind_of(column)}: " if is_field else ""
        checks.require_usable(table, tasks, False, f"{about}after this update", by_name)

        given = self.described.data.table
        test = given[:0] if is_field else given[(given["split"] == "test") & (given[column] != "")]
        before, after = (
            label_notices(images, tasks, by_name=bool(by_name))
            for images in (
                table_of(old.items).assign(split=""),
                pd.concat([table, test], ignore_index=True),
            )
        )
        warn(*(about + notice for notice in after if notice not in before))
        return table

    def training_set(self, table: pd.DataFrame, old: TrainingSet, seed: int) -> TrainingSet:
        rows, vectors = table["old"].mask(table["is_fresh"], NONE).to_numpy(int), []
        for descriptor in old.descriptors:
            own, is_lacking = self.held.vectors(descriptor, rows)
            if is_lacking.any():
                batch = self.described.of(self.rows.loc[table["given"][is_lacking]])
                own[is_lacking] = batch.vectors[descriptor.key]
            vectors.append(own)
        items, descriptors = columns_of(table), list(map(self._with_edits_seen, old.descriptors))
        new = TrainingSet(items, draw_split(items, seed).validation, descriptors, vectors)
        return with_unseen_validation(new)

    def _describable(self, table: pd.DataFrame, old: TrainingSet, column: str) -> pd.DataFrame:
        """An image that joins this part from the other needs its file, or the same features."""
        has_content = table["given"].isin(self.rows.index[self.rows["has_content"]])
        rows = table["old"].to_numpy(int)
        is_lacking = np.any([self.held.vectors(d, rows)[1] for d in old.descriptors], axis=0)
        is_lost = is_lacking & ~has_content & ~table["is_fresh"]
        if lost := table["id"][is_lost].tolist():
            warn(
                f"the {'keywords' if column == 'tags' else 'label'} of {named(lost, 5)} cannot be "
                f"learned without the picture, from which {old.feature} is computed"
            )
        return table[~is_lost]

    def _with_edits_seen(self, descriptor: Descriptor) -> Descriptor:
        """An adapted network flatters an edit of a picture as it flatters the picture."""
        if descriptor.seen is None:
            return descriptor
        table = self.merged.table
        replaced = table[table["is_fresh"] & (table["old"] != NONE)]
        was_seen = self.held.table["digest"][replaced["old"]].isin(descriptor.seen).to_numpy()
        return replace(descriptor, seen=np.union1d(descriptor.seen, replaced["digest"][was_seen]))


def with_unseen_validation(training: TrainingSet) -> TrainingSet:
    """Settings are chosen on images that no adapted network saw, and on as many as usual."""
    if not training.seen.any():
        return training
    groups, wanted = training.items.groups, training.validation.sum()
    unseen = np.flatnonzero(~training.seen)
    turns = np.random.default_rng(0).permutation(groups.max() + 1)[groups]
    last = np.sort(turns[unseen])[:wanted].max(initial=-1)
    validation = ~training.seen & (turns <= last)
    # A class must keep something to learn from.
    can_spare = np.isin(training.items.labels, training.items.labels[~validation])
    return replace(training, validation=validation & can_spare)
