"""How far to trust what an image-text model reads in the labels' names.

Its scores are a prior, and ridge regression fits what they leave unexplained (as in ProKeR, Bendou
et al. 2025). Ridge is linear in its targets, so one fit serves for every weight of the prior.
"""

import numpy as np

from semetric.learners.calibration import fit_sharpness

USUAL_WEIGHT = 8.0  # on the cosine, against targets of 0 and 1
USUAL_SHARPNESS = 12.0  # what turns ridge outputs into logits, where it cannot be fitted
USUAL_WEIGHT_IS_WORTH = 2  # classmates per image
LEAST_EXPLAINED = 0.05  # of the labels' entropy


def text_scores(vectors: np.ndarray, texts: np.ndarray) -> np.ndarray:
    """Images × classes: cosines, less each image's mean."""
    return vectors @ (texts - texts.mean(axis=0)).T


def text_weights(
    scores: np.ndarray,
    outputs: np.ndarray,
    unexplained: np.ndarray,
    y: np.ndarray,
    judged: np.ndarray,
    sizes: np.ndarray,
) -> tuple[float, float]:
    """Of `unexplained`, and of the scores themselves. Both are 0 for names that say nothing.

    `outputs` and `unexplained` are left-out: ridge's for the labels, and the scores less ridge's
    for them. Only `judged` rows have a classmate to be recognised by. The smaller the classes'
    `sizes`, the more the weights stay at their usual values.
    """
    (sharpness,), loss = fit_sharpness(scores[None], y)
    if loss > (1 - LEAST_EXPLAINED) * np.log(scores.shape[1]):
        return 0.0, 0.0
    usual = min(USUAL_WEIGHT, sharpness / USUAL_SHARPNESS)
    weights = np.array([usual, 0])
    if judged.any():
        fitted, _ = fit_sharpness(np.array([outputs, unexplained, scores])[:, judged], y[judged])
        classmates = np.median(sizes[sizes > 0]) - 1
        share = classmates / (classmates + USUAL_WEIGHT_IS_WORTH)
        weights += share * (np.minimum(fitted[1:] / fitted[0], 2 * USUAL_WEIGHT) - weights)
    # Only its name can bring up a class without images, and no left-out image can show that.
    if np.count_nonzero(sizes) < scores.shape[1]:
        weights[0] += max(usual - weights.sum(), 0)
    return float(weights[0]), float(weights[1])
