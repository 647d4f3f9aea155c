"""What a model promises, in sentences."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from semetric.errors import counted, named
from semetric.model.classifier import Classifier
from semetric.model.parts import Parts

if TYPE_CHECKING:
    from semetric.model.tagger import Tagger

SCORES = {"accuracy": "an accuracy", "f1": "an F1", "micro_f1": "keywords with a micro F1"}
PRECISIONS = (90, 95, 98)
NOTICEABLE = 1  # points between the two figures


def expectations(model: Parts) -> list[str]:
    """For each part: its method, the score to expect, and what that score rests on."""
    classifier, tagger, lines = model.classifier, model.tagger, []
    if classifier:
        lines += _expected(classifier, f"The classifier is {classifier.method}", "accuracy")
        lines += _unjudged(classifier, "class", "classes") + _filing(classifier, "answers")
        lines += _backing_off(classifier)
    for name, field in model.fields.items():
        lines += _expected(field, f"The field {name} is {field.method}", "accuracy")
        lines += _unjudged(field, "value", "values") + _filing(field, f"answers for {name}")
    if tagger:
        score = "micro_f1" if "micro_f1" in tagger.expected else "f1"
        lines += _expected(tagger, f"The tagger is {tagger.method}", score)
        if weak := tagger.weak_labels:
            lines.append(
                f"Do not trust {len(weak)} of its {len(tagger.labels)} keywords, whose F1 on "
                f"left-out images is under 50%: {named(weak, 10)}."
            )
    return lines


def candidate_lines(model: Parts) -> list[str]:
    """The features that the fit compared, each with its score and its cost."""
    return [
        f"{own.features}: {own.score:.1f}%, {own.seconds:.0f} s{' (chosen)' * own.chosen}"
        for own in model.candidates
    ]


def comparison(model: Parts) -> list[str]:
    """`candidate_lines` under a heading, or nothing where no features were compared."""
    heading = "Features compared, by score with look-alikes left out, and time to describe:"
    lines = [f"  {line}" for line in candidate_lines(model)]
    return [heading, *lines] if lines else []


def advice(facts: Mapping[str, Any]) -> list[str]:
    """What would help, from a model's `info`."""
    lines = []
    if (gain := facts.get("gain_from_twice_the_labels")) is not None:
        lines.append(
            f"Twice the labels would add about {gain:.1f} points of accuracy, if errors go on "
            "falling as they do along the learning curve."
        )
    if needy := facts.get("classes_that_need_images"):
        lines.append(f"A further image is worth most to {named(needy)}.")
    return lines


def _expected(part: "Classifier | Tagger", what: str, score: str) -> list[str]:
    line, found = (
        f"{what} on {part.training.feature}, from {len(part.training)} images. ",
        part.expected,
    )
    if score not in found:
        return [line + "No image could be left out, so its accuracy is not known."]

    def figure(name: str) -> str:
        value, low, high = (found[f"{name}{end}"] for end in ("", "_low", "_high"))
        return f"{value:.1f}% (95% interval {low:.1f} to {high:.1f})"

    kind, apart = "test" if "test_images" in found else "left_out", f"{score}_apart"
    line += (
        f"Expect {SCORES[score]} of {figure(score)} on images like these, going by "
        f"{found[f'{kind}_images']} {kind.replace('_', '-')} images."
    )
    if apart not in found:
        return [line]
    if not part.rests_apart and abs(found[apart] - found[score]) < NOTICEABLE:
        return [line, f"With look-alikes left out together it is much the same: {figure(apart)}."]
    first = "test images like those" if kind == "test" else "further shots of the same things"
    second = (
        f"With look-alikes (bursts, copies, crops) left out together, expect {figure(apart)}. The "
        f"first figure is for {first}, and this second one for a new day or place."
    )
    if part.rests_apart:
        second += (
            " Left-out images score clearly less that way, so the settings, confidences and "
            "thresholds rest on the second figure."
        )
    return [line, second]


def _unjudged(classifier: Classifier, one: str, several: str) -> list[str]:
    if not (labels := classifier.unjudged) or "accuracy" not in classifier.expected:
        return []
    return [
        f"That says nothing of {len(labels)} {one if len(labels) == 1 else several} with no image "
        f"that could be left out: {named(labels, 10)}."
    ]


def _filing(classifier: Classifier, what: str) -> list[str]:
    if not (left_out := classifier.left_out_answers) or not len(left_out.rows):
        return []
    shares = [classifier.accepted_share(precision) for precision in PRECISIONS]
    if not any(shares):
        return [
            f"No {what} can be filed unseen: {counted(len(left_out.rows), 'left-out image')} do "
            f"not vouch for a --precision of {PRECISIONS[0]}."
        ]
    others = (f"{share:.0f}% at {p}" for share, p in zip(shares[1:], PRECISIONS[1:], strict=True))
    return [
        f"With --precision {PRECISIONS[0]}, {shares[0]:.0f}% of the {what} are accepted, and can "
        f"be filed unseen; {', and '.join(others)}."
    ]


def _backing_off(classifier: Classifier) -> list[str]:
    if "backoff_class_share" not in (found := classifier.expected):
        return []
    return [
        f"Backing off to a broader `concept` is {found['backoff_accuracy']:.1f}% right, and "
        f"{found['backoff_class_share']:.0f}% of those answers still name a class."
    ]
