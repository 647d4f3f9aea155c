"""From what users hand over (paths, folders, arrays, PIL images, vectors) to descriptors."""

import os
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
from PIL import Image

from semetric.blocks import in_threads, with_progress
from semetric.dataset.arrays import checked_vectors
from semetric.dataset.embeddings import Embeddings, read_embeddings, rows_for
from semetric.dataset.images import as_picture
from semetric.dataset.listing import find_images, image_id
from semetric.descriptors.describer import NETWORK_BATCH, Describer, Descriptor
from semetric.errors import InputError, counted, named, warn
from semetric.storage.networks import fetch_network, require_deep, weights_digest

IMAGES_AT_ONCE = 256

OneImage = str | os.PathLike | np.ndarray | Image.Image
Images = OneImage | Iterable[OneImage]
Vectors = Mapping[str, np.ndarray | str | os.PathLike]
BLANK = "blank"
FAINTEST = 3  # grey levels between the darkest and the brightest pixel


@dataclass(frozen=True)
class Batch:
    """Described images. An image without a path or an id is named by its position."""

    names: list[str]
    vectors: dict[Hashable, np.ndarray]  # by the descriptor's key
    blank: np.ndarray  # the pictures of one flat colour

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, rows: Sequence[int]) -> "Batch":
        vectors = {key: values[rows] for key, values in self.vectors.items()}
        return Batch([self.names[row] for row in rows], vectors, self.blank[rows])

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
        given, distinct = embeddings or {}, list({d.key: d for d in descriptors}.values())
        if missing := [d.name for d in distinct if d.imported and d.name not in given]:
            raise InputError(f"this model was trained on imported vectors: give those of {missing}")
        if unused := sorted(given.keys() - {d.name for d in distinct}):
            raise InputError(f"this model has no feature {named(unused)}")
        sources, total = _each_image(images)
        computed = [d for d in distinct if d.name not in given]
        if computed:
            names, vectors = self._describe(computed, sources, total, unreadable)
        else:
            names, vectors = [_name(*numbered) for numbered in enumerate(sources)], {}
        for descriptor in (d for d in distinct if d.name in given):
            rows = names if names or computed else None
            names, vectors[descriptor.key] = _imported(
                descriptor.name, given[descriptor.name], rows
            )
        for descriptor in distinct if names else []:
            if descriptor.width not in (0, width := vectors[descriptor.key].shape[1]):
                raise InputError(
                    f"{descriptor.name}: expected {descriptor.width} values per image, got {width}"
                )
        blank = vectors.pop(BLANK, np.zeros(len(names), bool))
        return Batch(names, vectors, blank)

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

    def _describe(
        self,
        descriptors: list[Descriptor],
        sources: Iterable[OneImage],
        total: int | None,
        unreadable: list[str] | None,
    ) -> tuple[list[str], dict[Hashable, np.ndarray]]:
        """Each image is decoded once. A network has threads of its own, so it runs outside ours."""
        plain: dict[Hashable, Callable] = {
            d.key: self._describer(d) for d in descriptors if not d.model
        }
        plain[BLANK] = lambda pictures: np.array(list(map(_is_blank, pictures)), bool)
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

        def described() -> Iterator[tuple[str, dict[Hashable, np.ndarray]]]:
            for chunk in _parts(enumerate(sources), IMAGES_AT_ONCE):
                for names, squares, rows in in_threads(decode, list(_parts(chunk, NETWORK_BATCH))):
                    rows |= {key: networks[key].embed(squares[key]) for key in networks if names}
                    for number, name in enumerate(names):
                        yield name, {key: vectors[number] for key, vectors in rows.items()}

        found = list(with_progress(described(), total, "describing images"))
        keys = [BLANK, *(descriptor.key for descriptor in descriptors)]
        vectors = {key: np.array([row[key] for _, row in found]) for key in keys}
        return [name for name, _ in found], vectors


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
