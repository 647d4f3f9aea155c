"""The scores that a classifier tells its users to expect."""

from collections.abc import Callable
from dataclasses import replace

from semetric.classification.voting import Votes
from semetric.dataset.columns import Columns
from semetric.evaluation.classification import Predictions
from semetric.evaluation.intervals import accuracy_interval
from semetric.model.classification_problem import Calibration, LeftOut


def left_out_expectations(
    calibration: Calibration, items: Columns, assess: Callable[[Votes, Columns], Predictions]
) -> dict[str, float]:
    """With both accuracies. Backing off is scored on the images that it was calibrated on."""

    def assessed(own: LeftOut | None) -> Predictions | None:
        if not own or not len(own.rows):
            return None
        return assess(own.votes, replace(items, groups=own.groups)[own.rows])

    if not (first := assessed(calibration.left_out)):
        return {}
    second = first if calibration.apart is calibration.left_out else assessed(calibration.apart)
    scores = _accuracy(first, "accuracy")
    scores |= {name: first.scores[name] for name in ("macro_accuracy", "hierarchical_cost")}
    scores["left_out_images"] = len(first.ids)
    if second:
        scores |= _accuracy(second, "accuracy_apart")
    relied_on = second if second and calibration.rests_apart else first
    return scores | {n: relied_on.scores[n] for n in ("backoff_accuracy", "backoff_class_share")}


def _accuracy(found: Predictions, name: str) -> dict[str, float]:
    _, low, high = accuracy_interval(found.groups, found.right)
    return {name: found.scores["accuracy"], f"{name}_low": low, f"{name}_high": high}
