"""Saying where look-alikes flatter the scores of a run."""

from semetric.classification.recipe import Recipe
from semetric.model.classification_problem import ClassificationProblem
from semetric.model.classifier import Classifier
from semetric.model.parts import Parts


def look_alike_notices(model: Parts, is_drawn: bool) -> list[str]:
    """`is_drawn` says that the test images were drawn at random, and not given by the user."""
    notices = []
    for part in model.parts:
        score = "accuracy" if part is model.classifier else "micro_f1"
        if isinstance(part, Classifier) and len(part.training) and not part.left_out_apart:
            part = _with_second_figure(part)
        if not getattr(part, "rests_apart", False):
            continue
        alone, together = (part.expected[f"{score}{end}"] for end in ("", "_apart"))
        scores = "the drawn test split's scores" if is_drawn else "left-out scores"
        notices.append(
            f"the training images have look-alikes, such as the shots of a burst: {part.method} "
            f"scores {alone:.0f}% on an image that is left out alone, and {together:.0f}% when its "
            f"look-alikes go with it. So {scores} flatter images from another day or place. "
            "A `group` column in a manifest keeps look-alikes together"
        )
    return notices


def _with_second_figure(classifier: Classifier) -> Classifier:
    """A probe or an SVM cannot leave look-alikes out, so plain kNN stands in for it."""
    recipe = Recipe(method="knn", measure="none", k=1, decision="majority")
    problem = ClassificationProblem(classifier.training, classifier.classes, recipe)
    return Classifier.fit(problem, fusion=classifier.fusion)
