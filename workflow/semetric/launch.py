"""The script that every rule runs. It loads the package beside it, so a bare conda env will do."""

import argparse
import importlib.util
import os
import sys
from pathlib import Path

THREAD_LIMITS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
)


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("parameters")
    parser.add_argument("--counts", required=True)
    parser.add_argument("--threads", required=True)
    parser.add_argument("--log", required=True)
    parser.add_argument("--output", nargs="+")
    parser.add_argument("--input", nargs="*")
    arguments = parser.parse_args()
    # Thread pools read these as their library loads, which must come after.
    os.environ.update(dict.fromkeys(THREAD_LIMITS, arguments.threads))

    spec = importlib.util.spec_from_file_location(
        "semetric", Path(__file__).with_name("__init__.py")
    )
    assert spec and spec.loader
    sys.modules["semetric"] = package = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(package)
    from semetric.stages.runner import run_stage

    files = arguments.input, arguments.output, arguments.log
    return run_stage(arguments.parameters, arguments.counts, *files)


if __name__ == "__main__":
    sys.exit(main())
