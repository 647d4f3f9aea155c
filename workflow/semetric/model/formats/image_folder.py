"""Where a stored model's images are, after the model was moved or copied.

Their paths start from the folder that the model was saved in. The images may have come along, or
other pictures of the same names may lie beside the model, so the pixels decide.
"""

import os

import numpy as np

from semetric.dataset.images.reading import inspect_image
from semetric.storage.hdf5 import Content

PATHS_TRIED = 40
PICTURES_TRIED = 6


def image_folder(training: Content, model_path: str) -> str:
    """The folder that the paths of this stored training set start from."""
    saved_in, items = training["saved_in"], training["items"]
    places = (os.path.abspath(model_path), os.path.realpath(model_path))
    folders = list(dict.fromkeys(map(os.path.dirname, places)))
    if not saved_in or saved_in == folders[0]:
        return folders[0]
    rows = np.flatnonzero(items["paths"] != "")
    rows = np.random.default_rng(0).permutation(rows)[:PATHS_TRIED]
    # Without pixels to compare, a file that is still where it was is the safer guess.
    has_digests = any(items["digests"][rows])
    folders.insert(len(folders) if has_digests else 0, saved_in)
    best, most = saved_in, 0.0
    for folder in folders:
        paths = (os.path.normpath(os.path.join(folder, path)) for path in items["paths"][rows])
        share = _share_found(list(paths), items["digests"][rows])
        if share == 1:
            return folder
        if share > most:
            best, most = folder, share
    return best


def _share_found(paths: list[str], digests: np.ndarray) -> float:
    """An estimate of how many of these pictures are at their paths, from a few that are decoded."""
    present = [pair for pair in zip(paths, digests, strict=True) if os.path.exists(pair[0])]
    same = [not own or inspect_image(path)[0] == own for path, own in present[:PICTURES_TRIED]]
    return len(present) / len(paths) * sum(same) / len(same) if same else 0.0
