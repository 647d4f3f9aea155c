"""The images that the experiment uses, and which of them must stay on one side of a split."""

import numpy as np

from semetric.dataset.checks import leaks, linked_groups, task_problems
from semetric.errors import InputError, counted, listed
from semetric.stages.job import Job, log
from semetric.stages.listing import as_columns, as_items
from semetric.storage.hdf5 import texts


def run(job: Job) -> None:
    digests: dict[str, str] = {}
    unreadable: list[str] = []
    for shard in job.read_all("inspection"):
        digests.update(zip(shard["ids"], shard["digests"], strict=True))
        unreadable += filter(None, shard["problems"])
    unreadable.sort()
    log.info("\n".join(unreadable))
    if unreadable and not job["skip_unreadable"]:
        raise InputError(
            listed(f"{counted(len(unreadable), 'unreadable image')}:", unreadable, 30)
            + "\nMend them, or set `skip_unreadable: true`. `semetric check` lists them all."
        )
    items = [item for item in as_items(job.read("listing")) if digests.get(item.id) != ""]
    if unreadable:
        log.warning("skipped %s", counted(len(unreadable), "unreadable image"))
        if problems := task_problems(items, job["tasks"]):
            raise InputError(listed("without the unreadable images:", problems))
    if found := leaks(items, digests):
        log.warning(listed("the given split leaks:", found, 5))
    links: np.ndarray = np.array(linked_groups(items, digests), int)
    remarks = {"skipped": texts(unreadable), "leaks": texts(found)}
    job.write("manifest", as_columns(items) | {"links": links} | remarks)
