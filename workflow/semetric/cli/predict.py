"""`semetric predict`: a row per image, as CSV or JSON."""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from semetric.dataset.embeddings import read_embeddings, rows_for
from semetric.dataset.images import read_image
from semetric.dataset.listing import image_files, image_id
from semetric.dataset.spreadsheets import write_rows
from semetric.errors import ERROR_MARK, InputError, listed
from semetric.model.stored import Model, Prediction, load_model


def predict_files(
    model: str,
    images: Sequence[str],
    form: str,
    backoff: float | None,
    neighbours: int,
    embeddings: Sequence[str],
) -> int:
    """Unreadable images are named at the end, and do not cost the others their answers."""
    loaded, names, unreadable = load_model(model), [], []
    paths = [
        file for path in images for file in (image_files(path) if os.path.isdir(path) else [path])
    ]
    if not paths and (images or not embeddings):
        raise InputError(
            f"no images in {', '.join(images)}" if images else "name images or folders"
        )

    def pictures() -> Iterator[np.ndarray]:
        for path in paths:
            try:
                yield read_image(path)
                names.append(path)
            except InputError as error:
                unreadable.append(str(error))

    if embeddings:
        names, vectors = _read_vectors(loaded, embeddings, paths)
        predictions = loaded.predict(
            paths, embeddings=vectors, backoff=backoff, neighbours=neighbours
        )
    else:
        predictions = loaded.predict(pictures(), backoff=backoff, neighbours=neighbours)
    _write([_record(*row) for row in zip(names, predictions, strict=True)], form)
    if unreadable:
        print(ERROR_MARK + listed("no answer for:", unreadable), file=sys.stderr)
    return 1 if unreadable else 0


def _read_vectors(
    model: Model, options: Sequence[str], paths: list[str]
) -> tuple[list[str], dict[str, np.ndarray]]:
    """The rows' names, and each feature's vectors in that order."""
    names, vectors = paths, {}
    for option in options:
        feature, _, file = option.partition("=")
        if not file or os.path.isfile(option):
            if len(model.imported_features) != 1:
                features = ", ".join(model.imported_features) or "none"
                raise InputError(f"write --embeddings NAME=FILE. Imported features: {features}")
            feature, file = model.imported_features[0], option
        ids, rows = read_embeddings(file)
        names = names or ids
        vectors[feature] = rows[rows_for(list(map(image_id, names)), ids, file)]
    return names, vectors


def _record(path: str, prediction: Prediction) -> dict[str, Any]:
    def rounded(value: Any) -> Any:
        if isinstance(value, tuple):
            return list(map(rounded, value))
        return round(value, 4) if isinstance(value, float) else value

    fields = {name: value for name, value in asdict(prediction).items() if value not in (None, ())}
    fields["neighbours"] = fields.pop("neighbours")  # the widest column goes last
    return {"path": path} | {name: rounded(value) for name, value in fields.items()}


def _write(records: list[dict[str, Any]], form: str) -> None:
    if form == "json":
        print(json.dumps(records, ensure_ascii=False, indent=1))
    elif records:
        rows = (
            [
                "|".join(map(str, cell)) if isinstance(cell, list) else cell
                for cell in record.values()
            ]
            for record in records
        )
        write_rows(sys.stdout, [list(records[0]), *rows])
