"""What happens around Snakemake's running of jobs, where it offers no hook of its own."""

from collections.abc import Callable
from functools import cache
from typing import Any

from semetric.planning.jobs import COMMAND
from semetric.storage.origins import origin_of

JOB_STEPS = "--executor slurm-jobstep --jobs 1"


def before_jobs(workflow: Any, prepare: Callable[[Any, list[Any]], None]) -> None:
    """Call `prepare` with the DAG and the jobs that are about to start. A dry run starts none.

    `onstart` would miss a cluster job's own Snakemake, and what is planned after a checkpoint.
    """
    from snakemake.dag import DAG

    register_running = DAG.register_running

    def prepared(dag: Any, jobs: Any) -> None:
        if jobs and not dag.workflow.dryrun and dag is workflow.dag:
            members = [member for job in jobs for member in (job if job.is_group() else [job])]
            prepare(dag, members)
        register_running(dag, jobs)

    DAG.register_running = prepared


@cache
def run_groups_in_one_snakemake() -> None:
    """Slurm's plugin would start a Snakemake for each job of a group, one after the other."""
    from snakemake_interface_executor_plugins.executors.real import RealExecutor

    format_job_exec = RealExecutor.format_job_exec

    def command(executor: Any, job: Any) -> str:
        text = format_job_exec(executor, job)
        together = f"--executor local --cores {job.threads} --keep-going"
        return text.replace(JOB_STEPS, together) if job.is_group() else text

    RealExecutor.format_job_exec = command


@cache
def keep_finished_outputs() -> None:
    """Snakemake distrusts all outputs of a group that failed or was killed, and of its retry.

    Ours are written whole and say what they were made from. A job that finds its own returns.
    """
    from snakemake.dag import DAG
    from snakemake.jobs import Job

    cleanup, remove_existing, incomplete = (
        Job.cleanup,
        Job.remove_existing_output,
        DAG.incomplete_files,
    )

    async def after_failure(job: Any, *arguments: Any, **options: Any) -> None:
        if job.rule.shellcmd != COMMAND or not job.group:
            await cleanup(job, *arguments, **options)

    async def before_attempt(job: Any) -> None:
        if job.rule.shellcmd != COMMAND or job.attempt == 1:
            await remove_existing(job)

    async def after_kill(dag: Any) -> list[Any]:
        return [path for path in await incomplete(dag) if not origin_of(path)]

    Job.cleanup, Job.remove_existing_output = after_failure, before_attempt
    DAG.incomplete_files = after_kill
