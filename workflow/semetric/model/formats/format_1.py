"""Format 1's content as later formats hold it."""

import numpy as np

from semetric.dataset.columns import Columns
from semetric.model.formats.entries import in_order, numbered
from semetric.model.formats.training_set import COLUMNS
from semetric.storage.hdf5 import Content, texts


def _format_1_training(
    items: Columns, features: list[tuple[Content, np.ndarray | None]]
) -> Content:
    """Format 1 took a network's first token for its class token, and its answers rest on that."""
    return {
        "items": COLUMNS.of(items),
        "saved_in": "",
        "held_out": np.zeros(len(items), bool),
        "complete": False,
        "features": numbered(
            {"descriptor": descriptor | {"pooling": "first-token"}, "vectors": vectors}
            for descriptor, vectors in features
        ),
    }


def _format_1_classifier(stored: Content) -> Content:
    _, _, method, measure, k, seed = stored["run"]
    voter, backoff = stored["voter"], stored["backoff"]
    items = Columns.of(stored["ids"], labels=stored["labels"][stored["trained"][voter["y"]]])
    recipe = {
        "balance": "none",
        "method": method,
        "measure": measure,
        "k": int(k) if k.isdigit() else None,
    }
    recipe |= {"decision": voter["decision"], "backoff": backoff["accuracy"], "seed": int(seed)}
    return stored | {
        "recipe": recipe,
        "training": _format_1_training(items, [(stored["descriptor"], None)]),
        "hierarchy": None,
        "notices": [],
        "tuned_on": len(items),
        **{
            name: {}
            for name in (
                "optimiser",
                "descriptions",
                "fusion",
                "text",
                "novelty",
                "notes",
                "expected",
            )
        },
    }


def _format_1_tagger(stored: Content) -> Content:
    features = in_order(stored["features"])
    tags = texts("|".join(stored["labels"][row]) for row in stored["tags"])
    # Format 1 kept the vectors after their root was taken.
    raw = [(f["descriptor"], f["vectors"] ** 2 if f["root"] else f["vectors"]) for f in features]
    return stored | {
        "recipe": {"method": stored["method"]},
        "training": _format_1_training(Columns.of(stored["ids"], tags=tags), raw),
        "parents": [],
        "hierarchy": None,
        "roots": [feature["root"] for feature in features],
        "tuned_on": len(tags),
        **{name: {} for name in ("lsdm", "novelty", "expected")},
    }


UPGRADES = {"classifier": _format_1_classifier, "tagger": _format_1_tagger}
