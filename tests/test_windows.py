"""The model commands load nothing that Windows lacks. This is simulated, not run on Windows."""

import subprocess
import sys

from projects import class_folders

SCRIPT = """
import importlib, os, pkgutil, signal, socket, sys

# These choose their own modules by platform.
import click, filelock, h5py, numba, pandas, platformdirs, sklearn.base

for name in "fcntl grp pty pwd resource syslog termios tty".split():
    sys.modules[name] = None
for name in "chown fork geteuid getuid killpg mkfifo".split():
    delattr(os, name)
del signal.SIGKILL, signal.SIGPIPE, socket.AF_UNIX

import semetric
from semetric.cli import main

for module in pkgutil.walk_packages(semetric.__path__, "semetric."):
    if module.name.split(".")[1] in ("cli", "estimators", "model", "pages", "tasks"):
        try:
            importlib.import_module(module.name)
        except ModuleNotFoundError as error:
            if error.name not in ("torch", "transformers"):
                raise
for command in sys.argv[1:]:
    assert not main(command.split(), standalone_mode=False), command
"""


def test_fit_and_predict_need_no_module_that_only_unix_has(tmp_path):
    class_folders(tmp_path / "photos", "ab", 6)
    commands = [
        "fit photos -o m.h5 --features color --taxonomy flat",
        "info m.h5",
        "predict m.h5 photos/b/0.png",
    ]
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT, *commands], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "0.png,b," in done.stdout
