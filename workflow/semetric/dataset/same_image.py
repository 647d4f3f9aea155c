"""The one rule for when a row of new data is one of a model's training images.

Content comes before names, since next week's `cat/1.jpg` may be another picture:

1. A row with a training image's content is that image, wherever it lies now.
2. A row with other content, under a training image's path or id, is a new image. It is the old one
   only if it is plainly an edit of it, if the user says so, or if its name is a bare id.
3. A row without content is the training image at its path, or else the one with its id.
"""

import os
from collections.abc import Callable
from functools import cache

import numpy as np
import pandas as pd

from semetric.dataset.images.formats import IMAGE_SUFFIXES, RAW_SUFFIXES

NONE = -1

EditTest = Callable[[pd.Index, np.ndarray], np.ndarray]  # given rows and old ones → a mask


def identified(
    old: pd.DataFrame, given: pd.DataFrame, is_edit: EditTest, replace: bool
) -> pd.DataFrame:
    """The given rows, each with the old rows that it `matches`: none for a new image.

    In both tables, equal `content` proves the same image, and is empty where nothing can. A given
    row `has_content` if it comes with a picture or with vectors, and is `by_id` if the user gave
    its name as an id. The result's `at_path` and `with_id` are the old rows that have its names,
    and `unlike` marks a row that replaces one by its bare id alone.
    """
    on_disk = given["path"].map(os.path.isfile).astype(bool)
    is_bare = ~on_disk & (given["by_id"] | ~given["id"].map(_is_file_name).astype(bool))
    at_path = _rows_with(_places(old["path"]), _places(given["path"]))
    with_id = _rows_with(old["id"], given["id"])
    named = at_path.where((at_path != NONE) & ~(is_bare & (with_id != NONE)), with_id)

    matches = _by_content(old, given["content"].mask(is_bare, ""), at_path, with_id)
    is_open = (matches.map(len) == 0) & (named != NONE)

    shows = given["has_content"] & ~given["remove"]
    rivals = is_open & shows & ~named.isin(matches.explode())
    forced = rivals & (named == at_path) & replace
    edited = pd.Series(False, given.index)
    if len(doubtful := given.index[rivals & ~forced]):
        edited[doubtful] = is_edit(doubtful, named[doubtful].to_numpy())

    is_id = given["by_id"] | is_bare | ~(on_disk | _is_among_pictures(given, on_disk))
    by_name = is_open & ~shows & ((named == at_path) | is_id)
    by_name |= forced | edited | (rivals & is_bare)
    matches[by_name] = named[by_name].map(lambda row: [row])
    unlike = rivals & is_bare & ~edited & (not replace)
    return given.assign(matches=matches, at_path=at_path, with_id=with_id, unlike=unlike)


def _places(paths: pd.Series) -> pd.Series:
    """Equal for two paths to one place, though one leads through a linked folder."""
    real = cache(os.path.realpath)

    def place(path: str) -> str:
        folder, name = os.path.split(path)
        return path and os.path.normcase(f"{real(folder)}/{name}")

    return paths.map(place)


def _rows_with(old: pd.Series, given: pd.Series) -> pd.Series:
    row_of = {name: row for row, name in enumerate(old) if name}
    return pd.Series([row_of.get(name, NONE) for name in given], given.index, int)


def _by_content(
    old: pd.DataFrame, contents: pd.Series, at_path: pd.Series, with_id: pd.Series
) -> pd.Series:
    """Among several copies, a row is the one with its name, or else all that no row names."""
    known = old["content"].tolist()
    wanted = old[old["content"].isin(contents[contents != ""])]
    copies = wanted.groupby("content").groups
    own = [
        [row for row in rows if content and row != NONE and known[row] == content][:1]
        for content, *rows in zip(contents, at_path, with_id, strict=True)
    ]
    taken = {row for rows in own for row in rows}
    found = [
        rows or [row for row in copies.get(content, ()) if row not in taken]
        for rows, content in zip(own, contents, strict=True)
    ]
    return pd.Series(found, contents.index, object)


def _is_file_name(name: str) -> bool:
    return os.path.splitext(name)[1].lower() in IMAGE_SUFFIXES | RAW_SUFFIXES


def _is_among_pictures(given: pd.DataFrame, on_disk: pd.Series) -> pd.Series:
    """Where a table's other pictures or a row's own folder are there, its name is a path."""
    is_relative = ~given["id"].map(os.path.isabs).astype(bool) & ~given["by_id"]
    folders = given["path"][given["id"].str.contains("/") & ~on_disk].map(os.path.dirname)
    has_folder = given.index.isin(folders.index[folders.map(os.path.isdir).astype(bool)])
    return is_relative & (has_folder | (is_relative & on_disk).any())
