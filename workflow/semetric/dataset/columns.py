"""The table of items as plain arrays: the form that is stored, and that needs no pandas."""

from dataclasses import dataclass, field, fields

import numpy as np


@dataclass(frozen=True)
class Columns:
    ids: np.ndarray
    paths: np.ndarray
    labels: np.ndarray
    tags: np.ndarray  # an image's keywords, joined by |
    splits: np.ndarray
    group_names: np.ndarray
    digests: np.ndarray  # of the pixels; empty where no image was opened
    groups: np.ndarray  # equal for images that a group or an identical picture ties together
    # "camera<TAB>seconds" of each photo. It is empty where that is unknown, as in older files.
    shots: np.ndarray = field(default_factory=lambda: np.empty(0, object), kw_only=True)

    def __post_init__(self) -> None:
        if self.shots is None or len(self.shots) != len(self.ids):
            object.__setattr__(self, "shots", np.full(len(self.ids), "", object))

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, rows: np.ndarray) -> "Columns":
        return Columns(**{each.name: getattr(self, each.name)[rows] for each in fields(Columns)})

    @classmethod
    def of(cls, ids: np.ndarray, **known: np.ndarray) -> "Columns":
        """Columns that are not given are blank, and no image is tied to another."""
        blank = {column.name: np.full(len(ids), "", object) for column in fields(Columns)}
        return Columns(**blank | {"ids": ids, "groups": np.arange(len(ids))} | known)
