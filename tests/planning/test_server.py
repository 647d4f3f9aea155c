import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from semetric.bundle import PACKAGE
from semetric.stages import server

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the server needs Linux")


@pytest.fixture(scope="module")
def name():
    return server.start()


def launch(folder, name, source):
    """A job that fails on the checksum of `source`, once it has read it."""
    parameters = {"stage": "images.unpack", "loads": [], "inner": None}
    parameters |= {"source": source, "checksum": "md5:0"}
    options = ["--counts", "{}", "--listings", ".", "--log", "log", "--output", "out", "--input"]
    command = sys.executable, "-P", PACKAGE / "launch.py", "1", json.dumps(parameters), *options
    return subprocess.Popen(command, cwd=folder, env=os.environ | {"SEMETRIC_SERVER": name})


def workers(folder, client):
    found = set()
    for link in Path("/proc").glob("[0-9]*/cwd"):
        try:
            found |= {int(link.parent.name)} if link.readlink() == folder else set()
        except OSError:
            continue
    return found - {client.pid}


def until(condition):
    deadline = time.monotonic() + 60
    while not (met := condition()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return met


def test_a_job_fails_alike_with_a_server_and_with_one_that_is_gone(name, tmp_path):
    logs = []
    for own in (name, "gone"):
        assert launch(tmp_path, own, "absent.zip").wait() == 1
        logs.append((tmp_path / "log").read_text())
    assert logs[0] == logs[1] and "absent.zip" in logs[0]


@pytest.mark.parametrize("victim", ["client", "worker"])
def test_a_kill_of_either_end_ends_the_other(name, tmp_path, victim):
    os.mkfifo(tmp_path / "log")  # the job waits on it
    client = launch(tmp_path, name, "absent.zip")
    (worker,) = until(lambda: workers(tmp_path, client))
    os.kill(worker if victim == "worker" else client.pid, signal.SIGKILL)
    assert client.wait() == (128 + 9 if victim == "worker" else -9)
    assert until(lambda: not workers(tmp_path, client))


def test_peak_memory_is_not_the_parents():
    ballast = np.ones(400 * 2**20, np.uint8)
    code = "from semetric.stages.runner import _peak_megabytes as peak; print(peak())"
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert 10 < int(printed) < ballast.nbytes / 2**20 / 2
