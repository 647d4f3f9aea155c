"""The table of items: a row per image, with its id, path, labels, split, group and digest."""

from collections.abc import Sequence
from dataclasses import fields

import numpy as np
import pandas as pd

from semetric.blocks import in_threads, with_progress
from semetric.dataset.columns import Columns
from semetric.dataset.images.reading import inspect_image
from semetric.dataset.images.shots import shot_of
from semetric.dataset.items import Item

TEXT_COLUMNS = ("id", "path", "label", "tags", "split", "group", "digest", "shot")


def field_column(name: str) -> str:
    """Where the table has a field's values. An empty one is unlabelled for that field alone."""
    return f"field {name}"


def as_table(items: Sequence[Item], field_names: Sequence[str] = ()) -> pd.DataFrame:
    columns = {field.name: [getattr(item, field.name) for item in items] for field in fields(Item)}
    values, blank = columns.pop("fields"), [""] * len(items)
    columns |= {"tags": list(map("|".join, columns["tags"])), "digest": blank, "shot": blank}
    columns |= {
        field_column(name): [row[n] for row in values] for n, name in enumerate(field_names)
    }
    return pd.DataFrame(columns, dtype=object).astype({"remove": bool})


def table_of(columns: Columns) -> pd.DataFrame:
    return pd.DataFrame(
        {name: getattr(columns, _plural(name)) for name in TEXT_COLUMNS}, dtype=object
    )


def columns_of(table: pd.DataFrame) -> Columns:
    texts = {_plural(name): table[name].to_numpy(object) for name in TEXT_COLUMNS}
    return Columns(**texts, groups=groups(table))


def inspected(table: pd.DataFrame) -> pd.DataFrame:
    """With each picture's `digest` and `shot`, or the `problem` that keeps it from being read."""
    found = in_threads(inspect_image, table["path"].tolist())
    rows = list(with_progress(found, len(table), "reading images"))
    digests, problems = [row[0] for row in rows], [row[1] for row in rows]
    return table.assign(digest=digests, shot=table["path"].map(shot_of), problem=problems)


def groups(table: pd.DataFrame) -> np.ndarray:
    """A number per image, shared by images that a group or an identical picture links."""
    from scipy.sparse import coo_array, csgraph  # slow to load, and `predict` does without

    rows = np.tile(np.arange(len(table)), 2)
    firsts = np.concatenate([_first_alike(table[column]) for column in ("group", "digest")])
    links = coo_array((np.ones(len(rows)), (rows, firsts)), shape=(len(table),) * 2)
    return _first_alike(pd.Series(1 + csgraph.connected_components(links, directed=False)[1]))


def _first_alike(values: pd.Series) -> np.ndarray:
    """The first row with each row's value. An empty value is like no other."""
    codes = values.factorize()[0]
    firsts = np.unique(codes, return_index=True)[1]
    return np.where(values.astype(bool), firsts[codes], np.arange(len(values)))


def keywords_of(table: pd.DataFrame) -> pd.Series:
    """A row for each keyword of each image, under the image's index."""
    words = table["tags"].map(lambda joined: joined.split("|")).explode()
    return words[words != ""]


def _plural(name: str) -> str:
    return "group_names" if name == "group" else f"{name.removesuffix('s')}s"
