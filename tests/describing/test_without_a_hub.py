"""A hub that accepts the connection and stays silent, as a mock on this machine."""

import os
import socket
import subprocess
import sys

import pytest

from projects import class_folders

SCRIPT = """
import sys
from semetric.storage import networks
networks.SECONDS_FOR_AN_ANSWER = 0.3
sys.modules["torch"] = sys.modules["transformers"] = None
from semetric.cli import main
main("fit photos -o m.h5 --taxonomy flat --effort quick".split())
"""


@pytest.fixture
def fit(tmp_path):
    class_folders(tmp_path / "photos", "ab", 3)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        hub = {
            "HF_ENDPOINT": f"http://127.0.0.1:{silent.getsockname()[1]}",
            "NO_PROXY": "127.0.0.1",
        }

        def run(**variables):
            settings = {"cwd": tmp_path, "env": os.environ | hub | variables, "timeout": 200}
            done = subprocess.run(
                [sys.executable, "-c", SCRIPT], capture_output=True, text=True, **settings
            )
            assert done.returncode == 0, done.stderr
            return done.stderr

        yield run


def test_a_network_that_was_fetched_before_serves_and_needs_no_pytorch(fit, dinov2_folder):
    said = fit()
    assert "dinov2 runs on cpu, in int8, with onnxruntime" in said and "gives up" in said


def test_without_one_fit_says_so_and_takes_the_classic_features(fit, tmp_path):
    said = fit(HF_HUB_CACHE=str(tmp_path / "empty"))
    assert "could not be fetched" in said and "features for classification: color+gist" in said
