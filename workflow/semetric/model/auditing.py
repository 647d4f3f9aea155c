"""Which training images to look at again. Each is judged by the images outside its group."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from semetric.classification.label_noise import wrong_labels
from semetric.classification.recipe import Recipe
from semetric.model.classification_problem import ClassificationProblem
from semetric.model.classifier import Classifier
from semetric.model.training_set import TrainingSet
from semetric.neighbours import nearest
from semetric.splits import has_classmates

if TYPE_CHECKING:
    from semetric.model.tagger import Tagger

WRONG, COPIES, STRANGE = (
    "likely wrong label",
    "copies with different labels",
    "unlike everything else",
)
COPY_DISTANCE = 0.03  # of the usual distance to the nearest image
FAR_OUT = 3  # quartile ranges above the upper quartile
KEYWORD_SUSPICION = 0.93
NO_SIGN = 0.01  # of the chance that a keyword's usual image has; below it, order is noise
FEWEST_KEYWORD_IMAGES = 10


def audit(part: "Classifier | Tagger") -> pd.DataFrame:
    training, items = part.training, part.training.items
    training.require_complete("audit")
    given = items.labels if isinstance(part, Classifier) else items.tags
    suggested, suspicion, reason = given, np.zeros(len(items)), np.full(len(items), "", object)
    if len(np.unique(items.links)) > 1:
        suggested, suspicion, wrong = (
            _classes(part) if isinstance(part, Classifier) else _keywords(part)
        )
        strange, copies = _by_look(training, given)
        reason = np.select([copies, wrong, strange], [COPIES, WRONG, STRANGE], "")
        suspicion = np.where(copies, np.maximum(suspicion, 0.5), suspicion)
    columns = {"id": items.ids, "label": given, "suggested": suggested, "suspicion": suspicion}
    table = pd.DataFrame(columns | {"flagged": reason != "", "reason": reason, "path": items.paths})
    return table.sort_values("suspicion", ascending=False, kind="stable", ignore_index=True)


def left_out_chances(classifier: Classifier) -> np.ndarray:
    """For every training image. Only ridge leaves each one out, so another method hands over."""
    if not classifier.voter.by_outputs:
        recipe = Recipe(seed=classifier.recipe.seed)
        problem = ClassificationProblem(classifier.training, classifier.classes, recipe)
        classifier = Classifier.fit(problem, {"method": "semantic-kernel"}, classifier.fusion)
    return replace(classifier.voter, decision="softmax")(classifier.voter.reference).probabilities


def _classes(classifier: Classifier) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    chances, y, trained = left_out_chances(classifier), classifier.voter.y, classifier.trained
    # The only image of its class has nothing to be judged by.
    judged, suspicion = has_classmates(y, classifier.training.items.links), np.zeros(len(y))
    best, wrong = np.where(judged, chances.argmax(axis=1), y), np.zeros(len(y), bool)
    if judged.any():
        cost = 1 - classifier.taxonomy.similarity("lcs")[np.ix_(trained, trained)]
        suspicion[judged], share = wrong_labels(chances[judged], y[judged], cost)
        doubted = np.flatnonzero(best != y)
        wrong[doubted[np.argsort(-suspicion[doubted])[: round(share * judged.sum())]]] = True
    return classifier.labels[best], suspicion, wrong


def _keywords(tagger: "Tagger") -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Suspect are a sure keyword that an image lacks, and one that it has no more sign of than
    half of the images without it."""
    chances, has = tagger.left_out_chances(), tagger.problem.corpus.labels
    suspicion = np.where(has, 0, chances)
    for column in np.flatnonzero((has.sum(axis=0) >= FEWEST_KEYWORD_IMAGES) & ~has.all(axis=0)):
        own = has[:, column]
        without = np.sort(chances[~own, column])
        likelier = 1 - np.searchsorted(without, chances[own, column], "right") / len(without)
        likelier[chances[own, column] < NO_SIGN * np.median(chances[own, column])] = 1
        # Of a keyword that is hard to see, many right uses look like this.
        well_learned = (1 - likelier.mean()) ** 2
        suspicion[own, column] = (
            np.minimum(2 * likelier, 1) * (1 - chances[own, column]) * well_learned
        )
    # A swapped keyword shows in both ways.
    lacking, unseen = ((suspicion * side).max(axis=1) for side in (~has, has))
    either = 1 - (1 - lacking) * (1 - unseen)
    flagged = either > KEYWORD_SUSPICION
    mended = has ^ (flagged[:, None] & (suspicion > 0.5))
    return np.array(["|".join(tagger.labels[row]) for row in mended], object), either, flagged


def _by_look(training: TrainingSet, given: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the images that are far from all others, and of copies whose labels differ."""
    items = training.items
    apart = np.sqrt(training.look_alikes(training.vectors, 1, items.links)[1][:, 0])
    low, usual, high = np.percentile(apart, [25, 50, 75])
    twins, squares = nearest(training.looks, training.looks, 3)
    near = (np.sqrt(squares) < COPY_DISTANCE * usual) & (given[twins] != given[:, None])
    labels_of_picture = pd.Series(given).groupby(items.digests).transform("nunique").to_numpy()
    same = (items.digests != "") & (labels_of_picture > 1)
    return apart > max(high + FAR_OUT * (high - low), 1.5 * usual), near.any(axis=1) | same
