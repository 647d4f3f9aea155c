"""Datasets as a folder of photos that carry their own keywords, in subfolders of any kind."""

import os
from collections.abc import Collection
from contextlib import suppress

from semetric.blocks import with_progress
from semetric.dataset.items import Item, Listing, notice
from semetric.dataset.keywords import Lineage
from semetric.dataset.photo_metadata.keyword_names import names_for
from semetric.dataset.photo_metadata.photo_keywords import Doubts, Photo
from semetric.dataset.photo_metadata.sidecars import SidecarFinder
from semetric.dataset.sources.folders import id_below, require_distinct, split_of
from semetric.dataset.sources.walking import LeftOut, images_under
from semetric.errors import InputError, counted, listed


def read_library(root: str, known_parents: Collection[tuple[str, str]] = ()) -> Listing:
    """The photos that have keywords. One without any is unlabelled, and says nothing."""
    left_out, doubts, finder = LeftOut(root), Doubts(), SidecarFinder()
    paths = list(images_under(root, left_out))
    found: dict[str, list[Lineage]] = {}
    unlabelled, problems = [], []
    for path in with_progress(paths, len(paths), "reading keywords"):
        photo = Photo(path, finder(path))
        try:
            if keywords := photo.keywords():
                found[path] = keywords
            else:
                unlabelled.append(id_below(root, path))
        except InputError as error:
            problems.append(str(error))
        for doubt in photo.doubts:
            doubts[doubt].append(id_below(root, path))
    notices = left_out.notices() + doubts.notices()
    notices += [f"left out {line}" for line in notice(unlabelled, "photo", "without keywords")]
    if problems:
        heading = f"left out {counted(len(problems), 'photo')} whose keywords cannot be read:"
        notices.append(listed(heading, problems, 5))
    if not found:
        raise InputError(listed(f"{root}: no photo has keywords, in XMP or IPTC", notices))

    names = names_for((lineage for own in found.values() for lineage in own), known_parents)
    splits = _splits([id_below(root, path) for path in found])
    items = [
        Item(id_below(root, path), path, "", tuple(sorted({names[n] for n in own})), split)
        for (path, own), split in zip(found.items(), splits, strict=True)
    ]
    require_distinct(root, items)
    parents = sorted({(name, names[place[:-1]]) for place, name in names.items() if place[:-1]})
    return Listing(items, notices + _name_notices(names), [], parents, has_keywords=True)


def count_with_keywords(paths: list[str]) -> int:
    finder, count = SidecarFinder(), 0
    for path in paths:
        with suppress(InputError):
            count += bool(Photo(path, finder(path)).keywords())
    return count


def _splits(ids: list[str]) -> list[str]:
    """Only if every photo lies in a folder such as train or test, and not all in one."""
    splits = [split_of(name.partition(os.sep)[0]) if os.sep in name else "" for name in ids]
    return splits if all(splits) and len(set(splits)) > 1 else [""] * len(ids)


def _name_notices(names: dict[Lineage, str]) -> list[str]:
    apart = sorted(name for place, name in names.items() if name != place[-1])
    joined = sorted({place[-1] for place in names if {",", ";"} & {*place[-1]}})
    return [
        *notice(apart, "keyword", "kept apart from the same word elsewhere in the hierarchy"),
        *notice(joined, "keyword", "kept whole in spite of ',' or ';'"),
    ]
