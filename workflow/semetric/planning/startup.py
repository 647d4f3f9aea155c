"""What the Snakefile does before any rule: settle the config, and stop early on bad input."""

import logging
import os
import sys
from functools import partial
from pathlib import Path
from typing import Any

from semetric.bundle import PACKAGE
from semetric.descriptors.networks import needs_torch, require_deep
from semetric.errors import ERROR_MARK, InputError
from semetric.planning import snakemake_patches
from semetric.planning.checking import complete
from semetric.planning.lock import lock_folder
from semetric.planning.plan import Plan
from semetric.planning.staleness import force_stale_jobs
from semetric.planning.yaml_files import Typed, bundled_config, merged, read_config
from semetric.stages import server

_opened: list[tuple[Plan, str, Any]] = []


def open_plan(given: Typed, workflow: Any, checkpoints: Any) -> Plan:
    """The plan of the user's config or, with no config file, of the bundled experiment."""
    in_conda = any(m.name == "CONDA" for m in workflow.deployment_settings.deployment_method)
    os.environ["SEMETRIC_PYTHON"] = "python" if in_conda else sys.executable
    os.environ["SEMETRIC_LAUNCH"] = str(PACKAGE / "launch.py")
    if os.environ.get("SEMETRIC_BRIEF") and workflow.is_main_process:
        logging.getLogger("snakemake.logging").addFilter(_is_news)
    try:
        for path in workflow.overwrite_configfiles:
            read_config(path)  # Snakemake's own reading lets a repeated key pass
        if "datasets" not in given and not workflow.overwrite_configfiles:
            given = merged(bundled_config(), given)
        plan = Plan(complete(given))
        plan.images.is_in_job = not workflow.is_main_process
        if workflow.is_main_process:
            for feature in [] if in_conda else plan.descriptors.networks():
                if needs_torch(plan.config.descriptor(feature)):
                    require_deep(f"the feature {feature!r}")
            plan.images.require_usable()
            plan.images.require_focus()
            snakemake_patches.before_choosing_jobs(workflow, partial(_prepare, plan))
    except (InputError, OSError) as error:
        stop(error)
    plan.images.checkpoints = checkpoints
    snakemake_patches.keep_outputs_on_a_retry()
    snakemake_patches.run_groups_in_one_snakemake()
    can_fork = sys.platform == "linux" and not in_conda
    os.environ["SEMETRIC_SERVER"] = server.start() if can_fork else ""
    _opened.append((plan, os.getcwd(), workflow))
    return plan


def _runs_jobs(workflow: Any) -> bool:
    return bool(workflow.execution_settings) and not workflow.dryrun


def _prepare(plan: Plan, dag: Any) -> None:
    if _runs_jobs(dag.workflow):
        try:
            if dag.workflow.execution_settings.lock:
                lock_folder(alone=False)
            for dataset in plan.images.listed.values():
                dataset.store()
        except (InputError, OSError) as error:
            stop(error)
    force_stale_jobs(dag)


def finished_results() -> list[str]:
    """The report and the models that the run in this process made, or found up to date."""
    found = []
    for plan, folder, workflow in _opened:
        if _runs_jobs(workflow) and workflow.dag is not None:
            wanted = {str(path) for job in workflow.dag.jobs for path in job.output}
            paths = (os.path.join(folder, path) for path in plan.targets() if path in wanted)
            found += [_shortest(path) for path in paths if os.path.exists(path)]
    return found


def _shortest(path: str) -> str:
    return min(path, os.path.relpath(path), key=len)


def _is_news(record: logging.LogRecord) -> bool:
    """Keep the count of finished steps. A job that exits with 1 has given its own message."""
    text = str(record.msg).strip()
    routine = text.startswith(("Select jobs", "Execute ", "Finished jobid"))
    return not (routine or text.endswith("returned non-zero exit status 1."))


def stop(error: Exception) -> None:
    # Snakemake would wrap any exception, SystemExit too, in a traceback.
    print(f"{ERROR_MARK}{error}", file=sys.stderr, flush=True)
    os._exit(2)


def repeat_errors(output: str, since: float) -> None:
    """Put the failed jobs' messages last on the screen, below Snakemake's own account."""
    logs = (log for log in Path(output, "logs").rglob("*.log") if log.stat().st_mtime >= since)
    texts = (log.read_text(errors="replace").partition(ERROR_MARK)[2].strip() for log in logs)
    for message in list(dict.fromkeys(filter(None, texts)))[:3]:
        print(f"\n{ERROR_MARK}{message}", file=sys.stderr)
