"""Datasets as a folder per class, perhaps inside a folder per split."""

import re
from collections import Counter
from os.path import basename, join

from semetric.dataset.items import SPLITS, Item, Listing, notice
from semetric.dataset.sources.walking import LeftOut, Reason, folder_content, images_under
from semetric.dataset.spreadsheets import same_text
from semetric.errors import InputError, listed, named

# train, but also training_set, seg_train and train2017.
SPLIT_NAME = re.compile(rf"(?:.*[ _-])?({'|'.join(SPLITS)})[ _-]?(?:set|data|images|split|\d+)?")
# CVAT's no_label, Roboflow's Unlabeled, FiftyOne's _unlabeled and EcoTaxa's NoCategory.
NO_LABEL = re.compile(r"_?(no[ _-]?(labels?|category)|unlabell?ed)", re.IGNORECASE)


def read_folders(root: str, wanted: set[str]) -> Listing:
    """The images of the `wanted` classes, or of all if none is named."""
    left_out = LeftOut(root)
    loose, tops = folder_content(root, left_out)
    left_out.add(Reason.LOOSE, *loose)
    if _are_splits(root, tops):
        class_folders, doubts = _inside_splits(tops, left_out), []
    else:
        class_folders, doubts = dict.fromkeys(tops, ""), _split_like_classes(tops)
    items: list[Item] = []
    spellings: dict[str, str] = {}
    for folder, split in class_folders.items():
        key = same_text(basename(folder))
        if wanted and key not in wanted:
            continue
        if not wanted and NO_LABEL.fullmatch(key):
            left_out.add(Reason.NO_LABEL, folder)
            continue
        paths = list(images_under(folder, left_out))
        if paths or folder not in left_out.paths[Reason.UNREADABLE_FOLDER]:
            label = spellings.setdefault(key, basename(folder))
            items += [Item(id_below(root, path), path, label, split=split) for path in paths]
    if not items and not wanted:
        heading = f"{root}: no images in class folders. Expected {root}/<class>/<image>"
        raise InputError(listed(heading, left_out.notices()))
    require_distinct(root, items)
    imageless = sorted({*spellings.values()} - {item.label for item in items})
    empty = notice(imageless, "class folder", "without an image")
    return Listing(items, left_out.notices() + empty + doubts, imageless)


def id_below(root: str, path: str) -> str:
    return same_text(path.removeprefix(join(root, "")))


def require_distinct(root: str, items: list[Item]) -> None:
    if twins := [name for name, count in Counter(item.id for item in items).items() if count > 1]:
        raise InputError(
            f"{root}: two files are named {named(twins, 5)}, with accents encoded in two ways. "
            "Remove or rename one"
        )


def split_of(folder: str) -> str:
    match = SPLIT_NAME.fullmatch(basename(folder).lower())
    return SPLITS[match[1]] if match else ""


def _has_images(folder: str) -> bool:
    return any(images_under(folder, LeftOut()))


def _classes_in(folder: str) -> set[str]:
    _, inner = folder_content(folder, LeftOut())
    return {same_text(basename(path)) for path in inner if _has_images(path)}


def _are_splits(root: str, tops: list[str]) -> bool:
    """A name alone does not tell, since `train` is a class too, beside `car` and `bus`."""
    classes = {top: _classes_in(top) for top in tops if split_of(top)}
    if not classes:
        return False
    others = [top for top in tops if top not in classes and _has_images(top)]
    several = len({split_of(top) for top in classes}) > 1
    nested = [names for names in classes.values() if names]
    if not nested:
        if several and not others:
            raise InputError(
                f"{root}: {named([basename(top) for top in classes])} are splits without class "
                f"folders. Expected {root}/train/<class>/<image>, or else a manifest"
            )
        return False
    if not several:
        outnumbered = len(others) > (1 if len(nested[0]) > 1 else 0)
        return not outnumbered and (len(classes) == 1 or _share_classes(nested))
    return len(others) <= len(classes) or _share_classes(nested)


def _share_classes(classes: list[set[str]]) -> bool:
    return len(classes) > 1 and bool(set.intersection(*classes))


def _inside_splits(tops: list[str], left_out: LeftOut) -> dict[str, str]:
    """Each class folder's split. Training images alone are no split, and get one made."""
    splits: dict[str, str] = {}
    for top in tops:
        if not split_of(top):
            if any(images_under(top, left_out)):
                left_out.add(Reason.NO_SPLIT, top)
            continue
        loose, inner = folder_content(top, left_out)
        if loose and not inner:
            left_out.add(Reason.FLAT_SPLIT, top)
        else:
            left_out.add(Reason.LOOSE, *loose)
        splits |= dict.fromkeys(inner, split_of(top))
    validation = any(split != "train" and _has_images(folder) for folder, split in splits.items())
    return splits if validation else dict.fromkeys(splits, "")


def _split_like_classes(tops: list[str]) -> list[str]:
    candidates = [top for top in tops if split_of(top)]
    several = len({split_of(top) for top in candidates}) > 1
    doubtful = [basename(top) for top in candidates if several or _classes_in(top)]
    return notice(doubtful, "folder", "named like a split but read as a class, as its siblings are")
