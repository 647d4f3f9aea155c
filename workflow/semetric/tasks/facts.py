"""What a model says of itself."""

from collections.abc import Mapping

from semetric.model.classifier import Classifier
from semetric.model.parts import Parts
from semetric.model.training_set import TrainingSet
from semetric.storage.hdf5 import Header
from semetric.tasks.learning_curve import learning_curve, neediest_classes
from semetric.tasks.promises import PRECISIONS, candidate_lines

Facts = dict[str, str | int | float | bool | list[str] | list[int] | list[float]]

# These scores, with the facts around them, are the first columns of `info`, which never move.
FIRST_SCORES = {"macro_accuracy", "hierarchical_cost", "left_out_images", "test_images"}
FIRST_SCORES |= {s + end for s in ("accuracy", "f1", "micro_f1") for end in ("", "_low", "_high")}
FIRST_SCORES |= {"precision", "recall", "micro_precision", "micro_recall"}


def facts(model: Parts) -> Facts:
    """Beside a classifier, the tagger's facts that share a name with it start with `tagger_`.

    A field's start with its name.
    """
    classifier, tagger = model.classifier, model.tagger
    first: Facts = {}
    later: Facts = {"date": model.history.date, "history": model.history.lines}
    later["candidates"] = candidate_lines(model)
    if classifier:
        source = classifier.classes.taxonomy_source
        first = {"classes": classifier.labels.tolist(), "method": classifier.recipe.method}
        first |= _of_training(classifier.training) | _expected(classifier.expected, first=True)
        first["chosen"] = _settings(classifier.notes.settings)
        first["taxonomy"] = (source.name or source.kind) if source else ""
        first["guessed_senses"] = source.guessed if source else []
        later |= _expected(classifier.expected, first=False) | _promised(classifier)
        later |= _what_would_help(classifier)
    if tagger:
        own: Facts = {"keywords": tagger.labels.tolist(), "method": tagger.method}
        own |= _of_training(tagger.training) | _expected(tagger.expected, first=True)
        own["weak_keywords"] = tagger.weak_labels
        more = _expected(tagger.expected, first=False) | {"chosen": _settings(tagger.chosen)}
        more["rests_apart"] = tagger.rests_apart
        taken = {*first, *later}
        for found, new in ((first, own), (later, more)):
            found |= {f"tagger_{name}" if name in taken else name: new[name] for name in new}
    later["fields"] = list(model.fields)
    for name, field in model.fields.items():
        own = {"values": field.labels.tolist(), "images": len(field.training)}
        own |= _expected(
            {n: v for n, v in field.expected.items() if n.startswith("accuracy")}, None
        )
        own |= _promised(field) | {"chosen": _settings(field.notes.settings)}
        later |= {f"{name}_{fact}": value for fact, value in own.items()}
    every = first | _versions(model.header) | later
    return {name: value for name, value in every.items() if value not in ("", [])}


def _versions(header: Header) -> Facts:
    return {"format_version": header.format_version, "semetric_version": header.semetric_version}


def _settings(chosen: Mapping[str, object]) -> str:
    return " ".join(f"{name}={value}" for name, value in chosen.items())


def _of_training(training: TrainingSet) -> Facts:
    networks = [
        f"{d.model} at {d.settings['size']} pixels in {d.dtype}"
        + (f", revision {d.revision}" * bool(d.revision))
        for d in training.descriptors
        if d.model
    ]
    networks = list(dict.fromkeys(networks))
    return {"features": training.feature, "networks": networks, "images": len(training)}


def _expected(scores: dict[str, float], first: bool | None) -> Facts:
    """The FIRST_SCORES, the others or, with None, all."""
    wanted = (name for name in scores if first in (None, name in FIRST_SCORES))
    return {("" if "images" in name else "expected_") + name: scores[name] for name in wanted}


def _promised(classifier: Classifier) -> Facts:
    if not classifier.left_out_answers:
        return {}
    found: Facts = {f"expected_accepted_{p}": classifier.accepted_share(p) for p in PRECISIONS}
    return found | {"rests_apart": classifier.rests_apart, "unjudged": classifier.unjudged}


def _what_would_help(classifier: Classifier) -> Facts:
    found: Facts = {}
    if curve := learning_curve(classifier):
        found["learning_curve_images"] = curve.images
        found["learning_curve_accuracy"] = curve.accuracies
        found["gain_from_twice_the_labels"] = curve.gain
    return found | {"classes_that_need_images": neediest_classes(classifier)}
