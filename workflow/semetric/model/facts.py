"""What a model says of itself."""

from typing import TYPE_CHECKING

from semetric.model.classifier import Classifier
from semetric.model.training_set import TrainingSet

if TYPE_CHECKING:
    from semetric.model.tagger import Tagger

Facts = dict[str, str | int | float | list[str]]


def facts(classifier: Classifier | None, tagger: "Tagger | None") -> Facts:
    """Beside a classifier, the tagger's facts that share a name with it start with `tagger_`."""
    found: Facts = {}
    if classifier:
        hierarchy, chosen = classifier.classes.hierarchy, classifier.notes.settings
        found = {"classes": classifier.labels.tolist(), "method": classifier.recipe.method}
        found |= _of_training(classifier.training) | _expected(classifier.expected)
        found["chosen"] = " ".join(f"{name}={value}" for name, value in chosen.items())
        found["taxonomy"] = (hierarchy.name or hierarchy.kind) if hierarchy else ""
        found["guessed_senses"] = hierarchy.guessed if hierarchy else []
    if tagger:
        own: Facts = {"keywords": tagger.labels.tolist(), "method": tagger.method}
        own |= _of_training(tagger.training) | _expected(tagger.expected)
        found |= {f"tagger_{name}" if name in found else name: own[name] for name in own}
    return {name: value for name, value in found.items() if value not in ("", [])}


def expectations(classifier: Classifier | None, tagger: "Tagger | None") -> list[str]:
    """A sentence for each part: its method, and the score to expect."""
    lines = []
    for part, what, score in ((classifier, "classifier", "accuracy"), (tagger, "tagger", "f1")):
        if part:
            line = f"The {what} is {part.method} on {part.training.feature}"
            line += f", from {len(part.training)} images. "
            if found := part.expected:
                value, low, high = (found[f"{score}{end}"] for end in ("", "_low", "_high"))
                line += f"Expect {'an F1' if score == 'f1' else 'an accuracy'} of {value:.1f}% "
                line += f"(95% interval {low:.1f} to {high:.1f}) on images like these, "
                kind = "test" if "test_images" in found else "left_out"
                line += f"going by {found[f'{kind}_images']} {kind.replace('_', '-')} images."
            else:
                line += "No image could be left out, so its accuracy is not known."
            lines.append(line)
    return lines


def _of_training(training: TrainingSet) -> Facts:
    networks = [
        f"{d.model} at {d.settings['size']} pixels"
        + (f", revision {d.revision}" * bool(d.revision))
        for d in training.descriptors
        if d.model
    ]
    return {"features": training.feature, "networks": networks, "images": len(training)}


def _expected(scores: dict[str, float]) -> Facts:
    return {("" if "images" in name else "expected_") + name: scores[name] for name in scores}
