"""A stored model, which classifies or tags new images without the results that it came from."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from semetric import registry
from semetric.classification.backoff import Backoff, caution_for
from semetric.classification.voting import Voter
from semetric.dataset.images import read_image
from semetric.descriptors.describer import Describer
from semetric.errors import InputError
from semetric.learners.projection import Projection
from semetric.storage.hdf5 import read_artifact
from semetric.storage.networks import fetch_network, require_deep
from semetric.taxonomy.graph import Taxonomy

BATCH = 64

Vectors = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Prediction:
    """A classifier fills in `concept`, a tagger `tags`. A tagger's `label` is its surest tag."""

    label: str
    confidence: float
    neighbours: tuple[str, ...]  # ids of the nearest training images
    concept: str | None = None  # the label, or a broader concept where that is unsure
    concept_confidence: float | None = None
    tags: tuple[str, ...] = ()
    tag_confidences: tuple[float, ...] = ()


def load_model(path: str | os.PathLike) -> "Model":
    """Open a `models/<dataset>.h5` that the workflow wrote."""
    return Model(read_artifact(os.fspath(path), "model"))


class Model:
    def __init__(self, stored: dict[str, Any]) -> None:
        self._classifier = _Classifier(stored["classifier"]) if "classifier" in stored else None
        self._tagger = _Tagger(stored["tagger"]) if "tagger" in stored else None
        self._parts = [part for part in (self._classifier, self._tagger) if part]
        self._describers: dict[int, Describer] = {}

    @property
    def imported_features(self) -> list[str]:
        """The features that cannot be computed from images, and must be given as `embeddings`."""
        specs = (spec for part in self._parts for spec in part.descriptors)
        return list(dict.fromkeys(spec["name"] for spec in specs if spec.get("imported")))

    def predict(
        self,
        images: Iterable[str | os.PathLike | np.ndarray] = (),
        *,
        embeddings: Vectors | None = None,
        backoff: float | None = None,
        neighbours: int = 3,
    ) -> list[Prediction]:
        """Predict for image files or uint8 arrays, or for rows of `embeddings` by feature name.

        `backoff` is the accuracy in percent that `concept` aims for. Default: as in the config.
        """
        if isinstance(images, str | os.PathLike):
            images = [images]
        if backoff is not None and not 1 < backoff <= 100:
            raise InputError(f"backoff is an accuracy in percent, such as 90, not {backoff}")
        if neighbours < 1:
            raise InputError(f"neighbours must be 1 or more, not {neighbours}")
        vectors = self._vectors(images, embeddings or {})
        if not vectors:
            return []
        answers = self._classifier(vectors[0], backoff, neighbours) if self._classifier else []
        if not self._tagger:
            return answers
        tagged = self._tagger(vectors[-1], neighbours)
        if not answers:
            return tagged
        both = zip(answers, tagged, strict=True)
        return [replace(a, tags=t.tags, tag_confidences=t.tag_confidences) for a, t in both]

    def _vectors(self, images: Iterable[Any], embeddings: Vectors) -> list[list[np.ndarray]]:
        """For the classifier and the tagger, an array per descriptor. Empty without input."""
        if missing := [name for name in self.imported_features if name not in embeddings]:
            raise InputError(f"this model was trained on imported vectors: give those of {missing}")
        specs = [spec for part in self._parts for spec in part.descriptors]
        if unused := sorted(embeddings.keys() - {spec["name"] for spec in specs}):
            raise InputError(f"this model has no feature {unused}")
        computed: dict[int, list[np.ndarray]] = {
            number: [] for number, spec in enumerate(specs) if spec["name"] not in embeddings
        }
        pictures = (i if isinstance(i, np.ndarray) else read_image(i) for i in images)
        while computed and (batch := list(islice(pictures, BATCH))):
            for number, rows in computed.items():
                if number not in self._describers:
                    self._describers[number] = _describer(specs[number])
                rows.extend(self._describers[number](batch))
        arrays = [
            np.asarray(computed[n] if n in computed else embeddings[spec["name"]], np.float32)
            for n, spec in enumerate(specs)
        ]
        if not any(array.size for array in arrays):
            return []
        for spec, array in zip(specs, arrays, strict=True):
            expected = (max(len(np.atleast_2d(a)) for a in arrays), spec["width"])
            if array.shape != expected or not np.isfinite(array).all():
                found = f"shape {array.shape}" if array.shape != expected else "NaN or infinity"
                raise InputError(f"{spec['name']}: expected finite {expected} values, got {found}")
        remaining = iter(arrays)
        return [list(islice(remaining, len(part.descriptors))) for part in self._parts]


def _describer(spec: dict[str, Any]) -> Describer:
    if "model" not in spec["settings"]:
        return Describer(spec | {"code": registry.DESCRIPTORS[spec["name"]].code})
    require_deep(spec["name"])
    files = fetch_network(spec["settings"]["model"], spec["revision"])
    return Describer(spec | files | {"code": registry.NETWORK.code})


def _in_order(numbered: dict[str, Any]) -> list[Any]:
    return [numbered[str(number)] for number in range(len(numbered))]


class _Classifier:
    def __init__(self, stored: dict[str, Any]) -> None:
        self.stored, self.descriptors = stored, [stored["descriptor"]]
        self.projections = [Projection(**step) for step in _in_order(stored["projections"])]
        self.voter = Voter(**stored["voter"])
        taxonomy = Taxonomy(**stored["taxonomy"])
        self.backoff = Backoff(taxonomy, stored["trained"])
        self.concepts = taxonomy.plain_names(stored["labels"])

    def __call__(
        self, vectors: Sequence[np.ndarray], backoff: float | None, neighbours: int
    ) -> list[Prediction]:
        stored, (Z,) = self.stored, vectors
        for projection in self.projections:
            Z = projection(Z)
        votes = self.voter(Z)
        caution = caution_for(**stored["backoff"] | ({"accuracy": backoff} if backoff else {}))
        nodes, masses = self.backoff.answer(votes.probabilities, caution)
        found = votes.neighbours
        if neighbours > self.voter.k:
            found = replace(self.voter, k=neighbours)(Z).neighbours
        labels = stored["labels"][stored["trained"]]
        return [
            Prediction(
                labels[best],
                float(votes.probabilities[row, best]),
                tuple(stored["ids"][found[row, :neighbours]]),
                self.concepts[nodes[row]],
                min(float(masses[row]), 1.0),
            )
            for row, best in enumerate(votes.ranking[:, 0])
        ]


class _Tagger:
    def __init__(self, stored: dict[str, Any]) -> None:
        from semetric.annotation.corpus import Corpus, Images  # a classifier need not load numba

        self.stored, self.features = stored, _in_order(stored["features"])
        self.descriptors = [feature["descriptor"] for feature in self.features]
        images = Images([feature["vectors"] for feature in self.features])
        kinds = [spec["distance"] for spec in self.descriptors]
        corpus = Corpus(images, stored["tags"], kinds, stored["scales"])
        annotator = registry.load(registry.ANNOTATORS[stored["method"]].code)
        self.annotator = annotator(corpus, stored["state"])

    def __call__(self, vectors: Sequence[np.ndarray], neighbours: int) -> list[Prediction]:
        from semetric.annotation.corpus import Images, prepared

        images = Images(list(map(prepared, vectors, (f["root"] for f in self.features))))
        columns, chances = self.annotator.tags(self.annotator.scores(images))
        nearest = self.stored["ids"][self.annotator.neighbours(images, neighbours)]
        rows = zip(self.stored["labels"][columns], chances.tolist(), nearest, strict=True)
        return [
            Prediction(tags[0], sure[0], tuple(ids), tags=tuple(tags), tag_confidences=tuple(sure))
            for tags, sure, ids in rows
        ]
