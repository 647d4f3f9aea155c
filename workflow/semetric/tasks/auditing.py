"""Which training images to look at again. Each is judged by the images outside its group."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from semetric.blocks import in_threads, row_blocks, with_progress
from semetric.classification.label_noise import fit_label_noise, rows_to_fit_on
from semetric.classification.recipe import Recipe
from semetric.errors import warn
from semetric.learners.grid_walk import Settings
from semetric.model.classification_problem import ClassificationProblem
from semetric.model.classifier import Classifier
from semetric.model.training_set import TrainingSet
from semetric.neighbours import nearest_in_cells
from semetric.splits import MOST_VALIDATION_ROWS, has_classmates, rng_for, sample_of_groups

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
NO_SIGN = 0.05  # of the chance that a keyword's usual image has. Softened chances go little lower
FEWEST_KEYWORD_IMAGES = 10
MOST_JUDGES = 50_000  # images that all others are compared with
MOST_SEARCHES = 2_000  # among more images than that
TWINS, CELL_SEARCHES = 3, 2
BLOCK_BYTES = 2**22


def audit(part: "Classifier | Tagger") -> pd.DataFrame:
    training, items = part.training, part.training.items
    training.require_complete("audit")
    if len(items) > MOST_JUDGES:
        limits = "its search for copies and for strange images can miss some"
        if isinstance(part, Classifier):
            limits += f", and each label is judged by a sample of about {MOST_JUDGES:,} others"
        warn(f"the audit lists all {len(items):,} images, but {limits}")
    given = items.labels if isinstance(part, Classifier) else items.tags
    suggested, suspicion, reason = given, np.zeros(len(items)), np.full(len(items), "", object)
    if len(np.unique(items.groups)) > 1:
        suggested, suspicion, wrong = (
            _classes(part) if isinstance(part, Classifier) else _keywords(part)
        )
        strange, copies = _by_look(training, given)
        reason = np.select([copies, wrong, strange], [COPIES, WRONG, STRANGE], "")
        suspicion = np.where(copies, np.maximum(suspicion, 0.5), suspicion)
    columns = {"id": items.ids, "label": given, "suggested": suggested, "suspicion": suspicion}
    table = pd.DataFrame(columns | {"flagged": reason != "", "reason": reason, "path": items.paths})
    return table.sort_values("suspicion", ascending=False, kind="stable", ignore_index=True)


def left_out_probabilities(classifier: Classifier) -> np.ndarray:
    """For every training image."""
    return left_out_judge(classifier)(np.arange(len(classifier.training)))


def left_out_judge(classifier: Classifier) -> Callable[[np.ndarray], np.ndarray]:
    """From rows of the training set to their chances, by a fit that did not see their groups.

    Only ridge leaves each image out, so another method hands over. So does a large set, which is
    judged by a sample of whole groups. A network that learned from the labels has learned the wrong
    ones too, so its vectors are not used. Look-alikes are: they are the best witnesses of a label.
    """
    training, voter = _frozen(classifier.training), classifier.voter
    same_parts = training is classifier.training
    is_whole = len(voter.reference) == len(training)
    if voter.by_outputs and is_whole and same_parts and not classifier.rests_apart:
        return lambda rows: voter.probabilities(voter.reference[rows])
    seed, settings = classifier.recipe.seed, classifier.notes.settings
    inside = sample_of_groups(voter.y, training.items.groups, MOST_JUDGES, rng_for(seed, "audit"))
    judges, recipe = training[inside], Recipe(seed=seed)
    if len(judges) > MOST_VALIDATION_ROWS:  # then ridge places only what is held out
        judges = replace(judges, validation=np.ones(len(judges), bool))
        recipe = replace(recipe, decision="weighted")  # only chances count, so weigh no answers
    text = classifier.text
    text = text if text and text.feature in [d.name for d in training.descriptors] else None
    problem = ClassificationProblem(
        judges, classifier.classes, recipe, text, None, judges.items.groups
    )
    kept: Settings = settings if voter.by_outputs and same_parts else {"method": "semantic-kernel"}
    ridge = Classifier.fit(problem, kept, classifier.fusion if same_parts else None)
    places = inside.cumsum() - 1

    def probabilities(rows: np.ndarray) -> np.ndarray:
        Z, outside = ridge.voter.reference[places[rows]], ~inside[rows]
        Z[outside] = ridge.place([part[rows[outside]] for part in training.vectors])
        return ridge.voter.probabilities(Z)

    return probabilities


def _frozen(training: TrainingSet) -> TrainingSet:
    """The training set without its adapted descriptors, unless it has no others."""
    kept = [n for n, descriptor in enumerate(training.descriptors) if descriptor.seen is None]
    if len(kept) in (0, len(training.descriptors)):
        return training
    descriptors = [training.descriptors[n] for n in kept]
    return replace(training, descriptors=descriptors, vectors=[training.vectors[n] for n in kept])


def _classes(classifier: Classifier) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    y, count = classifier.voter.y, len(classifier.trained)
    best, suspicion, wrong = y.copy(), np.zeros(len(y)), np.zeros(len(y), bool)
    if (seen := _frozen(classifier.training).seen).any():
        warn(
            f"the labels of {seen.sum():,} images cannot be checked, since the model has only the "
            "vectors of a network that learned from them. Audit a model of `--effort normal`"
        )
    # The only image of its class has nothing to be judged by.
    if len(judged := np.flatnonzero(has_classmates(y, classifier.training.items.groups) & ~seen)):
        probabilities_of, some = left_out_judge(classifier), rows_to_fit_on(judged, count)
        noise = fit_label_noise(probabilities_of(some), y[some], 1 - classifier.lcs)

        def judge(block: slice) -> None:
            probabilities = probabilities_of(rows := judged[block])
            best[rows], suspicion[rows] = (
                probabilities.argmax(axis=1),
                noise.suspicion(probabilities, y[rows]),
            )

        blocks = row_blocks(len(judged), 8 * count, BLOCK_BYTES)
        list(with_progress(in_threads(judge, blocks), len(blocks), "audit blocks"))
        doubted, expected = np.flatnonzero(best != y), round(noise.wrong_share * len(judged))
        wrong[doubted[np.argsort(-suspicion[doubted])[:expected]]] = True
        wrong |= noise.habits[best, y]
    return classifier.labels[best], suspicion, wrong


def _keywords(tagger: "Tagger") -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Suspect are a sure keyword that an image lacks, and one that it has no more sign of than
    half of the images without it."""
    probabilities, has = tagger.left_out_probabilities(), tagger.problem.corpus.labels
    suspicion = np.where(has, 0, probabilities)
    for column in np.flatnonzero((has.sum(axis=0) >= FEWEST_KEYWORD_IMAGES) & ~has.all(axis=0)):
        own = has[:, column]
        without = np.sort(probabilities[~own, column])
        likelier = 1 - np.searchsorted(without, probabilities[own, column], "right") / len(without)
        likelier[probabilities[own, column] < NO_SIGN * np.median(probabilities[own, column])] = 1
        # Of a keyword that is hard to see, many right uses look like this.
        well_learned = (1 - likelier.mean()) ** 2
        suspicion[own, column] = (
            np.minimum(2 * likelier, 1) * (1 - probabilities[own, column]) * well_learned
        )
    # A swapped keyword shows in both ways.
    lacking, unseen = ((suspicion * side).max(axis=1) for side in (~has, has))
    either = 1 - (1 - lacking) * (1 - unseen)
    flagged = either > KEYWORD_SUSPICION
    mended = has ^ (flagged[:, None] & (suspicion > 0.5))
    return np.array(["|".join(tagger.labels[row]) for row in mended], object), either, flagged


def _by_look(training: TrainingSet, given: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the images that are far from all others, and of copies whose labels differ."""
    items, looks, rng = training.items, training.looks, np.random.default_rng(0)

    def apart(rows: np.ndarray) -> np.ndarray:
        """From the nearest image of another group."""
        groups = items.groups[rows], items.groups
        return np.sqrt(training.index.nearest(looks[rows], 1, groups)[1][:, 0])

    if is_exact := len(items) <= MOST_JUDGES:
        distances, searches = apart(np.arange(len(items))), [training.index.nearest(looks, TWINS)]
    else:
        distances = apart(rng.permutation(len(items))[:MOST_SEARCHES])
        searches = [nearest_in_cells(looks, TWINS, rng) for _ in range(CELL_SEARCHES)]
    low, usual, high = np.percentile(distances, [25, 50, 75])
    far = max(high + FAR_OUT * (high - low), 1.5 * usual)
    if not is_exact:  # an image is at most as far from all others as from those of its cell
        bounds = nearest_in_cells(looks, 1, rng, items.groups)[1][:, 0]
        farthest, distances = np.argsort(-bounds)[:MOST_SEARCHES], np.zeros(len(items))
        farthest = farthest[bounds[farthest] > far**2]
        distances[farthest] = apart(farthest)

    twins, squares = map(np.hstack, zip(*searches, strict=True))
    labels = pd.factorize(given)[0]
    near = (np.sqrt(squares) < COPY_DISTANCE * usual) & (labels[twins] != labels[:, None])
    labels_of_picture = pd.Series(labels).groupby(items.digests).transform("nunique").to_numpy()
    same = (items.digests != "") & (labels_of_picture > 1)
    return distances > far, near.any(axis=1) | same
