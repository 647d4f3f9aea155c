"""Running one job, and how it reports."""

import json
import logging
import os
import resource
import sys
import time
from importlib import import_module
from itertools import islice

from semetric.errors import ERROR_MARK, InputError, show_warnings
from semetric.stages import signature
from semetric.stages.job import Job
from semetric.storage.origins import origin, origin_file, origin_of

TITLE = ("stage", "dataset", "feature", "method", "shard", "part")

log = logging.getLogger("semetric")


def run_stage(
    parameters: str, counts: str, inputs: list[str], outputs: list[str], log_path: str
) -> int:
    """`counts` says in JSON how many of `inputs` each name has.

    Everything goes to the log; errors, warnings and progress go to the terminal too.
    """
    started, known, remaining = time.monotonic(), json.loads(parameters), iter(inputs)
    named = {name: list(islice(remaining, count)) for name, count in json.loads(counts).items()}
    title = " ".join(known[name] for name in TITLE if name in known).partition(".")[2]
    terminal = logging.StreamHandler(os.fdopen(os.dup(2), "w", errors="backslashreplace"))
    terminal.addFilter(lambda r: r.levelno >= logging.WARNING or r.name == "semetric.progress")
    terminal.setFormatter(logging.Formatter(f"[{title}] %(message)s"))
    logging.raiseExceptions = False  # on a full disk the log itself cannot be written
    log.setLevel(logging.INFO)
    log.propagate = False
    log.addHandler(terminal)
    try:
        with open(log_path, "w") as file:
            os.dup2(file.fileno(), 1)
            os.dup2(file.fileno(), 2)
        log.addHandler(logging.StreamHandler(sys.stderr))
        show_warnings(log.warning)
        job = Job(parameters, origin(parameters, map(origin_of, inputs)), outputs)
        for path in outputs:
            origin_file(path).unlink(missing_ok=True)
        stage = import_module(f"semetric.stages.{known['stage']}").run
        signature.write(signature.call(stage, named, job), job)
    except (InputError, OSError) as error:
        log.error("%s%s", ERROR_MARK, error)
        return 1
    except Exception as error:
        log.info("A fault in semetric itself:", exc_info=True)
        log.error("%s%r. The traceback is in %s", ERROR_MARK, error, log_path)
        return 1
    log.info("done in %.1f s, peak memory %d MB", time.monotonic() - started, _peak_megabytes())
    return 0


def _peak_megabytes() -> int:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak // (2**20 if sys.platform == "darwin" else 2**10)
