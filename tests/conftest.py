import os
from pathlib import Path

import numpy as np
import pytest

os.environ["SEMETRIC_CACHE"] = "off"  # the tests of the cache give it a folder of their own


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def dinov2_folder():
    from semetric.storage.networks import NetworkUnavailable, fetch_network

    try:
        return fetch_network("facebook/dinov2-small").folder
    except NetworkUnavailable as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def benchmark_data():
    folder = Path(os.environ.get("SEMETRIC_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("no benchmark data: set SEMETRIC_DATA to its folder")
    return folder
