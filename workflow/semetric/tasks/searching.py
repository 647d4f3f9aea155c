"""Finding images by what they mean or by how they look."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from semetric.blocks import in_blocks, row_blocks
from semetric.dataset.embeddings.arrays import checked_vectors
from semetric.describing.describing import Batch, Images, OneImage, Vectors, is_one_image
from semetric.descriptors.describer import Descriptor
from semetric.errors import InputError, named, warn
from semetric.model.label_texts import LabelText
from semetric.model.parts import Parts
from semetric.neighbours import Index, smallest
from semetric.storage.networks import reads_text
from semetric.tasks.collections import Collection, Roles, read_collection

BLOCK_BYTES = 2**23
DECIMALS = 5  # of a score; what follows is rounding

# For each query, the rows of the best images and their scores.
Found = tuple[np.ndarray, np.ndarray]


def search(
    model: Parts,
    queries: Images | Vectors,
    collection: "Collection | None",
    top: int,
    by: str,
    embeddings: Vectors | None,
    columns: Roles = None,
) -> pd.DataFrame:
    if by not in ("meaning", "look"):
        raise InputError(f"by must be 'meaning' or 'look', not {by!r}")
    if top < 1:
        raise InputError(f"top must be 1 or more, not {top}")
    if by == "look":
        model.parts[0].training.require_complete("search by look")
    asked: list[OneImage] = []
    of_queries = queries if isinstance(queries, Mapping) else None
    if of_queries is None:
        asked = [queries] if is_one_image(queries) else list(queries)  # type: ignore[list-item, arg-type]
        if not asked or collection is None:
            of_queries, embeddings = embeddings, None
    searched = _Searched.of(model, collection, embeddings, columns)
    words = [query for query in asked if isinstance(query, str) and _is_word(model, query)]
    if of_queries:  # then a name is the id of a row among them
        words = [word for word in words if _concept(model, word) is not None]
    images = [query for query in asked if not (isinstance(query, str) and query in words)]

    results: list[tuple[str, np.ndarray, np.ndarray]] = []
    if images or (of_queries and not asked):
        batch = model.describers.read(model.descriptors, images, of_queries)
        results += zip(batch.names, *searched.like(batch, top, by), strict=True) if batch else []
    for word in words:
        rows, scores = searched.for_word(word, top, by)
        results.append((word, rows[0], scores[0]))
    order = {os.fspath(q): n for n, q in enumerate(asked) if isinstance(q, str | os.PathLike)}
    ordered = sorted(results, key=lambda result: order.get(result[0], -1) if words else 0)
    return searched.table(ordered)


@dataclass
class _Searched:
    model: Parts
    names: Sequence[str] | range
    paths: Sequence[str] | np.ndarray | range
    batch: Batch | None  # None where only `embed`'s rows are given
    probabilities: np.ndarray | None
    given_meanings: np.ndarray | None = None
    labels: np.ndarray | None = None  # of training images
    rows: np.ndarray | slice = field(
        default_factory=lambda: slice(None)
    )  # each image's `probabilities`

    @classmethod
    def of(
        cls,
        model: Parts,
        collection: "Collection | None",
        embeddings: Vectors | None,
        columns: Roles,
    ) -> "_Searched":
        if collection is None:
            return cls._of_training(model)
        if isinstance(collection, np.ndarray) and collection.dtype.kind == "f":
            if collection.ndim != 2:
                checked_vectors("the collection", collection)
            if collection.shape[1] != len(model.classes):
                raise InputError(
                    f"the collection has {collection.shape[1]} values per row, but `embed` gives "
                    f"{len(model.classes)}. Pass imported vectors as embeddings={{name: rows}}"
                )
            numbers = range(len(collection))
            return cls(model, numbers, numbers, None, None, collection)
        unreadable: list[str] = []
        batch, paths = read_collection(model, collection, embeddings, unreadable, columns)
        if unreadable:
            warn(f"left out of the search: {named(sorted(unreadable), 5)}")
        if not batch:
            raise InputError("the collection has no image to search")
        return cls(model, batch.names, paths, batch, model.probabilities(batch))

    @classmethod
    def _of_training(cls, model: Parts) -> "_Searched":
        """Their labels are known, so they need no guess."""
        part = model.parts[0]
        training, items = part.training, part.training.items
        if not len(items):
            raise InputError("this model has no training images: name a collection to search")
        names = items.ids.tolist()
        vectors = {d.key: v for d, v in zip(training.descriptors, training.vectors, strict=False)}
        batch = Batch(names, vectors, np.zeros(len(items), bool)) if vectors else None
        if model.classifier:  # classmates share a row
            probabilities, rows = (
                np.eye(len(part.labels), dtype=np.float32),
                model.classifier.voter.y,
            )
            return cls(model, names, items.paths, batch, probabilities, None, items.labels, rows)
        assert model.tagger
        probabilities = model.tagger.problem.corpus.indicators
        return cls(model, names, items.paths, batch, probabilities, None, items.tags)

    @cached_property
    def meanings(self) -> np.ndarray:
        if self.probabilities is None:
            assert self.given_meanings is not None
            return self.given_meanings
        return self.model.parts[0].meanings(self.probabilities)

    def like(self, queries: Batch, top: int, by: str) -> Found:
        if by == "look":
            rows, squares = self._index.nearest(self._looks(queries), top)
            return rows, 1 / (1 + squares)
        asked = self.model.parts[0].meanings(self.model.probabilities(queries))
        found = [self._best(row, top, queries, n) for n, row in enumerate(self._scores(asked))]
        return np.concatenate([f[0] for f in found]), np.concatenate([f[1] for f in found])

    def for_word(self, word: str, top: int, by: str) -> Found:
        """A concept, the id of one of these images, or a phrase."""
        below = _concept(self.model, word)
        if below is not None and (by == "meaning" or not _reader(self.model)):
            if by == "look":
                raise InputError(f"{word!r} is a concept, which has no look. Search it by meaning")
            if self.probabilities is None:
                (scores,) = self._scores(self.model.parts[0].meanings(below[None] / below.sum()))
                return self._best(scores, top)
            sure = self.probabilities[:, below]
            scores = sure.sum(axis=1) if self.model.classifier else sure.max(axis=1)
            return self._best(scores[self.rows], top)
        if self.batch and word in self.batch.names:
            return self.like(self.batch[[self.batch.names.index(word)]], top, by)
        if not (reader := _reader(self.model)):
            raise InputError(
                f"{word!r} is no file, and no class or concept of this model. A phrase needs an "
                "image-text model, such as --features siglip"
            )
        if os.path.splitext(word)[1].lower() in (".jpg", ".jpeg", ".png", ".webp", ".tif", ".heic"):
            raise InputError(f"{word}: no such file")
        text = LabelText.of(reader.name, self.model.describers.folder(reader), [word])
        return self._best(self._described().vectors[reader.key] @ text.vectors[0], top)

    def table(self, results: Iterable[tuple[str, np.ndarray, np.ndarray]]) -> pd.DataFrame:
        def label(row: int) -> str:
            if self.labels is not None:
                return self.labels[row]
            return (
                ""
                if self.probabilities is None
                else self.model.classes[self.probabilities[row].argmax()]
            )

        rows = [
            (query, rank, str(self.names[row]), str(self.paths[row]), label(row), float(score))
            for query, found, scores in results
            for rank, (row, score) in enumerate(zip(found, scores, strict=True), 1)
        ]
        return pd.DataFrame(rows, columns=["query", "rank", "id", "path", "label", "score"])

    def _scores(self, asked: np.ndarray) -> Iterator[np.ndarray]:
        """Every image's, for each of these meanings. Many queries share one reading of the rows."""
        for block in row_blocks(len(asked), 4 * len(self.meanings)):
            yield from (scores[self.rows] for scores in self._products(asked[block]).T)

    def _products(self, asked: np.ndarray) -> np.ndarray:
        def block(rows: slice) -> np.ndarray:
            with np.errstate(over="ignore", invalid="ignore"):
                return meanings[rows].astype(np.float32, copy=False) @ asked.T

        meanings = self.meanings
        products = in_blocks(block, len(meanings), 4 * asked.shape[1], BLOCK_BYTES)
        # To check every value would take longer than the search, and a bad one shows here.
        if not np.isfinite(products).all():
            checked_vectors("the collection", self.meanings)
        return products

    def _best(
        self, scores: np.ndarray, top: int, queries: Batch | None = None, row: int = 0
    ) -> Found:
        """Training images of one class mean the same, so their look settles their order."""
        keys = -scores.astype(float).round(DECIMALS)
        rows, least = smallest(keys[None], top)
        if queries and self.labels is not None and self.batch:
            rivals = np.flatnonzero(keys <= least[0, -1])
            squares = self._squares(rivals, self._looks(queries[[row]]))
            keys = keys[rivals] + 0.5 * 10**-DECIMALS * squares / (1 + squares)
            rows = rivals[smallest(keys[None], top)[0]]
        return rows, scores[rows]

    def _squares(self, rows: np.ndarray, look: np.ndarray) -> np.ndarray:
        """From a look to each of these training images."""
        training = self.model.parts[0].training

        def block(some: slice) -> np.ndarray:
            looks = training.look([part[rows[some]] for part in training.vectors])
            return ((looks - look) ** 2).sum(axis=1)

        return in_blocks(block, len(rows), look.nbytes, BLOCK_BYTES)

    @cached_property
    def _index(self) -> Index:
        batch = self._described()
        is_training = self.labels is not None
        return self.model.parts[0].training.index if is_training else Index(self._looks(batch))

    def _looks(self, batch: Batch) -> np.ndarray:
        training = self.model.parts[0].training
        vectors = batch.of(training.descriptors)
        return training.look(vectors) if len(training) else np.hstack(vectors)

    def _described(self) -> Batch:
        if not self.batch:
            self.model.parts[0].training.require_complete("search by look or by a phrase")
            raise InputError("rows from `embed` can be searched only by meaning")
        return self.batch


def _is_word(model: Parts, query: str) -> bool:
    """A class's name is the class, even beside its folder. `bird/` is the folder."""
    if os.path.isdir(query):
        return os.sep not in query and _concept(model, query) is not None
    return not os.path.exists(query)


def _concept(model: Parts, word: str) -> np.ndarray | None:
    below = model.parts[0].classes_under(word)
    return below if below is not None and below.any() else None


def _reader(model: Parts) -> Descriptor | None:
    """The descriptor that reads text, if there is one."""
    classifier = model.classifier
    if not (classifier and classifier.text):
        own = [d for d in model.parts[0].training.descriptors if d.model and d.pooling == "own"]
        return next((d for d in own if reads_text(model.describers.folder(d))), None)
    return classifier.training.descriptors[classifier.training.position(classifier.text.feature)]
