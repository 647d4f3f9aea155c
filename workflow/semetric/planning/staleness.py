"""Rerunning results whose own record says that they were made from something else.

Snakemake notices changed parameters only while its `.snakemake` folder remembers the old ones.
"""

import json
import os
from typing import Any

from semetric.planning.jobs import is_ours
from semetric.planning.snakemake_patches import ignore_input_dates
from semetric.stages.job import tracked
from semetric.storage.origins import origin, origin_of

# The costly ones. While their origin is right, a copied project's new dates must not rerun them.
BY_ORIGIN_ALONE = (
    "images.inspection",
    "descriptors.codebook",
    "descriptors.adapted_network",
    "descriptors.descriptors",
)


def force_stale_jobs(dag: Any) -> None:
    """An origin covers everything upstream, so a change shows even past deleted artifacts."""
    if not any(trigger.name == "PARAMS" for trigger in dag.workflow.rerun_triggers):
        return
    wanted: dict[str, str | None] = {}
    forced: set[str] = set()
    for job in filter(is_ours, (job for level in dag.toposorted() for job in level)):
        outputs = list(map(str, job.output))
        inputs = {
            path: wanted[path] if path in wanted else origin_of(path)
            for path in map(str, job.input)
        }
        # A job behind an archive that is yet to be unpacked is looked at again afterwards.
        if None in inputs.values() or any(
            path.flags.get("checkpoint_target") for path in job.input
        ):
            wanted |= dict.fromkeys(outputs)
            continue
        named = {name: [p] if isinstance(p, str) else p for name, p in job.input.items()}
        sources = list(map(str, tracked(job.params.job, named)))
        own = origin(job.params.job, (str(inputs[path]) for path in sources))
        wanted |= dict.fromkeys(outputs, own)
        found = [origin_of(path) for path in outputs if os.path.exists(path)]
        if not dag.finished(job) and set(found) - {own}:
            dag.forcefiles.update(job.output)
        # What follows a forced job reruns whatever its origin: a network may have new weights.
        is_forced = job.rule in dag.forcerules or not dag.forcefiles.isdisjoint(job.output)
        if is_forced or not forced.isdisjoint(sources):
            forced.update(outputs)
        elif found and json.loads(job.params.job)["stage"] in BY_ORIGIN_ALONE:
            ignore_input_dates(job)
