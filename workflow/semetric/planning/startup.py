"""What the Snakefile does before any rule: settle the config, and stop early on bad input."""

import logging
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from semetric.bundle import PACKAGE
from semetric.errors import ERROR_MARK, InputError
from semetric.planning.config import Config, bundled_config, complete, read_config
from semetric.planning.plan import Plan
from semetric.storage.networks import require_deep

# Paths come from the environment, so that moving the installation reruns nothing.
COMMAND = (
    '"$SEMETRIC_PYTHON" -P "$SEMETRIC_LAUNCH" {params.job:q} --threads {threads} '
    "--log {log:q} --output {output:q} --input {input:q}"
)
MEGABYTES_PER_THREAD = 40
MOST_THREADS = 8


def open_plan(given: Config, workflow: Any, checkpoints: Any) -> Plan:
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
            given = _merged(bundled_config(), given)
        plan = Plan(complete(given))
        if workflow.is_main_process:
            for feature in [] if in_conda else plan.networks():
                require_deep(feature)
            for dataset in plan.datasets:
                if "archive" not in plan.config["datasets"][dataset]:
                    plan.items(dataset)
    except (InputError, OSError) as error:
        stop(error)
    plan.checkpoints = checkpoints
    return plan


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


def memory(base: int, per_input: float = 0) -> Callable[..., int]:
    """Megabytes from the inputs' size, growing on each retry. Minutes follow the same rule."""
    return lambda wildcards, input, attempt: int(attempt * (base + per_input * input.size_mb))


minutes = memory


def threads_by_size(wildcards: Any, input: Any) -> int:
    """Small jobs do better side by side on a thread each."""
    megabytes = sum(os.path.getsize(path) for path in input if os.path.exists(path)) / 2**20
    return min(1 + int(megabytes / MEGABYTES_PER_THREAD), MOST_THREADS)


def _merged(base: Config, changes: Config) -> Config:
    def merge(key: str, value: Any) -> Any:
        both = isinstance(value, dict) and isinstance(base.get(key), dict)
        return _merged(base[key], value) if both else value

    return base | {key: merge(key, value) for key, value in changes.items()}
