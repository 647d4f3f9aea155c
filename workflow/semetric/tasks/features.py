"""Features by name, and the descriptors of a table's images."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pandas as pd

from semetric import registry
from semetric.dataset.data import (
    SKIP_ADVICE,
    Data,
    readable,
    report_unreadable,
)
from semetric.dataset.images.reading import header_problem
from semetric.dataset.table import inspected
from semetric.describing.describing import Batch, Describers
from semetric.describing.fitted_descriptors import with_codebooks, with_network
from semetric.descriptors.describer import Descriptor
from semetric.errors import InputError, named


def descriptors_named(
    names: Sequence[str], imported: Collection[str], networks: Mapping[str, str], size: int | None
) -> list[Descriptor]:
    """`networks` has folders or names on the hub, by feature. None is fetched yet."""
    known = list(dict.fromkeys([*registry.DESCRIPTORS, *imported, *networks]))
    if unknown := [name for name in names if name not in known]:
        raise InputError(f"unknown feature {named(unknown)}. Choose from: {', '.join(known)}")
    if not names or len(set(names)) < len(names):
        raise InputError(f"name each feature once, as in color+gist, not {'+'.join(names)!r}")
    if size is not None and not 16 <= size <= 1024:
        raise InputError(f"size is a side in pixels from 16 to 1024, not {size}")

    def descriptor(name: str) -> Descriptor:
        if name in imported:
            return Descriptor(name, imported=True)
        plain = Descriptor.named(name)
        model = networks.get(name) or networks.get(plain.family)
        settings: registry.Settings = {"model": model} if model else {}
        settings |= {"size": size} if size else {}
        return Descriptor.named(name, settings) if plain.model else plain

    return list(map(descriptor, names))


def split_names(features: str | Sequence[str]) -> list[str]:
    return [n.strip() for n in features.split("+")] if isinstance(features, str) else [*features]


def ready(describers: Describers, descriptors: Sequence[Descriptor]) -> list[Descriptor]:
    """With each network fetched, loaded and tied to its weights."""
    tied = {d.model: with_network(d) for d in {d.model: d for d in descriptors if d.model}.values()}

    def settled(descriptor: Descriptor) -> Descriptor:
        network, describers.networks[descriptor.name] = tied[descriptor.model]
        settings = descriptor.settings | {"model": network.model}
        own = replace(network, name=descriptor.name, settings=settings)
        return own if own.needs_adapting else describers.settled(own)

    return [settled(d) if d.model else d for d in descriptors]


def with_all_codebooks(
    descriptors: Sequence[Descriptor], table: pd.DataFrame, skip: bool
) -> list[Descriptor]:
    """With a codebook, fitted on the table's images, for each that needs one."""
    if not (wanting := [d for d in descriptors if d.needs_codebook]):
        return list(descriptors)
    if skip:  # the sample is drawn from the images that remain
        table = table[inspected(table)["problem"] == ""]
    if table.empty:
        raise InputError(f"{wanting[0].name} needs training images that can be read")
    with listing_unreadable(table, skip):
        fitted = {d.name: d for d in with_codebooks(wanting, table["path"].to_numpy())}
    return [fitted.get(d.name, d) for d in descriptors]


def describe_rows(
    describers: Describers, descriptors: Sequence[Descriptor], data: Data, rows: pd.DataFrame
) -> Batch:
    """`rows` of the data's table, with its imported vectors joined by id."""
    ids = rows["id"].tolist()
    imported = {name: data.vectors(name, ids) for name in data.embeddings}
    return describers.read(descriptors, rows["path"].tolist(), imported)


def describe_readable(
    describers: Describers,
    descriptors: Sequence[Descriptor],
    data: Data,
    rows: pd.DataFrame,
    skip: bool,
) -> tuple[pd.DataFrame, Batch]:
    """The rows whose image can be read, with digests, and their descriptors. It decodes once.

    The other rows are an error, unless `skip`.
    """
    if not needs_pixels(descriptors, data):
        return rows, describe_rows(describers, descriptors, data, rows)
    computed = [d for d in descriptors if d.name not in data.embeddings]
    given = [d for d in descriptors if d.name in data.embeddings]
    headers = rows["path"].map(header_problem)  # most faults need not wait for their turn
    problems = list(filter(None, headers))
    with listing_unreadable(rows, skip):
        report_unreadable([] if skip else problems, skip, SKIP_ADVICE)
        paths = rows["path"][headers == ""].tolist()
        batch = describers.read(computed, paths, unreadable=problems if skip else None)
    report_unreadable(problems, skip, SKIP_ADVICE)
    rows = rows[rows["path"].isin(batch.names)]
    rows = rows.assign(digest=list(batch.digests), shot=list(batch.shots))
    imported = describe_rows(describers, given, data, rows)
    return rows, replace(batch, vectors=batch.vectors | imported.vectors)


@contextmanager
def listing_unreadable(rows: pd.DataFrame, skip: bool) -> Iterator[None]:
    """Where the work stops at one unreadable image, the error names them all."""
    try:
        yield
    except InputError:
        if not skip:
            readable(rows, skip, SKIP_ADVICE)
        raise


def needs_pixels(descriptors: Sequence[Descriptor], data: Data) -> bool:
    return any(not d.imported and d.name not in data.embeddings for d in descriptors)


def with_widths(
    descriptors: Sequence[Descriptor], vectors: Sequence[np.ndarray]
) -> list[Descriptor]:
    return [replace(d, width=v.shape[1]) for d, v in zip(descriptors, vectors, strict=True)]
