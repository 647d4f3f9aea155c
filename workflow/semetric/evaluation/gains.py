"""What each annotator gains over `2pknn`, which learns no metric."""

from collections.abc import Mapping, Sequence

import pandas as pd

from semetric.evaluation.annotation import KEYWORDS, PROTOCOLS, Tagged, f1_interval
from semetric.grid import BASELINE

COLUMNS = ["method", "against", "protocol", "gain", "low", "high"]


def gains(methods: Mapping[str, Sequence[Tagged]]) -> pd.DataFrame:
    """In F1 or, for `keywords`, in micro F1, paired by image. No rows without the baseline."""
    rows = [
        [name, BASELINE, protocol, *f1_interval(seeds, protocol, methods[BASELINE])]
        for name, seeds in methods.items()
        for protocol in (*PROTOCOLS, KEYWORDS)
        if BASELINE in methods and name != BASELINE
    ]
    return pd.DataFrame(rows, columns=COLUMNS)
