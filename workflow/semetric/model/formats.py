"""Classifiers and taggers to and from each stored format.

Every stored name is spelt out here, so that renaming an attribute elsewhere cannot change a format.
"""

import os
from collections.abc import Callable, Iterable
from itertools import zip_longest
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from semetric.annotation.settings import Lsdm, TaggerRecipe
from semetric.classification.novelty import Novelty
from semetric.classification.recipe import Recipe, Training
from semetric.classification.space import Notes
from semetric.classification.voting import Voter
from semetric.dataset.columns import Columns
from semetric.dataset.hierarchy import Hierarchy
from semetric.dataset.keyword_tree import KeywordTree
from semetric.descriptors.describer import Descriptor
from semetric.errors import InputError
from semetric.learners.projection import Projection
from semetric.model.classes import Classes
from semetric.model.classifier import Classifier
from semetric.model.label_texts import LabelText
from semetric.model.training_set import TrainingSet
from semetric.storage.hdf5 import Content, Header, read_content, read_header, texts
from semetric.taxonomy.graph import Taxonomy

if TYPE_CHECKING:  # a classifier need not load numba
    from semetric.model.tagger import Tagger

Part = TypeVar("Part")

FIELDS: dict[type, str] = {
    Columns: "ids paths labels tags splits groups digests links",
    Descriptor: "name distance settings width imported codebook revision weights pooling",
    Hierarchy: "kind name table concepts guessed within ic",
    LabelText: "feature prompts vectors",
    Novelty: "signals combined",
    Lsdm: "start pairs shrink_u shrink_v equal_scale",
    Notes: "settings stop_reason solver objective_trace held_out_trace",
    Projection: "mean matrix root unit landmarks gamma readout offset scale supports",
    Recipe: "method measure k decision pca backoff balance seed",
    TaggerRecipe: "method root k1 ratio subsample seed",
    Taxonomy: "nodes parents classes information max_depth",
    Training: "alpha max_iter solver",
    Voter: "reference y prototypes cost k decision sharpness by_outputs error_weight balance",
}


def model_content(classifier: Classifier | None, tagger: "Tagger | None", path: str) -> Content:
    """In format 3, for a file at `path`.

    Format 2 reads as it is: it only lacks a network's `dtype`, and the keywords' part of a `state`.
    """
    folder, content = os.path.dirname(os.path.abspath(path)), {}
    if classifier:
        content["classifier"] = _classifier_content(classifier, folder)
    if tagger:
        content["tagger"] = _tagger_content(tagger, folder)
    return content


def read_model(path: str) -> tuple[Classifier | None, "Tagger | None", Header]:
    content, header = read_content(path, "model"), read_header(path)
    folder = os.path.dirname(os.path.abspath(path))
    try:
        if header.format_version == 1:
            content = {part: UPGRADES[part](stored) for part, stored in content.items()}
        classifier = _classifier(content["classifier"], folder) if "classifier" in content else None
        tagger = (
            _tagger(content["tagger"], folder) if "tagger" in content or not classifier else None
        )
    except KeyError as error:
        raise InputError(f"{path}: damaged (it lacks {error})") from None
    return classifier, tagger, header


def _fields(value: object) -> Content | None:
    return None if value is None else {n: getattr(value, n) for n in FIELDS[type(value)].split()}


def _numbered(parts: Iterable[Content | None]) -> Content:
    return {str(number): part for number, part in enumerate(parts)}


def _in_order(numbered: Content) -> list[Content]:
    return [numbered[str(number)] for number in range(len(numbered))]


def _optional(kind: Callable[..., Part], stored: Content | None) -> Part | None:
    return kind(**stored) if stored else None


def _training_content(training: TrainingSet, folder: str) -> Content:
    """Paths are kept from the model's folder, so that a project can be moved as a whole."""
    paths = texts(path and os.path.relpath(path, folder) for path in training.items.paths)
    return {
        "items": (_fields(training.items) or {}) | {"paths": paths},
        "saved_in": folder if any(paths) else "",
        "held_out": training.held_out,
        "complete": training.complete,
        "features": _numbered(
            {"descriptor": _fields(descriptor), "vectors": rows}
            for descriptor, rows in zip_longest(training.descriptors, training.vectors)
        ),
    }


def _training(stored: Content, folder: str) -> TrainingSet:
    paths, features = stored["items"]["paths"], _in_order(stored["features"])
    some = paths[:: 1 + len(paths) // 20]
    if not any(path and os.path.exists(os.path.normpath(f"{folder}/{path}")) for path in some):
        folder = stored["saved_in"]  # the model was moved without its images
    paths = texts(path and os.path.normpath(os.path.join(folder, path)) for path in paths)
    return TrainingSet(
        Columns(**stored["items"] | {"paths": paths}),
        stored["held_out"],
        [Descriptor(**feature["descriptor"]) for feature in features],
        [feature["vectors"] for feature in features if feature["vectors"] is not None],
        stored["complete"],
    )


def _classifier_content(classifier: Classifier, folder: str) -> Content:
    return {
        "recipe": _fields(classifier.recipe),
        "optimiser": _fields(classifier.recipe.training),
        "training": _training_content(classifier.training, folder),
        "labels": classifier.classes.labels,
        "taxonomy": _fields(classifier.taxonomy),
        "hierarchy": _fields(classifier.classes.hierarchy),
        "notices": classifier.classes.notices,
        "descriptions": classifier.classes.descriptions,
        "trained": classifier.trained,
        "fusion": _numbered(map(_fields, classifier.fusion)),
        "text": _fields(classifier.text),
        "novelty": _fields(classifier.novelty),
        "projections": _numbered(map(_fields, classifier.steps)),
        "voter": _fields(classifier.voter),
        "backoff": {"validated": classifier.validated, "images": classifier.validation_size},
        "notes": _fields(classifier.notes),
        "tuned_on": classifier.tuned_on,
        "expected": classifier.expected,
    }


def _classifier(stored: Content, folder: str) -> Classifier:
    taxonomy, hierarchy = Taxonomy(**stored["taxonomy"]), _optional(Hierarchy, stored["hierarchy"])
    return Classifier(
        recipe=Recipe(**stored["recipe"], training=Training(**stored["optimiser"])),
        training=_training(stored["training"], folder),
        classes=Classes(
            stored["labels"], taxonomy, hierarchy, stored["notices"], stored["descriptions"]
        ),
        trained=stored["trained"],
        fusion=[Projection(**part) for part in _in_order(stored["fusion"])],
        text=_optional(LabelText, stored["text"]),
        novelty=_optional(Novelty, stored["novelty"]),
        steps=[Projection(**step) for step in _in_order(stored["projections"])],
        voter=Voter(**stored["voter"]),
        validated=stored["backoff"]["validated"],
        validation_size=stored["backoff"]["images"],
        notes=Notes(**stored["notes"]),
        tuned_on=stored["tuned_on"],
        expected=stored["expected"],
    )


def _tagger_content(tagger: "Tagger", folder: str) -> Content:
    problem = tagger.problem
    return {
        "recipe": _fields(problem.recipe),
        "lsdm": _fields(problem.recipe.lsdm),
        "training": _training_content(problem.training, folder),
        "labels": tagger.labels,
        "parents": problem.tree.parents,
        "hierarchy": _fields(problem.tree.hierarchy),
        "roots": problem.roots,
        "scales": problem.scales,
        "state": tagger.state,
        "novelty": _fields(tagger.novelty),
        "tuned_on": tagger.tuned_on,
        "expected": tagger.expected,
    }


def _tagger(stored: Content, folder: str) -> "Tagger":
    from semetric.model.tagger import Tagger
    from semetric.model.tagging_problem import TaggingProblem

    parents = [(child, parent) for child, parent in stored["parents"]]
    problem = TaggingProblem(
        training=_training(stored["training"], folder),
        tree=KeywordTree(parents, _optional(Hierarchy, stored["hierarchy"])),
        recipe=TaggerRecipe(**stored["recipe"], lsdm=Lsdm(**stored["lsdm"])),
        vocabulary=stored["labels"].tolist(),
        roots=stored["roots"],
        scales=stored["scales"],
    )
    return Tagger(
        problem,
        stored["state"],
        stored["tuned_on"],
        _optional(Novelty, stored["novelty"]),
        stored["expected"],
    )


def _format_1_training(
    items: Columns, features: list[tuple[Content, np.ndarray | None]]
) -> Content:
    """Format 1 took a network's first token for its class token, and its answers rest on that."""
    return {
        "items": _fields(items),
        "saved_in": "",
        "held_out": np.zeros(len(items), bool),
        "complete": False,
        "features": _numbered(
            {"descriptor": descriptor | {"pooling": "first-token"}, "vectors": vectors}
            for descriptor, vectors in features
        ),
    }


def _format_1_classifier(stored: Content) -> Content:
    _, _, method, measure, k, seed = stored["run"]
    voter, backoff = stored["voter"], stored["backoff"]
    items = Columns.of(stored["ids"], labels=stored["labels"][stored["trained"][voter["y"]]])
    recipe = {
        "balance": "none",
        "method": method,
        "measure": measure,
        "k": int(k) if k.isdigit() else None,
    }
    recipe |= {"decision": voter["decision"], "backoff": backoff["accuracy"], "seed": int(seed)}
    return stored | {
        "recipe": recipe,
        "training": _format_1_training(items, [(stored["descriptor"], None)]),
        "hierarchy": None,
        "notices": [],
        "tuned_on": len(items),
        **{
            name: {}
            for name in (
                "optimiser",
                "descriptions",
                "fusion",
                "text",
                "novelty",
                "notes",
                "expected",
            )
        },
    }


def _format_1_tagger(stored: Content) -> Content:
    features = _in_order(stored["features"])
    tags = texts("|".join(stored["labels"][row]) for row in stored["tags"])
    # Format 1 kept the vectors after their root was taken.
    raw = [(f["descriptor"], f["vectors"] ** 2 if f["root"] else f["vectors"]) for f in features]
    return stored | {
        "recipe": {"method": stored["method"]},
        "training": _format_1_training(Columns.of(stored["ids"], tags=tags), raw),
        "parents": [],
        "hierarchy": None,
        "roots": [feature["root"] for feature in features],
        "tuned_on": len(tags),
        **{name: {} for name in ("lsdm", "novelty", "expected")},
    }


UPGRADES = {"classifier": _format_1_classifier, "tagger": _format_1_tagger}
