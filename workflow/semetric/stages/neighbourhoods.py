"""Find the semantic neighbourhoods of the images that metrics are learned from."""

import numpy as np

from semetric.annotation.corpus import Metric
from semetric.annotation.pairs import find_neighbourhoods
from semetric.stages.job import Job
from semetric.stages.tagged import Tagged


def run(job: Job) -> None:
    data = Tagged.of(job)
    usable = job.rng("subsample").permutation(np.flatnonzero(~data.held_out))
    rows = np.sort(usable[: max(2, round(job["subsample"] * len(usable)))])
    corpus = data.corpus[rows]
    found = find_neighbourhoods(Metric(corpus), corpus, job["k1"])
    ids = data.ids[~data.test][rows]
    job.write("neighbourhoods", {"ids": ids, "rows": rows, "found": vars(found)})
