"""Calibrate on validation images, classify the test images, and score the answers."""

import numpy as np

from semetric.classification.backoff import Backoff, caution_for
from semetric.classification.space import Space
from semetric.classification.voting import calibrate, cost_of
from semetric.evaluation.classification import TOP, calibration_error, classification_scores
from semetric.grid import NO_MEASURE, OWN_K
from semetric.registry import METHODS
from semetric.stages.job import Job
from semetric.stages.labelled import Labelled
from semetric.taxonomy.graph import Taxonomy

SHOWN_NEIGHBOURS = 5


def run(job: Job) -> None:
    data, metric = Labelled.of(job), job.read("metric", "space", "test")
    space, taxonomy = Space(**metric["space"]), Taxonomy(**job.read("taxonomy")["graph"])
    true_cost = 1 - taxonomy.similarity("lcs")
    cost = data.among_trained(true_cost, job)
    if job["measure"] == NO_MEASURE and METHODS[job["method"]].measure != NO_MEASURE:
        cost = cost_of(None, len(cost))  # a control, which must not see the taxonomy
    settings = space.notes.get("settings", {})
    k = settings.get("k", SHOWN_NEIGHBOURS) if job["k"] == OWN_K else int(job["k"])

    voter, rows, validation = calibrate(space, data.y, data.groups, cost, k, job["decision"])
    votes, truth = voter(metric["test"]), data.classes[data.test]
    ranking = data.trained[votes.ranking[:, :TOP]]
    confidence = votes.probabilities[np.arange(len(truth)), votes.ranking[:, 0]]
    scores = classification_scores(truth, ranking, data.trained[votes.likeliest], taxonomy)
    scores["calibration_error"] = calibration_error(confidence, ranking[:, 0] == truth)

    backoff, validation_truth = Backoff(taxonomy, data.trained), data.trained[data.y[rows]]
    validated = backoff.curve(validation.probabilities, validation_truth)[:, 0]
    caution = caution_for(job["backoff"], validated, len(rows))
    ((accuracy, specificity),) = backoff.curve(votes.probabilities, truth, np.array([caution]))
    scores |= {"backoff_accuracy": 100 * accuracy, "backoff_specificity": specificity}

    # Every method is compared on the same held-out images.
    common = data.held_out[rows]
    expected, answered = validation_truth[common], data.trained[validation.ranking[common, 0]]
    count = max(len(expected), 1)
    scores["validation_accuracy"] = 100 * np.sum(expected == answered) / count
    scores["validation_cost"] = true_cost[expected, answered].sum() / count

    per_image = {
        "ids": data.ids[data.test],
        "links": job.read("manifest", "links")["links"][data.test],
        "truth": truth,
        "ranking": ranking,
        "confidence": confidence,
        "costs": true_cost[truth, ranking[:, 0]],
        "neighbours": np.flatnonzero(~data.test)[votes.neighbours[:, :SHOWN_NEIGHBOURS]],
    }
    fitted = {
        "voter": {"k": k, "decision": voter.decision, "cost": cost, "sharpness": voter.sharpness},
        "backoff": {"accuracy": job["backoff"], "validated": validated, "images": len(rows)},
        "backoff_curve": backoff.curve(votes.probabilities, truth),
    }
    job.write("predictions", per_image | fitted | {"scores": scores, "notes": space.notes})
