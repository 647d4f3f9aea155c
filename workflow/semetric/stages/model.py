"""Pack the first seed's best run on validation images into one file that stands alone."""

from dataclasses import replace
from typing import Any

import numpy as np

from semetric.grid import Run
from semetric.registry import METHODS
from semetric.stages.job import Job, log
from semetric.stages.labelled import Labelled
from semetric.stages.tagged import Tagged
from semetric.storage.hdf5 import texts


def run(job: Job) -> None:
    content = {}
    # The tasks may differ in their first seed, and so in their split and codebooks.
    for task, (part, pack) in PARTS.items():
        if (seed := job["seeds"].get(task)) is not None:
            content[part] = pack(job.for_seed(seed))
    job.write("model", content, compress=True)


def _classifier(job: Job) -> dict[str, Any]:
    def validation_loss(candidate: dict[str, Any]) -> float:
        scores = candidate["scores"]
        return scores["validation_cost"] - scores["validation_accuracy"] / 100

    best = min(job.read_all("predictions", "scores", "voter", "backoff"), key=validation_loss)
    chosen = Run.of(best["parameters"])
    log.info("classifier: %s on %s", chosen.name, chosen.setting)
    data = Labelled.of(job)
    same = {name: getattr(chosen, name) for name in ("feature", "method", "measure")}
    space = job.read("metric", "space", **same)["space"]
    projections = [space["projection"]]
    if METHODS[chosen.method].on_pca:
        projections.insert(0, job.read("pca", "projection", feature=chosen.feature)["projection"])
    placed = {"reference": space["reference"], "prototypes": space["prototypes"], "y": data.y}
    return {
        "run": list(chosen),
        "descriptor": _descriptor(job, chosen.feature),
        "projections": {str(step): projection for step, projection in enumerate(projections)},
        "voter": best["voter"] | placed,
        "backoff": best["backoff"],
        "ids": data.ids[~data.test],
        "labels": data.labels,
        "trained": data.trained,
        "taxonomy": job.read("taxonomy")["graph"],
    }


def _tagger(job: Job) -> dict[str, Any]:
    # A model tags one image at a time, so the independent protocol is the one that counts.
    candidates = job.read_all("annotations", "validation")
    best = max(candidates, key=lambda candidate: candidate["validation"]["independent"])
    chosen = best["parameters"]
    log.info("tagger: %s", chosen["method"])
    data = Tagged.of(replace(job, parameters=chosen))
    parts = zip(chosen["features"], data.corpus.images.features, data.roots, strict=True)
    return {
        "method": chosen["method"],
        "state": job.read("annotations", "state", method=chosen["method"])["state"],
        "features": {
            str(number): {"descriptor": _descriptor(job, name), "vectors": vectors, "root": root}
            for number, (name, vectors, root) in enumerate(parts)
        },
        "scales": data.corpus.scales,
        "tags": data.corpus.labels,
        "labels": texts(data.vocabulary),
        "ids": data.ids[~data.test],
    }


def _descriptor(job: Job, feature: str) -> dict[str, Any]:
    """Without module names or cache folders, which a later release or another machine may lack."""
    stored = job.read("features", "descriptor", "vectors", feature=feature)
    spec = {key: value for key, value in stored["descriptor"].items() if key != "code"}
    if (folder := spec.pop("folder", None)) and not spec["revision"]:
        spec["settings"]["model"] = folder
    return spec | {"width": np.shape(stored["vectors"])[1]}


PARTS = {"classification": ("classifier", _classifier), "annotation": ("tagger", _tagger)}
