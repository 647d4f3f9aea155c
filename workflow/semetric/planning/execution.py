"""What happens around Snakemake's running of jobs, where it offers no hook of its own."""

from collections.abc import Callable
from typing import Any


def before_jobs(prepare: Callable[[Any], None]) -> None:
    """Call `prepare` with the DAG whenever jobs are about to start. A dry run starts none.

    `onstart` would miss a cluster job's own Snakemake, and what is planned after a checkpoint.
    """
    from snakemake.dag import DAG

    register_running = DAG.register_running

    def prepared(dag: Any, jobs: Any) -> None:
        if jobs and not dag.workflow.dryrun:
            prepare(dag)
        register_running(dag, jobs)

    DAG.register_running = prepared
