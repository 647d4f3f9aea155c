"""Recall of rare and of frequent keywords."""

import numpy as np
import pandas as pd

from semetric.annotation.scores import counts
from semetric.evaluation.annotation import Tagged

EDGES = np.array([1, 5, 10, 20, 50, 100, 300, 1000])


def recall_by_frequency(tagged: Tagged, protocol: str) -> pd.DataFrame:
    """A row per band of training images: how many `keywords`, their `images` and their `recall`.

    The last two are means. A keyword without training images or scored ones is in no band.
    """
    hits, true, _ = counts(tagged.truth, tagged.given(protocol))
    both = (true > 0) & (tagged.frequencies > 0)
    each = pd.DataFrame(
        {"images": tagged.frequencies[both], "recall": 100 * hits[both] / true[both]}
    )
    bands = each.groupby(np.searchsorted(EDGES, each["images"], "right"))
    return bands.mean().assign(keywords=bands.size())
