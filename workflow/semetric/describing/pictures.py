"""The one way from pictures to vectors: each is decoded once, and only if the cache needs it."""

import json
import logging
import os
import time
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import PIL
from PIL import Image

from semetric import __version__
from semetric.blocks import in_threads
from semetric.dataset.images.reading import as_picture, digest_of
from semetric.dataset.images.shots import shot_of
from semetric.dataset.images.stamps import stamp
from semetric.describing.cache import Cache
from semetric.descriptors.describer import Descriptor
from semetric.descriptors.embedded import Embedded
from semetric.descriptors.networks import RUNTIME, Network, engine_for, load_network, vectors_of
from semetric.descriptors.pixels import square, trial_square
from semetric.errors import InputError, warn
from semetric.storage.networks import weights_digest

OneImage = str | os.PathLike | np.ndarray | Image.Image

IMAGES_AT_ONCE = 64  # that much work is lost at most, however a run ends
TORCH_BATCH = 16
TIMED_IMAGES = 8
FAINTEST = 3  # grey levels between the darkest and the brightest pixel
SETTLING_SECONDS = 2  # a file that is newer could change again and keep its stamp
VERSIONS = f"{__version__} {PIL.__version__}"

log = logging.getLogger("semetric")


@dataclass
class Picture:
    """An image, and all that was computed from it."""

    name: str
    digest: str = ""
    blank: bool = False  # of one flat colour
    shot: str = ""  # its camera and time
    problem: str = ""  # why it cannot be read
    vectors: dict[Hashable, np.ndarray] = field(default_factory=dict)  # by the descriptor's key


class Pictures:
    """Loads each network once, and only when a picture needs it."""

    def __init__(self, folder_of: Callable[[Descriptor], str], cached: bool = True) -> None:
        self.folder_of, self.cache = folder_of, Cache(cached)
        self.networks: dict[Hashable, Network] = {}
        self.loaded: dict[Hashable, tuple[Descriptor, Network, str]] = {}
        self.fingerprint = cache(_fingerprint)

    def settled(self, descriptor: Descriptor) -> Descriptor:
        """With the dtype that its network computes in here."""
        return self._load(descriptor)[0] if descriptor.model else descriptor

    def described(
        self, descriptors: Sequence[Descriptor], sources: Iterable[OneImage]
    ) -> Iterator[Picture]:
        for chunk in parts_of(enumerate(sources), IMAGES_AT_ONCE):
            yield from self._chunk(descriptors, chunk)

    def seconds(self, descriptors: Sequence[Descriptor], paths: Sequence[str]) -> float:
        """About what these files take here, going by a few of those that the cache lacks."""
        sample = list(enumerate(paths[:: max(1, len(paths) // IMAGES_AT_ONCE)]))
        pictures, _, due = self._remembered(descriptors, sample)
        started, timed = time.monotonic(), [pictures[row] for row in due[:TIMED_IMAGES]]
        pixels = in_threads(lambda picture: _decoded(picture, picture.name), timed)
        readable = [(p, own) for p, own in zip(timed, pixels, strict=True) if own is not None]
        self._compute(descriptors, [own[0] for own in readable], [own[1] for own in readable])
        each = (time.monotonic() - started) / max(len(readable), 1)
        return each * len(paths) * len(due) / len(sample)

    def network_seconds(self, descriptor: Descriptor) -> float:
        """What its network takes here for one picture, with all threads at work."""
        (used, network, engine), started = self._load(descriptor), time.monotonic()
        _embedded(network, engine, used.size, [*trial_square(used.size)] * TIMED_IMAGES)
        return (time.monotonic() - started) / TIMED_IMAGES

    def _remembered(
        self, descriptors: Sequence[Descriptor], chunk: list[tuple[int, Any]]
    ) -> tuple[list[Picture], list[str], list[int]]:
        """What the cache has of these images, its names for their files, and the rows to decode."""
        pictures, files = [Picture(name_of(*own)) for own in chunk], [_file(s) for _, s in chunk]
        known = self.cache.get(list(filter(None, files)))
        for picture, file in zip(pictures, files, strict=True):
            if file in known:
                picture.digest, picture.blank, picture.shot = json.loads(known[file])
        self._recall(descriptors, pictures)
        due = [n for n, p in enumerate(pictures) if not p.digest or _lacking(descriptors, [p])]
        return pictures, files, due

    def _chunk(
        self, descriptors: Sequence[Descriptor], chunk: list[tuple[int, OneImage]]
    ) -> list[Picture]:
        pictures, files, due = self._remembered(descriptors, chunk)

        def decode(row: int) -> np.ndarray | None:
            return _decoded(pictures[row], chunk[row][1])

        new: dict[str, bytes] = {}
        for rows in parts_of(due, TORCH_BATCH):
            pixels = {
                n: p for n, p in zip(rows, in_threads(decode, rows), strict=True) if p is not None
            }
            readable = [pictures[row] for row in pixels]
            self._recall(descriptors, readable)  # a copy, or a file whose metadata was edited
            new |= self._compute(descriptors, readable, list(pixels.values()))
            for row in (row for row in pixels if files[row]):
                own = pictures[row]
                new[files[row]] = json.dumps([own.digest, own.blank, own.shot]).encode()
        self.cache.put(new)
        return pictures

    def _recall(self, descriptors: Sequence[Descriptor], pictures: list[Picture]) -> None:
        wanted = []
        for descriptor in descriptors:
            if some := [p for p in pictures if p.digest and descriptor.key not in p.vectors]:
                identity = self._identity(descriptor)
                wanted += [(identity + p.digest, p, descriptor.key) for p in some]
        found = self.cache.get([name for name, _, _ in wanted])
        for name, picture, key in wanted:
            if name in found:
                picture.vectors[key] = np.frombuffer(found[name], np.float32)

    def _compute(
        self, descriptors: Sequence[Descriptor], pictures: list[Picture], pixels: list[np.ndarray]
    ) -> dict[str, bytes]:
        """What these pictures lack, as new entries. Descriptors of one network share its pass."""
        new: dict[str, bytes] = {}
        passes: dict[Hashable, Embedded] = {}
        for descriptor in _lacking(descriptors, pictures):
            rows = [
                n for n, picture in enumerate(pictures) if descriptor.key not in picture.vectors
            ]
            some = [pixels[row] for row in rows]
            if descriptor.model:
                used, network, engine = self._load(descriptor)
                if (own := (id(network), *rows)) not in passes:
                    passes[own] = _embedded(network, engine, used.size, some)
                vectors = vectors_of(used, passes[own])
            else:
                vectors = np.array(list(in_threads(_function(descriptor), some)), np.float32)
            identity = self._identity(descriptor)
            for row, vector in zip(rows, vectors, strict=True):
                pictures[row].vectors[descriptor.key] = vector
                new[identity + pictures[row].digest] = vector.tobytes()
        return new

    def _identity(self, descriptor: Descriptor) -> str:
        """All that a vector depends on, besides its picture. A network's name does not count."""
        source = (
            self.fingerprint(self.folder_of(descriptor)) if descriptor.model else descriptor.code
        )
        used = self.loaded.get(descriptor.key, [descriptor])[0]
        settings = sorted(item for item in used.settings.items() if item[0] != "model")
        return repr((VERSIONS, source, settings, descriptor.pooling, descriptor.learned))

    def _load(self, descriptor: Descriptor) -> tuple[Descriptor, Network, str]:
        if descriptor.key in self.loaded:
            return self.loaded[descriptor.key]
        folder, wanted = self.folder_of(descriptor), descriptor.dtype
        engine = engine_for(descriptor, folder)
        key = engine, folder, descriptor.size, descriptor.pooling, descriptor.learned
        if not (network := self.networks.get((*key, wanted))):
            network = load_network(descriptor, folder)
            self.networks |= {(*key, wanted): network, (*key, network.dtype): network}
            where = network.device, network.dtype, engine
            log.info("%s runs on %s, in %s, with %s", descriptor.name, *where)
            if wanted not in ("auto", network.dtype):
                warn(
                    f"{descriptor.name} runs in {network.dtype}, as this machine lacks {wanted}. "
                    "Its vectors differ by rounding, and so may close calls"
                )
        used = descriptor
        if wanted != network.dtype:
            used = replace(descriptor, settings=descriptor.settings | {"dtype": network.dtype})
        self.loaded[descriptor.key] = self.loaded[used.key] = used, network, engine
        return self.loaded[used.key]


def name_of(number: int, source: OneImage) -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else str(number)


def parts_of(items: Iterable, size: int) -> Iterator[list]:
    remaining = iter(items)
    while part := list(islice(remaining, size)):
        yield part


def _lacking(descriptors: Sequence[Descriptor], pictures: list[Picture]) -> list[Descriptor]:
    return [d for d in descriptors if any(d.key not in picture.vectors for picture in pictures)]


def _file(source: OneImage) -> str:
    """A name that changes with every write to the file. Empty where there is none to go by."""
    if not isinstance(source, str | os.PathLike) or not (own := stamp(source)):
        return ""
    age = time.time() - int(own.rpartition(" ")[2]) / 1e9
    return f"{VERSIONS} {os.path.abspath(source)} {own}" if age > SETTLING_SECONDS else ""


def _decoded(picture: Picture, source: OneImage) -> np.ndarray | None:
    try:
        pixels = as_picture(source)
    except InputError as error:
        picture.digest, picture.problem = "", str(error)
        return None
    if picture.digest != (digest := digest_of(pixels)):
        picture.digest, picture.vectors = digest, {}
        picture.blank = all(np.ptp(pixels[..., channel]) < FAINTEST for channel in range(3))
        picture.shot = shot_of(picture.name) if isinstance(source, str | os.PathLike) else ""
    return pixels


def _embedded(network: Network, engine: str, size: int, pixels: list[np.ndarray]) -> Embedded:
    if engine == RUNTIME:
        rows = in_threads(lambda picture: network.embed(square(picture, size)[None]), pixels)
        return Embedded(*map(np.concatenate, zip(*rows, strict=True)))
    # PyTorch has threads of its own, so it runs outside ours.
    return network.embed(np.array(list(in_threads(partial(square, size=size), pixels))))


def _function(descriptor: Descriptor) -> Callable[[np.ndarray], np.ndarray]:
    patches, codebook = descriptor.patches(), descriptor.codebook
    if codebook is None:
        return patches
    from semetric.descriptors.codebook import bag_of_words  # scipy, which networks do without

    return lambda picture: bag_of_words(patches(picture), codebook)


def _fingerprint(folder: str) -> str:
    """Of a network's weights, and of the files that say how it is built and fed."""
    files = (Path(folder, f"{name}config.json") for name in ("", "processor_", "preprocessor_"))
    return repr([weights_digest(folder), *(f.read_bytes() if f.is_file() else b"" for f in files)])
