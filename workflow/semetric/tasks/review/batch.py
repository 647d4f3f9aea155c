"""The images that a review is asked for, read and described."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from semetric.dataset.embeddings.files import EmbeddingFile
from semetric.dataset.items import image_id
from semetric.dataset.sources.image_lists import ListedImage, list_images
from semetric.describing.describing import Batch, Describers
from semetric.descriptors.describer import Descriptor
from semetric.errors import InputError, counted, listed, warn
from semetric.model.parts import Parts
from semetric.tasks.collections import describe_listed, listed_images
from semetric.tasks.copies import duplicate_sets
from semetric.tasks.review.records import Case


@dataclass(frozen=True)
class Request:
    data: Sequence[str]  # images, folders and tables. Without any, the vectors are the batch
    embeddings: Mapping[str, str]
    columns: Sequence[str] = ()  # as `--column` gives them

    def images(self, model: Parts | None = None) -> list[ListedImage]:
        """Return each image once. None is opened."""
        ids = EmbeddingFile(next(iter(self.embeddings.values()))).ids if self.embeddings else []
        if not self.data:
            return [ListedImage(name, name) for name in ids]
        if not (found := model and listed_images(model, list(self.data), self.columns)):
            found = list_images(self.data, self.columns)
            warn(*found.notices)
        images = list({os.path.abspath(image.path): image for image in found.images}.values())
        is_one_folder = len(self.data) == 1 and os.path.isdir(self.data[0])
        if ids and is_one_folder and {image_id(image.id) for image in images}.isdisjoint(ids):
            # As in `fit`, the vectors may name a folder's images by their paths from there.
            return [replace(i, id=image_id(os.path.relpath(i.path, self.data[0]))) for i in images]
        return images

    def described(
        self, images: list[ListedImage], describers: Describers, descriptors: Sequence[Descriptor]
    ) -> tuple[list[ListedImage], Batch, list[str]]:
        """Return the images that can be read, their vectors, and notices."""
        if not images:
            raise InputError("no image to review")
        notices, unreadable = [], list[str]()
        images, batch = describe_listed(
            describers, descriptors, images, self.embeddings, unreadable
        )
        if unreadable:
            heading = f"{counted(len(unreadable), 'unreadable image')}, not shown:"
            notices.append(listed(heading, sorted(unreadable)))
        if not images:
            raise InputError("\n".join(["no image to review", *notices]))
        if self.embeddings and any(d.name not in self.embeddings for d in descriptors):
            notices.append(
                "the CSV names images by the ids of their vectors: before you use it, move it to "
                "the folder that those paths start from"
            )
        return images, batch, notices

    def case(self, image: ListedImage) -> Case:
        """`update` joins imported vectors by the name in the CSV, so that has to stay the id."""
        path = os.path.abspath(image.path)
        return Case(image.id, path, image.id if self.embeddings else path, image.group)


def copies_among(cases: list[Case], looks: np.ndarray, batch: Batch) -> np.ndarray:
    """Return each case's set of copies, or -1. Imported vectors come without digests."""
    return duplicate_sets(looks, [case.path for case in cases], batch.digests or [""] * len(cases))


def drawn(images: list[ListedImage], count: int) -> list[ListedImage]:
    """Return a random sample in random order, which the same images give again."""
    images = sorted(images, key=lambda image: image.id)
    return [images[row] for row in np.random.default_rng(0).permutation(len(images))[:count]]
