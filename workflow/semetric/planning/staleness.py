"""Rerunning results whose own record says that they were made from something else.

Snakemake notices changed parameters only while its `.snakemake` folder remembers the old ones, and
offers no hook for another test. So its pass over the jobs is wrapped.
"""

import os
from functools import cache
from typing import Any

from semetric.planning.jobs import COMMAND, stage_of
from semetric.stages.job import tracked
from semetric.storage.origins import origin, origin_of

# The costly ones. Neither the dates of a copied project nor `.snakemake` may rerun them.
BY_ORIGIN_ALONE = ("images.inspection", "descriptors.codebook", "descriptors.descriptors")


@cache
def rerun_stale_results() -> None:
    from snakemake.dag import DAG

    update_needrun = DAG.update_needrun

    async def with_stale_forced(dag: Any, *arguments: Any, **options: Any) -> Any:
        if any(trigger.name == "PARAMS" for trigger in dag.workflow.rerun_triggers):
            _force_stale(dag)
        return await update_needrun(dag, *arguments, **options)

    DAG.update_needrun = with_stale_forced


@cache
def _reason_by_origin() -> type:
    from snakemake.jobs import Reason

    class ByOrigin(Reason):
        __slots__ = ()

        def __bool__(self: Any) -> bool:
            self.updated_input.clear()
            self.input_changed, self.params_changed = False, Reason().params_changed
            return super().__bool__()

    return ByOrigin


def _force_stale(dag: Any) -> None:
    """An origin covers everything upstream, so a change shows even past deleted artifacts."""
    wanted: dict[str, str | None] = {}
    for job in (job for level in dag.toposorted() for job in level):
        if job.rule.shellcmd != COMMAND:
            continue
        inputs = {
            path: wanted[path] if path in wanted else origin_of(path)
            for path in map(str, job.input)
        }
        # A job behind an archive that is yet to be unpacked is looked at again afterwards.
        if None in inputs.values() or any(
            path.flags.get("checkpoint_target") for path in job.input
        ):
            wanted |= dict.fromkeys(map(str, job.output))
            continue
        named = {name: [p] if isinstance(p, str) else p for name, p in job.input.items()}
        own = origin(job.params.job, (str(inputs[str(p)]) for p in tracked(job.params.job, named)))
        if stage_of(job) in BY_ORIGIN_ALONE:
            dag.reason(job).__class__ = _reason_by_origin()
        wanted |= dict.fromkeys(map(str, job.output), own)
        made = (path for path in map(str, job.output) if os.path.exists(path))
        if not dag.finished(job) and any(origin_of(path) != own for path in made):
            dag.forcefiles.update(job.output)
