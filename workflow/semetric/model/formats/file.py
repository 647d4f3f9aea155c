"""A model's file: which parts it has, and in which format."""

import os
from typing import TYPE_CHECKING

from semetric.errors import InputError
from semetric.model.parts import Parts
from semetric.storage.hdf5 import Content, read_content, read_header

if TYPE_CHECKING:  # a classifier need not load numba
    pass

from semetric.model.formats.classifier import classifier_content, classifier_from
from semetric.model.formats.format_1 import UPGRADES
from semetric.model.formats.tagger import tagger_content, tagger_from


def model_content(model: Parts, path: str) -> Content:
    """In format 3, for a file at `path`.

    Format 2 reads as it is: it only lacks a network's `dtype`, and the keywords' part of a `state`.
    """
    folder, content = os.path.dirname(os.path.abspath(path)), {}
    if classifier := model.classifier:
        content["classifier"] = classifier_content(classifier, folder)
    if tagger := model.tagger:
        content["tagger"] = tagger_content(tagger, folder)
    return content


def read_model(path: str) -> Parts:
    content, header = read_content(path, "model"), read_header(path)
    folder = os.path.dirname(os.path.abspath(path))
    try:
        if header.format_version == 1:
            content = {part: UPGRADES[part](stored) for part, stored in content.items()}
        classifier = (
            classifier_from(content["classifier"], folder) if "classifier" in content else None
        )
        tagger = (
            tagger_from(content["tagger"], folder)
            if "tagger" in content or not classifier
            else None
        )
    except KeyError as error:
        raise InputError(f"{path}: damaged (it lacks {error})") from None
    return Parts(classifier, tagger, header=header)
