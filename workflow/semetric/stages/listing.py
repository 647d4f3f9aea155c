"""List a dataset's images and labels, before any image is opened."""

from collections.abc import Sequence
from typing import Any

from semetric.dataset.checks import task_problems
from semetric.dataset.listing import Item, Source, list_items
from semetric.errors import InputError, listed
from semetric.stages.job import Job
from semetric.storage.hdf5 import texts


def run(job: Job) -> None:
    job.write("listing", as_columns(usable_items(job["dataset"], job["source"], job["tasks"])))


def usable_items(dataset: str, source: dict[str, Any], tasks: list[str]) -> list[Item]:
    """The dataset's images, unless they cannot serve these tasks."""
    items = list_items(Source(**source)).items
    if problems := task_problems(items, tasks):
        raise InputError(listed(f"dataset {dataset}:", problems))
    return items


def as_columns(items: Sequence[Item]) -> dict[str, Any]:
    names = ("id", "path", "label", "split", "group")
    columns = {f"{name}s": texts(getattr(item, name) for item in items) for name in names}
    return columns | {"tags": texts("|".join(item.tags) for item in items)}


def as_items(columns: dict[str, Any]) -> list[Item]:
    tags = (tuple(filter(None, joined.split("|"))) for joined in columns["tags"])
    before, after = ("ids", "paths", "labels"), ("splits", "groups")
    return list(map(Item, *(columns[c] for c in before), tags, *(columns[c] for c in after)))
