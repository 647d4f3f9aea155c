"""The three methods of Snakemake that semetric wraps, since it documents no hook for them.

Each wrapper passes on, unchanged, every job that is not semetric's. pyproject.toml admits only the
versions of Snakemake on which tests/planning/test_snakemake_patches.py has passed.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from semetric.planning.jobs import is_ours

JOB_STEPS = "--executor slurm-jobstep --jobs 1"


def before_choosing_jobs(workflow: Any, act: Callable[[Any], None]) -> None:
    """Call `act` with the DAG before Snakemake decides what must run, also after a checkpoint.

    `onstart` comes after that decision, and is passed over in a module.
    """
    from snakemake.dag import DAG

    update_needrun = DAG.update_needrun

    async def after_acting(dag: Any, *arguments: Any, **options: Any) -> Any:
        if dag.workflow is workflow:
            act(dag)
        return await update_needrun(dag, *arguments, **options)

    DAG.update_needrun = after_acting


def ignore_input_dates(job: Any) -> None:
    """As `ancient` would in its rule, where it would keep even a forced job from running."""
    for path in job.input:
        path.flags["ancient"] = True


@cache
def keep_outputs_on_a_retry() -> None:
    """Snakemake would clear all outputs of a group before it tries the group again.

    Ours are written whole and say what they were made from. A job that finds its own returns.
    """
    from snakemake.jobs import Job

    remove_existing_output = Job.remove_existing_output

    async def unless_retried(job: Any) -> None:
        if job.attempt == 1 or not is_ours(job):
            await remove_existing_output(job)

    Job.remove_existing_output = unless_retried


@cache
def run_groups_in_one_snakemake() -> None:
    """Slurm's plugin would start a Snakemake for each job of a group, one after the other."""
    from snakemake_interface_executor_plugins.executors.real import RealExecutor

    format_job_exec = RealExecutor.format_job_exec

    def command(executor: Any, job: Any) -> str:
        text = format_job_exec(executor, job)
        if not job.is_group() or not all(map(is_ours, job)):
            return text
        return text.replace(JOB_STEPS, f"--executor local --cores {job.threads} --keep-going")

    RealExecutor.format_job_exec = command
