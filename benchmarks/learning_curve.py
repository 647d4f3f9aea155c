"""The gain that `info` expects from twice the labels, and the real one.

python benchmarks/learning_curve.py [DATASET...]
"""

import sys
import time
from itertools import pairwise

import numpy as np
import pandas as pd

from counts import DATASETS, fitted, sides

rows = []
for name in sys.argv[1:] or DATASETS:
    training, test = sides(name)
    order = np.random.default_rng(0).permutation(len(training.table))
    models = [fitted(name, training[order[: len(order) // part]]) for part in (4, 2, 1)]
    for model, larger in pairwise(models):
        start, facts = time.process_time(), model.info()
        row = {"dataset": name, "images": facts["images"], "seconds": time.process_time() - start}
        real = larger.compare(model, test.table[["id", "label"]], embeddings=test.embeddings)
        row["expected"] = facts["gain_from_twice_the_labels"]
        rows.append(row | real.loc["accuracy", ["difference", "low", "high"]].to_dict())
print(pd.DataFrame(rows).round(1).to_string(index=False))
