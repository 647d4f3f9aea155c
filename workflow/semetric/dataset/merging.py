"""What new rows mean for a model's images: added, corrected, replaced and removed ones.

`same_image` has said which rows are the same image.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from semetric.dataset.same_image import NONE
from semetric.errors import InputError, listed, named


@dataclass(frozen=True)
class Merged:
    """The images after an update, and the ids of those that it touched."""

    table: pd.DataFrame  # sorted by id. `old` is its former row, and `given` the row that names it
    added: list[str]
    displacing: list[str]  # those of the added that took over an old image's path
    corrected: dict[str, pd.DataFrame]  # by column: id, before and after
    regrouped: list[str]
    replaced: list[str]
    removed: list[str]
    unchanged: int


def merge(old: pd.DataFrame, given: pd.DataFrame, columns: Sequence[str]) -> Merged:
    """`columns` hold what the model learns. NaN in one of them says nothing about the image.

    `given` is `identified`, and its `differs` marks a row whose content replaces the old one's.
    In the result, `is_fresh` marks the images whose old vectors, if they had any, no longer hold.
    """
    is_new = (given["matches"].map(len) == 0) & ~given["remove"]
    said = given.rename_axis("given").reset_index().explode("matches").dropna(subset="matches")
    said = said.astype({"matches": int})
    removed = said["matches"][said["remove"]].unique()
    said = said[~said["matches"].isin(removed)]
    _require_agreement(said, columns)
    kept = said.sort_values("differs", ascending=False, kind="stable").groupby("matches").first()

    table, corrected = old.assign(old=np.arange(len(old)), given=NONE, is_fresh=False), {}
    touched = replaced = kept.index[kept["differs"].astype(bool)]
    table.loc[kept.index, "given"] = kept["given"]
    table.loc[replaced, "digest"] = kept["digest"][replaced]
    table.loc[replaced, "is_fresh"] = True
    for column in columns:
        after = kept[column].dropna()
        after = after[after != old[column][after.index]]
        sides = {"id": old["id"], "before": old[column].fillna(""), "after": after}
        corrected[column] = pd.DataFrame(sides, after.index)
        table.loc[after.index, column] = after
        touched = touched.union(after.index)
    regrouped = kept.index[(kept["group"] != "") & (kept["group"] != old["group"][kept.index])]
    for column in ("group", "shot"):
        values = kept[column][kept[column] != ""]
        table.loc[values.index, column] = values

    displaced = _displaced(given)
    table.loc[displaced, "path"] = ""
    moved = kept[kept["has_content"].astype(bool) & ~kept["given"].duplicated(keep=False)]
    table.loc[moved.index, "path"] = moved["path"]

    table = table.drop(removed)
    new = given[is_new & given[list(columns)].notna().any(axis=1)]
    new = new.assign(id=_free_ids(new["id"].tolist(), set(table["id"])), given=new.index)
    table = pd.concat([table, new.assign(old=NONE, is_fresh=True)[table.columns]])
    return Merged(
        table=table.astype({"is_fresh": bool}).sort_values("id", ignore_index=True),
        added=new["id"].tolist(),
        displacing=new["id"][new["at_path"].isin(displaced.difference(kept.index))].tolist(),
        corrected=corrected,
        regrouped=old["id"][regrouped].tolist(),
        replaced=old["id"][replaced].tolist(),
        removed=sorted(old["id"][removed]),
        unchanged=len(kept) - len(touched.union(regrouped)),
    )


def _require_agreement(said: pd.DataFrame, columns: Sequence[str]) -> None:
    repeated = said[said["matches"].duplicated(keep=False)]
    verdicts = repeated.groupby("matches")[list(columns)].transform("nunique")
    if len(torn := repeated[(verdicts > 1).any(axis=1)]):
        disputes = [named(rows["id"].tolist(), 3) for _, rows in torn.groupby("matches")]
        raise InputError(listed("these rows are one training image, but disagree:", disputes, 10))


def _displaced(given: pd.DataFrame) -> pd.Index:
    """The old rows whose path now leads to another image."""
    rows = given[given["has_content"] & (given["at_path"] != NONE)]
    pairs = zip(rows["at_path"], rows["matches"], strict=True)
    return pd.Index([row for row, matches in pairs if row not in matches], int)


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
