"""The layout in which Guillaumin et al. (LEAR) published Corel 5K, ESP Game and IAPR TC-12."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from semetric.dataset.items import on_disk
from semetric.dataset.spreadsheets import read_text
from semetric.errors import InputError

PARTS = ("train", "test")
FEATURE_FILES = {
    "rgb": "Rgb.hvecs32",
    "lab": "Lab.hvecs32",
    "hsv": "Hsv.hvecs32",
    "gist": "Gist.fvec",
    "sift": "DenseSift.hvecs",
    "hue": "DenseHue.hvecs",
}
# The type of a row's length, and of its values.
TYPES = {".hvecs": ("<u2", "<u2"), ".hvecs32": ("<u4", "<u4"), ".fvec": ("<u4", "<f4")}


def read_vectors(path: Path, rows: int | None = None) -> np.ndarray:
    length_type, value_type = TYPES[path.suffix]
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    raw = np.fromfile(path, length_type)
    width = int(raw[0]) + 1 if len(raw) else 0
    if not width or len(raw) % width or (raw[::width] != raw[0]).any():
        raise InputError(f"{path}: cut short, or not a LEAR {path.suffix} file")
    if rows is not None and len(raw) // width != rows:
        raise InputError(f"{path}: {len(raw) // width} rows, but its list names {rows} images")
    return raw.view(value_type).reshape(-1, width)[:, 1:]


def lear_images(folder: str) -> Iterator[tuple[str, str, tuple[str, ...], str]]:
    """Each image's id, path, keywords and split."""
    words = np.array(_lines(_file(folder, "dictionary.txt")), object)
    for part in PARTS:
        ids = _lines(_file(folder, f"{part}_list.txt"))
        labels = read_vectors(_file(folder, f"{part}_annot.hvecs"), len(ids))
        if labels.shape[1] != len(words):
            raise InputError(f"{folder}: {labels.shape[1]} label columns but {len(words)} words")
        for name, row in zip(ids, labels, strict=True):
            stem = os.path.join(folder, "images", name)
            found = filter(
                os.path.isfile, (on_disk(stem + s) for s in (".jpeg", ".jpg", ".png", ""))
            )
            yield name, next(found, f"{stem}.jpg"), tuple(sorted(words[row > 0])), part


def feature_files(folder: str, feature: str) -> list[Path]:
    """The feature's precomputed files, if it has one for both splits."""
    if feature not in FEATURE_FILES:
        return []
    files = [_file(folder, f"{part}_{FEATURE_FILES[feature]}") for part in PARTS]
    return files if all(file.is_file() for file in files) else []


def lear_feature(folder: str, feature: str) -> tuple[list[str], np.ndarray]:
    """Ids and vectors. Counts are scaled to sum to 1, like the histograms computed here."""
    lists = [_lines(_file(folder, f"{part}_list.txt")) for part in PARTS]
    parts = zip(feature_files(folder, feature), lists, strict=True)
    vectors = np.concatenate(
        [read_vectors(file, len(ids)) for file, ids in parts], dtype=np.float32
    )
    if feature != "gist":
        vectors /= np.maximum(vectors.sum(axis=1, keepdims=True), 1)
    return lists[0] + lists[1], vectors


def _file(folder: str, ending: str) -> Path:
    dictionaries = sorted(Path(folder).glob("[!.]*_dictionary.txt"))
    if len(dictionaries) != 1:
        raise InputError(f"{folder}: expected one <set>_dictionary.txt, found {len(dictionaries)}")
    return dictionaries[0].with_name(dictionaries[0].name.removesuffix("dictionary.txt") + ending)


def _lines(path: Path) -> list[str]:
    return [line.strip() for line in read_text(path).splitlines() if line.strip()]
