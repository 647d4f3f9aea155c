"""Rerunning results whose own record says that they were made from something else.

Snakemake notices changed parameters only while its `.snakemake` folder remembers the old ones. The
costly jobs go by this record alone: their inputs are `ancient`, so that a copied project's new
dates describe no image again.
"""

import os
from typing import Any

from semetric.planning.jobs import is_ours
from semetric.stages.job import tracked
from semetric.storage.origins import origin, origin_of


def force_stale_jobs(dag: Any) -> None:
    """An origin covers everything upstream, so a change shows even past deleted artifacts."""
    compares = any(trigger.name == "PARAMS" for trigger in dag.workflow.rerun_triggers)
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
        made = filter(os.path.exists, outputs) if compares else ()
        # `--forcerun` must reach past an `ancient` input too: a network may have new weights.
        if job.rule in dag.forcerules or not dag.forcefiles.isdisjoint(job.output):
            forced.update(outputs)
        elif not dag.finished(job) and (
            not forced.isdisjoint(sources) or any(origin_of(path) != own for path in made)
        ):
            forced.update(outputs)
            dag.forcefiles.update(job.output)
