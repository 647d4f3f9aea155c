"""A model's file: which parts it has, and in which format."""

import os

import numpy as np

from semetric.errors import InputError
from semetric.model.candidates import Candidate
from semetric.model.classifier import Classifier
from semetric.model.formats.classifier import classifier_content, classifier_from
from semetric.model.formats.entries import Entries, in_order, numbered
from semetric.model.formats.format_1 import UPGRADES
from semetric.model.formats.image_folder import image_folder
from semetric.model.formats.tagger import tagger_content, tagger_from
from semetric.model.history import History
from semetric.model.parts import Parts
from semetric.model.training_set import TrainingSet
from semetric.storage.hdf5 import Content, read_content, read_header

CANDIDATE = Entries(Candidate, "features score seconds chosen")
HISTORY = Entries(History, "events renames columns ranks changed")


def model_content(model: Parts, path: str) -> Content:
    """The content of a file at `path`, in today's format.

    Formats 2 and 3 read as they are, since every entry that came later is optional.
    """
    folder, content = os.path.dirname(os.path.abspath(path)), {}
    if classifier := model.classifier:
        content["classifier"] = classifier_content(classifier, folder)
    if tagger := model.tagger:
        content["tagger"] = tagger_content(tagger, folder)
    content["fields"] = numbered(
        _field_content(name, field, model.parts[0].training, folder)
        for name, field in model.fields.items()
    )
    content["history"] = HISTORY.of(model.history) or {}
    content["candidates"] = numbered(map(CANDIDATE.of, model.candidates))
    return content


def read_model(path: str) -> Parts:
    content, header = read_content(path, "model"), read_header(path)
    try:
        if header.format_version == 1:
            content = {part: UPGRADES[part](stored) for part, stored in content.items()}
        first = content["classifier" if "classifier" in content else "tagger"]["training"]
        folder = image_folder(first, path)
        classifier = tagger = None
        if "classifier" in content:
            classifier = classifier_from(content["classifier"], folder)
        if "tagger" in content:
            tagger = tagger_from(content["tagger"], folder)
        fields = {
            stored["name"]: _field_from(stored, first, folder)
            for stored in in_order(content.get("fields", {}))
        }
        history = _history_from(content["history"]) if "history" in content else History()
        candidates = tuple(map(CANDIDATE.read, in_order(content.get("candidates", {}))))
    except KeyError as error:
        raise InputError(f"{path}: damaged (it lacks {error})") from None
    return Parts(
        classifier, tagger, header=header, fields=fields, history=history, candidates=candidates
    )


def _field_content(name: str, field: Classifier, first: TrainingSet, folder: str) -> Content:
    """A field's images are among those of the model's first part, which holds their vectors."""
    assert field.training.feature == first.feature
    row_of = {name: row for row, name in enumerate(first.items.ids)}
    rows = np.array([row_of[name] for name in field.training.items.ids], int)
    stored = classifier_content(field, folder)
    del stored["training"]["features"]
    return {"name": name, "rows": rows} | stored


def _field_from(stored: Content, first: Content, folder: str) -> Classifier:
    features = numbered(
        feature | {"vectors": _rows(feature["vectors"], stored["rows"])}
        for feature in in_order(first["features"])
    )
    training = stored["training"] | {"features": features}
    return classifier_from(stored | {"training": training}, folder)


def _rows(vectors: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """A field that every image has needs no copy of its own."""
    return vectors if np.array_equal(rows, np.arange(len(vectors))) else vectors[rows]


def _history_from(stored: Content) -> History:
    return HISTORY.read(stored, events=[(day, change) for day, change in stored["events"]])
