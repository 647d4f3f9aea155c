"""A random sample of a batch, whose labels somebody has checked."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from semetric.dataset.data import Given, read_data
from semetric.dataset.items import image_id
from semetric.dataset.sources.tables import is_table, open_table
from semetric.dataset.sources.text_table import REVIEWED
from semetric.dataset.spreadsheets import look_alikes
from semetric.dataset.table_options import TableOptions
from semetric.errors import InputError, counted, named, warn
from semetric.model.parts import Parts

DRAWN = "semetric_sample"  # the column in which the review page says how many images it drew
STANDARD_ERRORS = 4


@dataclass(frozen=True)
class Sample:
    name: str  # for messages
    ids: list[str]
    paths: list[str]
    labels: np.ndarray  # empty for an image that was dropped as being of no class

    def rows_in(self, names: Sequence[str], other_names: Sequence[str]) -> np.ndarray:
        """Each image's row in a batch, by its path or else by its id."""
        by_path: dict[str, int] = {}
        by_id: dict[str, int] = {}
        for each in (names, other_names):
            by_path |= {image_id(os.path.realpath(name)): row for row, name in enumerate(each)}
            by_id |= {image_id(name): row for row, name in enumerate(each)}
        rows = [
            by_path.get(image_id(os.path.realpath(path)), by_id.get(name))
            for name, path in zip(self.ids, self.paths, strict=True)
        ]
        if missing := [name for name, row in zip(self.ids, rows, strict=True) if row is None]:
            raise InputError(
                f"{self.name}: {counted(len(missing), 'checked image')} not in the batch: "
                f"{named(missing, 5)}. The batch's images have names like {names[0]!r}"
            )
        if len(set(rows)) < len(rows):
            raise InputError(f"{self.name} lists an image twice, under two names")
        return np.array(rows, int)

    def doubts(self, rows: np.ndarray, probabilities: np.ndarray) -> list[str]:
        """Return a warning, or none, where the answers show that the rows are not random."""
        signs = np.column_stack([probabilities.max(axis=1), probabilities])
        gaps = np.abs(signs[rows].mean(axis=0) - signs.mean(axis=0))
        variances = signs.var(axis=0) * (1 - len(rows) / len(signs)) / len(rows)
        # A rare class's few images can stray further than its variance suggests.
        if (gaps <= STANDARD_ERRORS * np.sqrt(variances) + 2 / len(rows)).all():
            return []
        return [
            f"{self.name} does not look like a random sample of this batch: the model's answers "
            "for it are clearly unlike those for the rest. The counts and the accuracy may then be "
            "off. Draw one with `semetric review --sample 200`, and decide every image in it"
        ]


def read_sample(model: Parts, given: Given) -> Sample:
    """Its labels have the names that the model gives them today."""
    if not is_table(given):
        raise InputError("checked must be a table with the columns path (or id) and label")
    source = os.fspath(given) if isinstance(given, os.PathLike) else given
    columns = model.history.columns
    text = open_table(source, TableOptions(columns, remembered=True), labelled=False)
    if REVIEWED in text and DRAWN not in text:
        raise InputError(
            f"{text.name} comes from a review without --sample. That shows the most doubtful "
            "images first, so it says nothing of the rest. Use `semetric review --sample 200`"
        )
    table = read_data(given, labelled=False, columns=columns, remembered=True).table
    table = table[(table["label"] != "") | table["remove"]]
    if table.empty:
        raise InputError(f"{text.name}: no image has a label")
    drawn = max([int(cell) for cell in text.texts(DRAWN) if cell.isdecimal()] or [len(text)])
    if len(table) < drawn:
        warn(
            f"{text.name} has labels for {len(table)} of {drawn} images. If the skipped ones "
            "are the hard ones, the accuracy is flattered and the counts may be off"
        )
    labels = table["label"].map(model.history.current).mask(table["remove"], "")
    for spellings in look_alikes([*model.classes, *labels]):
        if not {*spellings} <= {*model.classes}:
            warn(f"{text.name}: {named(spellings)} are counted as different classes")
    return Sample(text.name, table["id"].tolist(), table["path"].tolist(), labels.to_numpy(object))
