"""From what users hand over (paths, folders, arrays, PIL images, vectors) to descriptors."""

import os
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from PIL import Image

from semetric.blocks import with_progress
from semetric.dataset.embeddings.arrays import checked_vectors
from semetric.dataset.embeddings.files import (
    EmbeddingFile,
    Embeddings,
    read_embeddings,
    row_finder,
)
from semetric.dataset.sources.listing import find_images, image_id
from semetric.describing.pictures import OneImage, Picture, Pictures, name_of, parts_of
from semetric.descriptors.describer import Descriptor
from semetric.errors import InputError, counted, named, warn
from semetric.storage.networks import fetch_network, weights_digest

IMAGES_PER_BATCH, VECTORS_PER_BATCH = 64, 512  # of a stream

Images = OneImage | Iterable[OneImage]
Vectors = Mapping[str, np.ndarray | str | os.PathLike]


@dataclass(frozen=True)
class Batch:
    """Described images. An image without a path or an id is named by its position."""

    names: list[str]
    vectors: dict[Hashable, np.ndarray]  # by the descriptor's key
    blank: np.ndarray  # the pictures of one flat colour
    digests: Sequence[str] = ()  # of the pictures, where they were decoded
    shots: Sequence[str] = ()  # likewise: each one's camera and time

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, rows: Sequence[int]) -> "Batch":
        vectors = {key: values[rows] for key, values in self.vectors.items()}
        names, digests, shots = (
            [own[n] for n in rows if own] for own in (self.names, self.digests, self.shots)
        )
        return Batch(names, vectors, self.blank[rows], digests, shots)

    def of(self, descriptors: Sequence[Descriptor]) -> list[np.ndarray]:
        return [self.vectors[descriptor.key] for descriptor in descriptors]


@dataclass
class Describers:
    """Describes whatever users hand over. `networks` names local copies of networks, by feature."""

    networks: dict[str, str] = field(default_factory=dict)
    folders: dict[Hashable, str] = field(default_factory=dict)

    @cached_property
    def pictures(self) -> Pictures:
        return Pictures(self.folder)

    def folder(self, descriptor: Descriptor) -> str:
        """That of the very weights which the descriptor is tied to."""
        same = [name for name in (descriptor.name, descriptor.family) if name in self.networks]
        local = self.networks[same[0]] if same else None
        if (
            key := (local, descriptor.model, descriptor.revision, descriptor.weights)
        ) in self.folders:
            return self.folders[key]
        try:
            files = fetch_network(local or descriptor.model, None if local else descriptor.revision)
        except InputError as error:
            advice = "" if local else f". --network {descriptor.family}=FOLDER names a local copy"
            raise InputError(f"{error}{advice}") from None
        if descriptor.weights and weights_digest(files.folder) != descriptor.weights:
            raise InputError(
                f"{files.folder} holds other weights than the {descriptor.model} that this model "
                "was trained with"
            )
        return self.folders.setdefault(key, files.folder)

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
            batch = undescribed([name_of(*numbered) for numbered in enumerate(sources)])
        for descriptor in imported:
            rows = batch.names if batch or computed else None
            names, vectors = _imported(descriptor.name, given[descriptor.name], rows, images)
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
        finders = {d.key: _finder(opened[d.key].ids, d.name, paths) for d in imported}
        for file in opened.values():
            file.require_finite(file)
            warn(*file.notices(file[:VECTORS_PER_BATCH]))
        sources, total = _each_image(paths)
        if computed:
            described = parts_of(self._rows(computed, sources, total, unreadable), IMAGES_PER_BATCH)
            batches = (_joined(computed, rows) for rows in described)
        else:
            names = list(map(str, sources)) or opened[imported[0].key].ids
            for find in finders.values():  # a missing row is told before any answer
                find(names)
            counted_names = with_progress(names, len(names), "answering for images")
            batches = (undescribed(part) for part in parts_of(counted_names, VECTORS_PER_BATCH))
        for batch in batches:
            for key, file in opened.items():
                batch.vectors[key] = file[finders[key](batch.names)]
            yield _checked(batch, descriptors)

    def settled(self, descriptor: Descriptor) -> Descriptor:
        """With the dtype that its network computes in here."""
        return self.pictures.settled(descriptor)

    def inspect(self, paths: Sequence[str]) -> list[Picture]:
        """Each file's digest and shot, or the problem that keeps it from being read."""
        return list(with_progress(self.pictures.described([], paths), len(paths), "reading images"))

    def _rows(
        self,
        descriptors: list[Descriptor],
        sources: Iterable[OneImage],
        total: int | None,
        unreadable: list[str] | None,
    ) -> Iterator[Picture]:
        described = self.pictures.described(descriptors, sources)
        for picture in with_progress(described, total, "describing images"):
            if not picture.problem:
                yield picture
            elif unreadable is None:
                raise InputError(picture.problem)
            else:
                unreadable.append(picture.problem)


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


def _joined(descriptors: list[Descriptor], rows: list[Picture]) -> Batch:
    vectors = {d.key: np.array([row.vectors[d.key] for row in rows]) for d in descriptors}
    names, blank = [row.name for row in rows], np.array([row.blank for row in rows], bool)
    return Batch(names, vectors, blank, [row.digest for row in rows], [row.shot for row in rows])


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


def _finder(ids: list[str], feature: str, images: Images) -> Callable[[list[str]], np.ndarray]:
    """Rows by path. The images of one folder may also have their paths from there, as in `fit`."""
    find = row_finder(ids, feature)
    folder = images[0] if isinstance(images, list | tuple) and len(images) == 1 else images
    if isinstance(folder, str | os.PathLike) and os.path.isdir(folder):
        start = image_id(os.path.join(folder, "x")).removesuffix("x")
        if not any(name.startswith(start) for name in ids):
            return lambda paths: find([image_id(path).removeprefix(start) for path in paths])
    return lambda paths: find(list(map(image_id, paths)))


def _imported(
    feature: str,
    value: np.ndarray | str | os.PathLike | Embeddings,
    names: list[str] | None,
    images: Images,
) -> tuple[list[str], np.ndarray]:
    """A file's rows join the named images by id, and an array's by position."""
    if isinstance(value, str | os.PathLike | Embeddings):
        found = value if isinstance(value, Embeddings) else read_embeddings(os.fspath(value))
        warn(*found.notices)
        names = found.ids if names is None else names
        return names, found.vectors[_finder(found.ids, feature, images)(names)]
    vectors = checked_vectors(feature, value)
    if names is not None and len(names) != len(vectors):
        raise InputError(
            f"{feature}: {counted(len(vectors), 'row')} for {counted(len(names), 'image')}"
        )
    return names or list(map(str, range(len(vectors)))), vectors
