"""What a model says of itself."""

from typing import TYPE_CHECKING

from semetric.errors import named
from semetric.model.classifier import Classifier
from semetric.model.parts import Parts
from semetric.model.training_set import TrainingSet

if TYPE_CHECKING:
    from semetric.model.tagger import Tagger

Facts = dict[str, str | int | float | list[str]]

SCORES = {"accuracy": "an accuracy", "f1": "an F1", "micro_f1": "keywords with a micro F1"}


def facts(model: Parts) -> Facts:
    """Beside a classifier, the tagger's facts that share a name with it start with `tagger_`."""
    classifier, tagger = model.classifier, model.tagger
    found: Facts = {}
    if classifier:
        taxonomy_source, chosen = classifier.classes.taxonomy_source, classifier.notes.settings
        found = {"classes": classifier.labels.tolist(), "method": classifier.recipe.method}
        found |= _of_training(classifier.training) | _expected(classifier.expected)
        found["chosen"] = " ".join(f"{name}={value}" for name, value in chosen.items())
        found["taxonomy"] = (
            (taxonomy_source.name or taxonomy_source.kind) if taxonomy_source else ""
        )
        found["guessed_senses"] = taxonomy_source.guessed if taxonomy_source else []
    if tagger:
        own: Facts = {"keywords": tagger.labels.tolist(), "method": tagger.method}
        own |= _of_training(tagger.training) | _expected(tagger.expected)
        own["weak_keywords"] = tagger.weak_labels
        found |= {f"tagger_{name}" if name in found else name: own[name] for name in own}
    return {name: value for name, value in found.items() if value not in ("", [])}


def expectations(model: Parts) -> list[str]:
    """A sentence for each part: its method, and the score to expect."""
    classifier, tagger = model.classifier, model.tagger
    lines = [_expectation(classifier, "classifier", "accuracy")] if classifier else []
    if tagger:
        score = "micro_f1" if "micro_f1" in tagger.expected else "f1"
        lines.append(_expectation(tagger, "tagger", score))
        if weak := tagger.weak_labels:
            lines.append(
                f"Do not trust {len(weak)} of its {len(tagger.labels)} keywords, whose F1 on "
                f"left-out images is under 50%: {named(weak, 10)}."
            )
    return lines


def _expectation(part: "Classifier | Tagger", what: str, score: str) -> str:
    line = f"The {what} is {part.method} on {part.training.feature}"
    line += f", from {len(part.training)} images. "
    if score not in (found := part.expected):
        return line + "No image could be left out, so its accuracy is not known."
    value, low, high = (found[f"{score}{end}"] for end in ("", "_low", "_high"))
    kind = "test" if "test_images" in found else "left_out"
    return (
        f"{line}Expect {SCORES[score]} of {value:.1f}% (95% interval {low:.1f} to {high:.1f}) "
        f"on images like these, going by {found[f'{kind}_images']} {kind.replace('_', '-')} images."
    )


def _of_training(training: TrainingSet) -> Facts:
    networks = [
        f"{d.model} at {d.settings['size']} pixels in {d.dtype}"
        + (f", revision {d.revision}" * bool(d.revision))
        for d in training.descriptors
        if d.model
    ]
    return {"features": training.feature, "networks": networks, "images": len(training)}


def _expected(scores: dict[str, float]) -> Facts:
    return {("" if "images" in name else "expected_") + name: scores[name] for name in scores}
