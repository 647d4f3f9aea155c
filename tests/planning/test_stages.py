import subprocess
import sys

import pytest

LIGHT = ["pandas", "sklearn", "matplotlib", "nltk", "numba", "scipy"]
STAGES = [
    *(f"descriptors.{name}" for name in ("network", "descriptors", "features")),
    *(f"classification.{name}" for name in ("label_text", "pca", "metric", "predictions")),
    "images.inspection",
]


@pytest.mark.parametrize("modules", [[f"stages.{name}" for name in STAGES], ["tasks.model", "cli"]])
def test_frequent_jobs_and_plain_answers_import_no_slow_library(modules):
    imports = "".join(f"import semetric.{name}; " for name in modules)
    code = f"import sys; {imports}print(*(name for name in {LIGHT} if name in sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []
