"""What an update is told: a row for each image that it names, with the image's content."""

import os
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from semetric.dataset.data import SKIP_ADVICE, Data, readable
from semetric.dataset.items import Item, image_id, notice, on_disk
from semetric.dataset.same_image import NONE, identified
from semetric.dataset.sources.listing import find_images
from semetric.dataset.table import as_table
from semetric.describing.describing import Batch
from semetric.errors import InputError, named, warn
from semetric.model.parts import Parts
from semetric.tasks.features import describe_rows, needs_pixels
from semetric.tasks.held_images import HeldImages

FEWEST_TELLING_VALUES = 8  # with fewer distinct values, two images may share a vector by chance


@dataclass
class Described:
    """The vectors of given rows. Each row is described once, and only when it is asked for."""

    model: Parts
    data: Data
    index: pd.Index = field(default_factory=lambda: pd.Index([], int))
    vectors: dict[Hashable, np.ndarray] = field(default_factory=dict)

    def of(self, rows: pd.DataFrame) -> Batch:
        if len(due := rows[~rows.index.isin(self.index) & ~rows.index.duplicated()]):
            batch = describe_rows(self.model.describers, self.model.descriptors, self.data, due)
            for key, new in batch.vectors.items():
                self.vectors[key] = np.vstack([self.vectors.get(key, new[:0]), new])
            self.index = self.index.append(due.index)
        places = self.index.get_indexer(rows.index)
        vectors = {key: every[places] for key, every in self.vectors.items()}
        return Batch(rows["id"].tolist(), vectors, np.zeros(len(rows), bool))


def given_rows(
    held: HeldImages, described: Described, remove: Sequence[str], skip: bool, replace: bool
) -> pd.DataFrame:
    """The data's training rows and the removals, as `merge` takes them."""
    model, data = described.model, described.data
    table = data.table[data.table["split"] != "test"].assign(by_id=data.listing.by_id)
    removals = _removals(remove, held.table)
    rows = pd.concat([_verdicts(table, held.columns, data), removals], ignore_index=True)
    rows["path"] = rows["path"].map(os.path.abspath).astype(object)
    is_overruled = ~rows["remove"] & rows["path"].isin(rows["path"][rows["remove"]])
    rows = rows.assign(is_listed=rows["path"].isin(rows["path"][is_overruled]))[~is_overruled]
    if unused := sorted(data.embeddings.keys() - {d.name for d in model.descriptors}):
        raise InputError(f"this model has no feature {named(unused)}")
    if needs_pixels(model.descriptors, data):
        old, rows = held.table.assign(content=held.table["digest"]), _with_pictures(rows, model)
    else:
        old, rows = _with_vectors(held, rows, data)

    def is_edit(given: pd.Index, originals: np.ndarray) -> np.ndarray:
        now, then = rows["shot"][given].to_numpy(), old["shot"].to_numpy()[originals]
        is_other_shot = (now != then) & (now != "") & (then != "")
        return held.are_originals(originals, described.of(rows.loc[given])) & ~is_other_shot

    rows = identified(old, rows, is_edit, replace)
    rows["differs"] = _differs(held, rows, data)
    _warn_of(rows, old)
    return _usable(rows, data, skip)


def _verdicts(table: pd.DataFrame, columns: list[str], data: Data) -> pd.DataFrame:
    """With NaN for no verdict. No keywords are a verdict, where there is a column for them."""
    if "label" not in columns and table["label"].any() and not table["tags"].any():
        raise InputError(f"{data.name}: this model is a tagger, and needs a labels column (a|b|c)")
    if "tags" not in columns and table["tags"].any() and not table["label"].any():
        raise InputError(f"{data.name}: this model is a classifier, and needs a label column")
    table = table.assign(**{column: "" for column in columns if column not in table})
    may_be_blank = [c for c in columns if c != "tags" or not data.listing.has_keywords]
    return table.assign(**{c: table[c].mask(table[c] == "") for c in may_be_blank})


def _removals(names: Sequence[str], old: pd.DataFrame) -> pd.DataFrame:
    """A row for each name. A folder stands for its images, also for those that have left it."""
    items, ids, paths = [], set(old["id"]), set(old["path"])
    for name in names:
        identity, path, below = image_id(name), os.path.abspath(on_disk(name)), []
        if name and identity not in ids and path not in paths and not os.path.isfile(path):
            below = old["path"][old["path"].str.startswith(os.path.join(path, ""))].tolist()
            if os.path.isdir(path):
                below = sorted({*below, *find_images([path])[0]})
            elif not below:
                below = old["id"][old["id"].str.startswith(f"{identity}/")].tolist()
        items += [Item(image_id(own), on_disk(own), remove=True) for own in below or [name]]
    return as_table(items).assign(by_id=True)


def _with_pictures(rows: pd.DataFrame, model: Parts) -> pd.DataFrame:
    pictures = model.describers.inspect(rows["path"].tolist()) if len(rows) else []
    found = {name: [getattr(p, name) for p in pictures] for name in ("digest", "shot", "problem")}
    rows[list(found)] = pd.DataFrame(found, rows.index, dtype=object)
    return rows.assign(content=rows["digest"], has_content=rows["digest"] != "")


def _with_vectors(
    held: HeldImages, rows: pd.DataFrame, data: Data
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Where no picture is opened, the very same vectors prove the same image."""
    old = held.table.assign(content="")
    has = pd.Series(bool(data.embeddings), rows.index)
    for found in data.embeddings.values():
        has &= rows["id"].isin(found.ids)
    rows = rows.assign(content="", has_content=has, problem="")
    first = held.trainings[0]
    if has.any() and (name := first.descriptors[0].name) in data.embeddings:
        given = data.vectors(name, rows["id"][has].tolist())
        distinct = 1 + (np.diff(np.sort(given), axis=1) != 0).sum(axis=1)
        rows.loc[has, "content"] = np.where(distinct >= FEWEST_TELLING_VALUES, _hashes(given), "")
        old.loc[held.places[0] != NONE, "content"] = _hashes(first.vectors[0])
    return old, rows


def _hashes(vectors: np.ndarray) -> list[str]:
    return [f"{hash(row.tobytes()):x}" for row in vectors]


def _differs(held: HeldImages, rows: pd.DataFrame, data: Data) -> pd.Series:
    """Whether a row has other pixels or other imported vectors than the image that it matches."""
    known = rows[(rows["matches"].map(len) > 0) & rows["has_content"] & ~rows["remove"]]
    own = np.array([matches[0] for matches in known["matches"]], int)
    differs = (known["digest"] != "") & (known["digest"] != held.table["digest"].to_numpy()[own])
    for descriptor in {d.key: d for t in held.trainings for d in t.descriptors}.values():
        if found := data.embeddings.get(descriptor.name):
            then, is_lacking = held.vectors(descriptor, own)
            both = known["id"].isin(found.ids).to_numpy() & ~is_lacking
            now = data.vectors(descriptor.name, known["id"][both].tolist())
            is_alike = now.shape == then[both].shape and np.isclose(now, then[both], 1e-4, 1e-6)
            differs[both] |= ~np.all(is_alike, axis=-1)
    return differs.reindex(rows.index, fill_value=False).astype(bool)


def _warn_of(rows: pd.DataFrame, old: pd.DataFrame) -> None:
    is_known = rows["matches"].map(len) > 0
    if strangers := rows["id"][rows["remove"] & ~is_known & ~rows["is_listed"]].tolist():
        warn(f"not in the model, so not removed: {named(strangers, 5)}")
    unlike = rows["id"][rows["unlike"] & rows["differs"]].tolist()
    what = "replaced by unrelated vectors (if these are other images, give them ids of their own)"
    warn(*notice(unlike, "repeated id", what))
    ids = rows[rows["by_id"] & is_known & (rows["with_id"] != NONE)]
    torn = [
        f"{name} → {old['id'][matches[0]]}"
        for name, row, matches in zip(ids["id"], ids["with_id"], ids["matches"], strict=True)
        if row not in matches
    ]
    warn(*notice(torn, "name", "with one image's id and another's file, read as the file"))


def _usable(rows: pd.DataFrame, data: Data, skip: bool) -> pd.DataFrame:
    """A correction or a removal needs no picture. Every other row does."""
    is_known, has_file = rows["matches"].map(len) > 0, rows["path"].map(os.path.exists).astype(bool)
    is_lost = ~is_known & ~has_file & ~rows["has_content"] & (rows["with_id"] != NONE)
    hint = ". To correct the training image with this id, name it in an `id` column"
    problems = rows["problem"].mask(is_lost, rows["path"] + f": No such file{hint}")
    problems = problems.mask((is_known & ~has_file) | rows["remove"], "")
    return readable(rows.assign(problem=problems), skip, SKIP_ADVICE)
