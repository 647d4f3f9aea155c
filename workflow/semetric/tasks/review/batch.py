"""The images that a review is asked for, read and described."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from semetric.dataset.embeddings.files import Embeddings, read_embeddings, rows_for
from semetric.dataset.items import image_id
from semetric.dataset.sources.image_lists import ListedImage, list_images
from semetric.describing.describing import Batch, Describers
from semetric.descriptors.describer import Descriptor
from semetric.errors import InputError, counted, listed, warn
from semetric.tasks.review.records import Case


@dataclass(frozen=True)
class Request:
    data: Sequence[str]  # images, folders and tables. Without any, the vectors are the batch
    embeddings: Mapping[str, str]
    columns: Sequence[str] = ()  # as `--column` gives them


@dataclass(frozen=True)
class Listed:
    """Images that are not opened yet, each once."""

    images: list[ListedImage]
    embeddings: dict[str, Embeddings]
    notices: list[str]

    @classmethod
    def of(cls, request: Request, remembered: Mapping[str, str] | None = None) -> "Listed":
        embeddings = {name: read_embeddings(file) for name, file in request.embeddings.items()}
        found = list_images(request.data, request.columns or remembered, not request.columns)
        warn(*found.notices)
        images = found.images
        if not request.data:
            images = [ListedImage(name, name) for name in next(iter(embeddings.values())).ids]
        once = {os.path.abspath(image.path): image for image in images}
        return cls(list(once.values()), embeddings, [])

    def drawn(self, count: int) -> "Listed":
        """Return a random sample in random order, which the same images give again."""
        images = sorted(self.images, key=lambda image: image.id)
        rows = np.random.default_rng(0).permutation(len(images))[:count]
        return replace(self, images=[images[row] for row in rows])

    def described(
        self, describers: Describers, descriptors: Sequence[Descriptor]
    ) -> tuple["Listed", Batch]:
        """Return the images that can be read, with a notice of the others, and their vectors."""
        image_at = {image.path: image for image in self.images}
        ids = [image_id(image.id) for image in self.images]
        imported = {
            name: Embeddings(
                list(map(image_id, image_at)),
                found.vectors[rows_for(ids, found.ids, name)],
                found.notices,
            )
            for name, found in self.embeddings.items()
        }
        unreadable: list[str] = []
        batch = describers.read(descriptors, list(image_at), imported, unreadable) if ids else None
        notices = []
        if unreadable:
            heading = f"{counted(len(unreadable), 'unreadable image')}, not shown:"
            notices.append(listed(heading, sorted(unreadable)))
        if not batch:
            raise InputError("\n".join(["no image to review", *notices]))
        if self.embeddings and any(d.name not in self.embeddings for d in descriptors):
            notices.append(
                "the CSV names images by the ids of their vectors: before you use it, move it to "
                "the folder that those paths start from"
            )
        return Listed([image_at[path] for path in batch.names], self.embeddings, notices), batch

    def cases(self) -> list[Case]:
        """`update` joins imported vectors by the name in the CSV, so that has to stay the id."""
        paths = [os.path.abspath(image.path) for image in self.images]
        return [
            Case(image.id, path, image.id if self.embeddings else path, image.group)
            for image, path in zip(self.images, paths, strict=True)
        ]


def cell_of(image: ListedImage, column: str) -> str:
    """What the image's table says in this column, if it has one."""
    return next((cell for name, cell in image.cells.items() if name.lower() == column.lower()), "")
