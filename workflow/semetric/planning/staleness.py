"""Rerunning results whose own record says that they were made from something else.

Snakemake notices changed parameters only while its `.snakemake` folder remembers the old ones, and
offers no hook for another test. So its pass over the jobs is wrapped.
"""

import os
from functools import cache
from typing import Any

from semetric.planning.jobs import COMMAND
from semetric.storage.origins import origin, origin_of


@cache
def rerun_stale_results() -> None:
    from snakemake.dag import DAG

    update_needrun = DAG.update_needrun

    async def with_stale_forced(dag: Any, *arguments: Any, **options: Any) -> Any:
        if any(trigger.name == "PARAMS" for trigger in dag.workflow.rerun_triggers):
            _force_stale(dag)
        return await update_needrun(dag, *arguments, **options)

    DAG.update_needrun = with_stale_forced


def _force_stale(dag: Any) -> None:
    """An origin covers everything upstream, so a change shows even past deleted artifacts."""
    wanted: dict[str, str | None] = {}
    for job in (job for level in dag.toposorted() for job in level):
        if job.rule.shellcmd != COMMAND:
            continue
        inputs = [
            wanted[path] if path in wanted else origin_of(path) for path in map(str, job.input)
        ]
        # A job behind an archive that is yet to be unpacked is looked at again afterwards.
        if None in inputs or any(path.flags.get("checkpoint_target") for path in job.input):
            wanted |= dict.fromkeys(map(str, job.output))
            continue
        own = origin(job.params.job, map(str, inputs))
        wanted |= dict.fromkeys(map(str, job.output), own)
        made = (path for path in map(str, job.output) if os.path.exists(path))
        if not dag.finished(job) and any(origin_of(path) != own for path in made):
            dag.forcefiles.update(job.output)
