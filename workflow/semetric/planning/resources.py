"""Estimates of a job's memory, time and threads. The first two grow on each retry."""

import os
from collections.abc import Callable
from typing import Any

from semetric.planning.descriptors import DescriptorPlan
from semetric.planning.jobs import Wildcards

MEGABYTES_PER_THREAD = 40
MOST_THREADS = 8
BYTES_PER_ROW = 1200  # its id, path, label and the rest, as Python's strings
BYTES_PER_CLASS_PAIR = 64  # similarities, costs and confusions, with their temporaries
MOST_ROWS_SAMPLED = 50_000  # for a table of training rows by classes, but in these methods:
DENSE_METHODS = ("probe", "svm", "semantic-linear", "semantic-kernel")


class Memory:
    def __init__(self, descriptors: DescriptorPlan) -> None:
        self.descriptors = descriptors

    def __call__(
        self,
        base: int,
        per_input: float = 0,
        per_import: float = 0,
        row_by_class: int = 0,
        test_row_by_class: int = 0,
        row_by_keyword: int = 0,
    ) -> Callable[..., int]:
        """Megabytes: `base`, multiples of the files' sizes, and bytes for each cell of a table."""

        def estimate(wildcards: Wildcards, input: Any, attempt: int) -> int:
            tables, is_dense = 0, wildcards.get("method") in DENSE_METHODS
            for own in self.descriptors.images.known_summaries(wildcards.get("dataset")):
                sampled = own.rows if is_dense else min(own.rows, MOST_ROWS_SAMPLED)
                tables += own.rows * (BYTES_PER_ROW + row_by_keyword * own.keywords)
                tables += own.classes * (
                    BYTES_PER_CLASS_PAIR * own.classes + row_by_class * sampled
                )
                tables += own.classes * own.test_rows * test_row_by_class
            imports = self.descriptors.imported_files(wildcards) if per_import else []
            files = per_input * _megabytes(input) + per_import * _megabytes(imports)
            return int(attempt * (base + files + tables / 2**20))

        return estimate


def fixed(amount: int) -> Callable[..., int]:
    """For a job that holds no table of the dataset."""
    return lambda wildcards, attempt: attempt * amount


def minutes(base: int, per_input: float = 0) -> Callable[..., int]:
    return lambda wildcards, input, attempt: int(attempt * (base + per_input * _megabytes(input)))


def threads_by_size(wildcards: Wildcards, input: Any) -> int:
    """Small jobs do better side by side on a thread each."""
    return min(1 + int(_megabytes(input) / MEGABYTES_PER_THREAD), MOST_THREADS)


def _megabytes(paths: Any) -> float:
    """An input that a job's own group is yet to make counts as nothing."""
    return sum(os.path.getsize(path) for path in paths if os.path.exists(path)) / 2**20
