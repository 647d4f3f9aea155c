"""What new rows mean for a training set: added, corrected, replaced and removed images.

A name alone does not settle it, since next week's `cat/1.jpg` may be another picture. A row is the
training image that has its pixels. Failing that, it replaces the one at its path. A row without a
picture, because the file is gone or only vectors are used, goes by its path or its id.
"""

import os
from dataclasses import dataclass

import numpy as np
import pandas as pd

from semetric.dataset.table import TEXT_COLUMNS
from semetric.errors import InputError, counted, listed, named

NEW = -1


@dataclass(frozen=True)
class Merged:
    table: pd.DataFrame  # sorted by id; `old` is the row that has its vectors, or else `given` is
    changes: list[str]


def matches(old: pd.DataFrame, given: pd.DataFrame) -> pd.Series:
    """For each given row, the old rows that it speaks of: none for a new image."""
    by_id = {name: row for row, name in enumerate(old["id"])}
    by_path = {path: row for row, path in enumerate(old["path"])}
    by_digest = old.groupby("digest").indices
    digests, on_disk = old["digest"].tolist(), given["path"].map(os.path.isfile)

    def own(name: str, path: str, digest: str, exists: bool) -> int | None:
        if (row := by_path.get(path)) is not None:
            return row
        row = by_id.get(name)
        is_same = row is not None and (digests[row] == digest or not (digest or exists))
        return row if is_same else None

    named_rows = list(map(own, given["id"], given["path"], given["digest"], on_disk))
    taken = set(named_rows)

    def copies(digest: str) -> list[int]:
        return [int(row) for row in by_digest.get(digest, []) if digest and row not in taken]

    found = zip(named_rows, given["digest"], strict=True)
    return pd.Series([copies(d) if row is None else [row] for row, d in found], given.index, object)


def merge(old: pd.DataFrame, given: pd.DataFrame, column: str) -> Merged:
    """`column` holds what the model learns: "label" or "tags".

    `given` has absolute paths and `matches`. Its `vectors_differ` marks a known image as replaced.
    """
    table = old.assign(old=np.arange(len(old)), given=NEW)
    said = given.explode("matches").dropna(subset="matches").astype({"matches": int})
    said = said[said["remove"] | ~said["matches"].isin(said["matches"][said["remove"]])]
    labelled = said[~said["remove"]]
    torn = labelled[labelled.groupby("matches")[column].transform("nunique") > 1]
    if len(torn):
        disputes = [named(rows["id"].tolist(), 3) for _, rows in torn.groupby("matches")]
        raise InputError(listed("these rows are one training image, but disagree:", disputes, 10))
    said = said.drop_duplicates("matches").rename_axis("given").reset_index().set_index("matches")
    removed, kept = said.index[said["remove"]], said[~said["remove"]]
    before = old.loc[kept.index]
    corrected = kept[kept[column] != before[column]]
    other_pixels = (kept["digest"] != "") & (kept["digest"] != before["digest"])
    replaced = kept[other_pixels | kept["vectors_differ"]]

    table.loc[corrected.index, column] = corrected[column]
    table.loc[replaced.index, ["digest", "given"]] = replaced[["digest", "given"]]
    table.loc[replaced.index, "old"] = NEW
    for name, rows in (("path", kept[kept["digest"] != ""]), ("group", kept[kept["group"] != ""])):
        table.loc[rows.index, name] = rows[name]

    table = table.drop(removed)
    new = given[(given["matches"].map(len) == 0) & ~given["remove"]]
    new = new[list(TEXT_COLUMNS)].assign(old=NEW, given=new.index)
    new["id"] = _free_ids(new["id"].tolist(), set(table["id"]))
    table = pd.concat([table, new]).sort_values("id", ignore_index=True)

    was = zip(corrected.index, corrected[column], strict=True)
    corrections = [f"{old['id'][row]}: {old[column][row]} → {now}" for row, now in was]
    kinds = {
        "added {}": new["id"].tolist(),
        f"corrected the {'label' if column == 'label' else 'keywords'} of {{}}": corrections,
        "replaced {}": old["id"][replaced.index].tolist(),
        "removed {}": old["id"][removed].tolist(),
    }
    changes = [
        f"{what.format(counted(len(names), 'image'))}: {named(names, 3)}"
        for what, names in kinds.items()
        if names
    ]
    if unchanged := len(kept) - len(corrected.index.union(replaced.index)):
        changes.append(f"already knew {counted(unchanged, 'image')}")
    return Merged(table, changes)


def _free_ids(ids: list[str], taken: set[str]) -> list[str]:
    """Another picture under a known name becomes "name (2)"."""
    free, wanted = [], set(ids)
    for name in ids:
        candidate, number = name, 1
        while candidate in taken or (number > 1 and candidate in wanted):
            number += 1
            candidate = f"{name} ({number})"
        taken.add(candidate)
        free.append(candidate)
    return free
