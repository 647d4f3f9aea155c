"""The images behind a section's numbers, as the page's script gets them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

import numpy as np

from semetric.dataset.columns import Columns
from semetric.dataset.shards import stable_hash
from semetric.pages.pictures import SMALL_SIDE, Album
from semetric.tasks.evidence import Ground

CARDS = 12  # shown at a time
GROUNDS_WAIT = 4  # an image's own picture comes before the grounds of many that precede it

Labels = Sequence[Sequence[int]]  # for each image, positions among the labels


def showing(**filters: object) -> str:
    """The images that a number stands for, as report.gallery.js reads them from the address."""
    return urlencode(filters)


@dataclass(frozen=True)
class Gallery:
    labels: list[str]
    total: int  # of which the page may hold fewer
    items: Columns  # the most urgent first
    truth: Labels
    runs: Mapping[str, Labels]  # their answers by name, the stored model's first
    badness: np.ndarray
    training: Columns
    grounds: list[list[Ground]]  # of the stored model's answers
    notes: Sequence[str] = ()
    own_runs: int = 1  # how many of the runs are the stored model's

    def data(self, album: Album) -> dict[str, Any]:
        def shown(ground: Ground, urgency: int) -> list[object]:
            near = [album.add(self.training, row, urgency, SMALL_SIDE) for row in ground.examples]
            probability = None if ground.probability is None else round(ground.probability, 3)
            return [ground.label, probability, ground.votes, near]

        waits = np.maximum(np.arange(len(self.items)) + 1 - 2 * CARDS, 0).tolist()
        return {
            "labels": self.labels,
            "total": self.total,
            "pictures": [album.add(self.items, row, wait) for row, wait in enumerate(waits)],
            "truth": self.truth,
            "runs": list(self.runs.values()),
            "ownRuns": self.own_runs,
            "grounds": [
                [shown(ground, GROUNDS_WAIT * wait) for ground in own]
                for own, wait in zip(self.grounds, waits, strict=True)
            ],
            "notes": self.notes,
            "worst": np.argsort(-self.badness, kind="stable").tolist(),
            "shuffled": _shuffled(self.items.ids).tolist(),
        }


def rows_to_hold(ids: np.ndarray, badness: np.ndarray, rest: np.ndarray, most: int) -> np.ndarray:
    """Those that the page opens on, then the `rest` in their order."""
    first = np.argsort(-badness, kind="stable")[:CARDS], _shuffled(ids)[:CARDS]
    return np.array(list(dict.fromkeys(np.concatenate([*first, rest]).tolist()))[:most], int)


def positions(mask: np.ndarray) -> Labels:
    return [np.flatnonzero(row).tolist() for row in mask]


def _shuffled(ids: np.ndarray) -> np.ndarray:
    """By a hash, so that a part of the images keeps their order."""
    return np.argsort(np.array(list(map(stable_hash, ids)), np.uint64))
