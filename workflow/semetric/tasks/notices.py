"""What is worth a warning about a table that a model learns from."""

from collections.abc import Sequence

import pandas as pd

from semetric.dataset import checks

MOST_OF_A_KIND = 5


def label_notices(table: pd.DataFrame, tasks: Sequence[str], by_name: bool) -> list[str]:
    """Rare and misspelt labels, and groups that are both in training and in the test split."""
    test, notices = (table["split"] == "test").to_numpy(), []
    if "classification" in tasks:
        notices += checks.class_notices(table, test, (), by_name)
    if "annotation" in tasks:
        notices += checks.tag_notices(table, test)
    return notices + checks.leaks(table)[:MOST_OF_A_KIND]


def picture_notices(table: pd.DataFrame) -> list[str]:
    """Identical pictures with different labels. The table needs its digests."""
    return checks.conflicts(table)[:MOST_OF_A_KIND]
