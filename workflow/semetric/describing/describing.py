"""From what users hand over (paths, folders, arrays, PIL images, vectors) to descriptors."""

import os
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
from PIL import Image

from semetric.blocks import in_threads, with_progress
from semetric.dataset.embeddings.arrays import checked_vectors
from semetric.dataset.embeddings.files import (
    EmbeddingFile,
    Embeddings,
    read_embeddings,
    row_finder,
    rows_for,
)
from semetric.dataset.images.reading import as_picture, digest_of
from semetric.dataset.sources.listing import find_images, image_id
from semetric.descriptors.describer import NETWORK_BATCH, Describer, Descriptor
from semetric.errors import InputError, counted, named, warn
from semetric.storage.networks import fetch_network, require_deep, weights_digest

IMAGES_AT_ONCE = 256
IMAGES_PER_BATCH, VECTORS_PER_BATCH = 64, 512  # of a stream

OneImage = str | os.PathLike | np.ndarray | Image.Image
Images = OneImage | Iterable[OneImage]
Vectors = Mapping[str, np.ndarray | str | os.PathLike]
Row = tuple[str, dict[Hashable, Any]]  # an image's name, and all that was computed from it
BLANK, DIGEST = "blank", "digest"
FAINTEST = 3  # grey levels between the darkest and the brightest pixel


@dataclass(frozen=True)
class Batch:
    """Described images. An image without a path or an id is named by its position."""

    names: list[str]
    vectors: dict[Hashable, np.ndarray]  # by the descriptor's key
    blank: np.ndarray  # the pictures of one flat colour
    digests: Sequence[str] = ()  # of the pictures, where they were decoded

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, rows: Sequence[int]) -> "Batch":
        vectors = {key: values[rows] for key, values in self.vectors.items()}
        digests = [self.digests[row] for row in rows if self.digests]
        return Batch([self.names[row] for row in rows], vectors, self.blank[rows], digests)

    def of(self, descriptors: Sequence[Descriptor]) -> list[np.ndarray]:
        return [self.vectors[descriptor.key] for descriptor in descriptors]


@dataclass
class Describers:
    """Loads each network once. `networks` names local copies, by feature."""

    networks: dict[str, str] = field(default_factory=dict)
    loaded: dict[Hashable, Describer] = field(default_factory=dict)

    def folder(self, descriptor: Descriptor) -> str:
        require_deep(descriptor.name)
        local = self.networks.get(descriptor.name)
        try:
            files = fetch_network(local or descriptor.model, None if local else descriptor.revision)
        except InputError as error:
            advice = "" if local else f". --network {descriptor.name}=FOLDER names a local copy"
            raise InputError(f"{error}{advice}") from None
        if descriptor.weights and weights_digest(files.folder) != descriptor.weights:
            raise InputError(
                f"{files.folder} holds other weights than the {descriptor.model} that this model "
                "was trained with"
            )
        return files.folder

    def read(
        self,
        descriptors: Sequence[Descriptor],
        images: Images | Batch = (),
        embeddings: Vectors | Mapping[str, Embeddings] | None = None,
        unreadable: list[str] | None = None,
    ) -> Batch:
        """An unreadable image is an error, unless there is a list to note it in."""
        if isinstance(images, Batch):
            return images
        given = embeddings or {}
        computed, imported = _by_origin(descriptors, given)
        sources, total = _each_image(images)
        if computed:
            batch = _joined(computed, list(self._rows(computed, sources, total, unreadable)))
        else:
            batch = undescribed([_name(*numbered) for numbered in enumerate(sources)])
        for descriptor in imported:
            rows = batch.names if batch or computed else None
            names, vectors = _imported(descriptor.name, given[descriptor.name], rows)
            batch = undescribed(names) if rows is None else batch
            batch.vectors[descriptor.key] = vectors
        return _checked(batch, descriptors)

    def stream(
        self,
        descriptors: Sequence[Descriptor],
        paths: Sequence[str],
        files: Mapping[str, str],
        unreadable: list[str],
    ) -> Iterator[Batch]:
        """What `read` gives, a few rows at a time, and with no more than those in memory."""
        computed, imported = _by_origin(descriptors, files)
        opened = {d.key: EmbeddingFile(files[d.name]) for d in imported}
        finders = {d.key: row_finder(opened[d.key].ids, d.name) for d in imported}
        for file in opened.values():
            file.require_finite(file)
            warn(*file.notices(file[:VECTORS_PER_BATCH]))
        sources, total = _each_image(paths)
        if computed:
            described = _parts(self._rows(computed, sources, total, unreadable), IMAGES_PER_BATCH)
            batches = (_joined(computed, rows) for rows in described)
        else:
            names = list(map(str, sources)) or opened[imported[0].key].ids
            for find in finders.values():  # a missing row is told before any answer
                find(list(map(image_id, names)))
            counted_names = with_progress(names, len(names), "answering for images")
            batches = (undescribed(part) for part in _parts(counted_names, VECTORS_PER_BATCH))
        for batch in batches:
            for key, file in opened.items():
                batch.vectors[key] = file[finders[key](list(map(image_id, batch.names)))]
            yield _checked(batch, descriptors)

    def settled(self, descriptor: Descriptor) -> Descriptor:
        """With the dtype that its network computes in here."""
        describer = self._describer(descriptor)
        self.loaded[describer.descriptor.key] = describer
        return describer.descriptor

    def _describer(self, descriptor: Descriptor) -> Describer:
        if descriptor.key not in self.loaded:
            folder = self.folder(descriptor) if descriptor.model else None
            self.loaded[descriptor.key] = Describer(descriptor, folder)
        return self.loaded[descriptor.key]

    def _rows(
        self,
        descriptors: list[Descriptor],
        sources: Iterable[OneImage],
        total: int | None,
        unreadable: list[str] | None,
    ) -> Iterator[Row]:
        """Each image is decoded once. A network has threads of its own, so it runs outside ours."""
        plain: dict[Hashable, Callable] = {
            d.key: self._describer(d) for d in descriptors if not d.model
        }
        plain[BLANK] = lambda pictures: np.array(list(map(_is_blank, pictures)), bool)
        plain[DIGEST] = lambda pictures: list(map(digest_of, pictures))
        networks = {d.key: network for d in descriptors if (network := self._describer(d).network)}

        def decode(part: list[tuple[int, OneImage]]) -> tuple[list[str], dict, dict]:
            names, pictures = [], []
            for number, source in part:
                try:
                    pictures.append(as_picture(source))
                    names.append(_name(number, source))
                except InputError as error:
                    if unreadable is None:
                        raise
                    unreadable.append(str(error))
            squares = {key: network.squares(pictures) for key, network in networks.items()}
            return names, squares, {key: describe(pictures) for key, describe in plain.items()}

        def described() -> Iterator[Row]:
            for chunk in _parts(enumerate(sources), IMAGES_AT_ONCE):
                for names, squares, rows in in_threads(decode, list(_parts(chunk, NETWORK_BATCH))):
                    rows |= {key: networks[key].embed(squares[key]) for key in networks if names}
                    for number, name in enumerate(names):
                        yield name, {key: vectors[number] for key, vectors in rows.items()}

        return with_progress(described(), total, "describing images")


def _by_origin(
    descriptors: Sequence[Descriptor], given: Mapping[str, object]
) -> tuple[list[Descriptor], list[Descriptor]]:
    """Those to compute, and those whose vectors are `given`."""
    distinct = list({d.key: d for d in descriptors}.values())
    if missing := [d.name for d in distinct if d.imported and d.name not in given]:
        raise InputError(f"this model was trained on imported vectors: give those of {missing}")
    if unused := sorted(given.keys() - {d.name for d in distinct}):
        raise InputError(f"this model has no feature {named(unused)}")
    return [d for d in distinct if d.name not in given], [d for d in distinct if d.name in given]


def _joined(descriptors: list[Descriptor], rows: list[Row]) -> Batch:
    vectors = {d.key: np.array([row[d.key] for _, row in rows]) for d in descriptors}
    blank = np.array([row[BLANK] for _, row in rows], bool)
    return Batch([name for name, _ in rows], vectors, blank, [row[DIGEST] for _, row in rows])


def undescribed(names: list[str]) -> Batch:
    return Batch(names, {}, np.zeros(len(names), bool))


def _checked(batch: Batch, descriptors: Sequence[Descriptor]) -> Batch:
    for descriptor in descriptors if batch else []:
        if descriptor.width not in (0, width := batch.vectors[descriptor.key].shape[1]):
            raise InputError(
                f"{descriptor.name}: expected {descriptor.width} values per image, got {width}"
            )
    return batch


def is_one_image(images: object) -> bool:
    if isinstance(images, np.ndarray) and images.dtype.kind not in "OU":
        return images.ndim <= 2 or (images.ndim == 3 and images.shape[2] <= 4)
    return isinstance(images, str | os.PathLike | Image.Image)


def _each_image(images: Images) -> tuple[Iterable[OneImage], int | None]:
    """With folders opened up, and their number where it can be told without using them up."""

    def expanded(source: OneImage) -> Sequence[OneImage]:
        if not isinstance(source, str | os.PathLike) or not os.path.isdir(source):
            return [source]
        paths, notices = find_images([os.fspath(source)])
        warn(*notices)
        if not paths:
            raise InputError(f"no images in {os.fspath(source)}")
        return paths

    several: object = [images] if is_one_image(images) else images
    if not isinstance(several, Iterable) or hasattr(several, "columns"):
        raise InputError(f"expected paths, arrays or PIL images, not {type(images).__name__}")
    sources = (image for source in several for image in expanded(source))
    if isinstance(several, Iterator):
        return sources, None
    listed = list(sources)
    return listed, len(listed)


def _is_blank(picture: np.ndarray) -> bool:
    return all(np.ptp(picture[..., channel]) < FAINTEST for channel in range(3))


def _name(number: int, source: OneImage) -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else str(number)


def _imported(
    feature: str, value: np.ndarray | str | os.PathLike | Embeddings, names: list[str] | None
) -> tuple[list[str], np.ndarray]:
    """A file's rows join the named images by id, and an array's by position."""
    if isinstance(value, str | os.PathLike | Embeddings):
        found = value if isinstance(value, Embeddings) else read_embeddings(os.fspath(value))
        warn(*found.notices)
        names = found.ids if names is None else names
        return names, found.vectors[rows_for(list(map(image_id, names)), found.ids, feature)]
    vectors = checked_vectors(feature, value)
    if names is not None and len(names) != len(vectors):
        raise InputError(
            f"{feature}: {counted(len(vectors), 'row')} for {counted(len(names), 'image')}"
        )
    return names or list(map(str, range(len(vectors)))), vectors


def _parts(items: Iterable, size: int) -> Iterator[list]:
    remaining = iter(items)
    while part := list(islice(remaining, size)):
        yield part
