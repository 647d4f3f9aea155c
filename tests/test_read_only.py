"""An install that cannot be written to, run by a user without a home, as in a container."""

import os
import shutil
import subprocess
import sys

from semetric.bundle import PACKAGE

PROGRAM = """
import numpy as np
from semetric.annotation import distances
from semetric.learners import softmax

print(distances.__file__)
print(softmax.contrast.stats.cache_path)
print(round(float(softmax.exp32(np.float32(-1))), 4))
"""


def run_copy(folder, writable):
    """Files stand where caches would go, since permissions do not stop root."""
    package, home = folder / "semetric", folder / "home"
    shutil.copytree(PACKAGE, package, ignore=shutil.ignore_patterns("__pycache__", "bundle"))
    home.touch()
    if not writable:
        for marker in list(package.rglob("__init__.py")):
            (marker.parent / "__pycache__").touch()
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("NUMBA_", "XDG_"))}
    environment |= {"HOME": str(home), "PYTHONPATH": str(folder)}
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM], env=environment, cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    source, cache, value = done.stdout.splitlines()
    assert source.startswith(str(package)) and value == "0.3679"
    return cache


def test_compiled_code_runs_with_nowhere_to_cache_it(tmp_path):
    assert run_copy(tmp_path, writable=False) == "None"


def test_compiled_code_is_cached_where_it_can_be(tmp_path):
    assert run_copy(tmp_path, writable=True) == str(tmp_path / "semetric/learners/__pycache__")
