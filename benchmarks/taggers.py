"""The default tagger against the probe: python benchmarks/taggers.py DATASET [EFFORT [SEED]...]

DATASET is `ucmerced` or `corel5k`. Both methods get the parts that `fit` describes at that effort.
The probe also runs on the network's last block alone, as users would take it.
"""

import sys
import time

import numpy as np

from described import DATA
from semetric.annotation.settings import TaggerRecipe
from semetric.dataset.data import read_data
from semetric.dataset.splitting import draw_split
from semetric.dataset.table import columns_of
from semetric.dataset.taxonomy_files.keyword_taxonomy import KeywordTaxonomy
from semetric.describing.describing import Describers
from semetric.evaluation.annotation import KEYWORDS, Tagged, f1_interval
from semetric.model.tagger import Tagger
from semetric.model.tagging_problem import TaggingProblem
from semetric.model.training_set import TrainingSet
from semetric.tasks.default_features import default_descriptors
from semetric.tasks.features import describe_readable

SOURCES = {"ucmerced": "ucmerced/manifest.csv", "corel5k": "corel5k"}
SIDES = {"auto": ("auto", None), "probe": ("probe", None), "probe, last block": ("probe", 1)}


def tested(everything: TrainingSet, method: str, parts: int | None, seed: int) -> Tagged:
    split = draw_split(everything.items, seed, 0.5)
    used = everything.descriptors[:parts], everything.vectors[:parts]
    own = TrainingSet(everything.items, split.validation, *used)
    problem = TaggingProblem.of(
        own[~split.test], KeywordTaxonomy(), TaggerRecipe(method, seed=seed)
    )
    started = time.process_time()
    tagger = Tagger.fit(problem).calibrated()
    seconds, test = time.process_time() - started, own[split.test]
    promised = {name: round(tagger.expected[name], 1) for name in ("micro_f1", "micro_f1_apart")}
    print(
        f"  seed {seed}: {seconds:.0f} s, {promised}, apart {tagger.rests_apart}, {tagger.chosen}"
    )
    return tagger.assess(tagger.scores(test.vectors), test.items)


def compare(dataset: str, effort: str = "normal", *seeds: str) -> None:
    data, describers = read_data(DATA / SOURCES[dataset]), Describers()
    descriptors = default_descriptors(describers, effort)
    table, batch = describe_readable(describers, descriptors, data, data.table, False)
    everything = TrainingSet(
        columns_of(table), np.zeros(len(table), bool), descriptors, batch.of(descriptors)
    )
    found = {}
    for name, side in SIDES.items():
        print(name)
        found[name] = [tested(everything, *side, int(seed)) for seed in seeds or "012"]
        for protocol in ("independent", "batch", KEYWORDS):
            line = f"  {protocol:<12}{f1_interval(found[name], protocol).value:5.1f}"
            if name != "auto":
                lead = f1_interval(found["auto"], protocol, found[name])
                line += "   auto leads by {:+.1f} ({:+.1f} to {:+.1f})".format(*lead)
            print(line, flush=True)


if __name__ == "__main__":
    compare(*sys.argv[1:])
