"""One side of a comparison: python sides.py SIDE INPUTS.npz prints its figures as JSON.

Each side imports its own library, since metric-learn's environment has no semetric.
"""

import json
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

Data = dict[str, np.ndarray]


def peak_megabytes() -> int:
    # Not getrusage, which would count the parent's memory at the time of the fork.
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) // 1024


def timed(work: Callable[[], Any], repeats: int = 1) -> dict[str, Any]:
    """The best of `repeats` runs."""
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - started)
    return {"seconds": min(seconds), "peak": peak_megabytes()}


def fitted(learner: Any, data: Data, k: int) -> dict[str, Any]:
    from sklearn.neighbors import KNeighborsClassifier

    def accuracy(space: Callable) -> str:
        knn = KNeighborsClassifier(k).fit(space(data["X"]), data["y"])
        return f"{knn.score(space(data['X_test']), data['y_test']):.2%}"

    result = timed(lambda: learner.fit(data["X"], data["y"])) | {"steps": learner.n_iter_}
    return result | {f"{k}NN accuracy": accuracy(learner.transform), "before": accuracy(np.array)}


def snca_pass(data: Data) -> dict[str, Any]:
    from semetric.learners.nca import NcaLoss

    loss = NcaLoss(data["X"], data["y"], data["s"])
    return timed(lambda: loss(0.3 * np.eye(80)), 5)


def sklearn_nca_pass(data: Data) -> dict[str, Any]:
    from sklearn.neighbors import NeighborhoodComponentsAnalysis

    nca, same = NeighborhoodComponentsAnalysis(), data["y"][:, None] == data["y"]
    nca.n_iter_ = 1
    return timed(lambda: nca._loss_grad_lbfgs(0.3 * np.eye(80).ravel(), data["X"], same), 5)


def snca_fit(data: Data) -> dict[str, Any]:
    from semetric import SemanticNCA

    return fitted(SemanticNCA(data["s"], random_state=0), data, 20)


def sklearn_nca_fit(data: Data) -> dict[str, Any]:
    from sklearn.neighbors import NeighborhoodComponentsAnalysis

    return fitted(NeighborhoodComponentsAnalysis(random_state=0), data, 20)


def lmnn_fit(data: Data) -> dict[str, Any]:
    from semetric import LMNN

    return fitted(LMNN(random_state=0), data, 3)


def metric_learn_fit(data: Data) -> dict[str, Any]:
    from metric_learn import LMNN

    return fitted(LMNN(n_neighbors=3, random_state=0), data, 3)


def gist(data: Data) -> dict[str, Any]:
    from threadpoolctl import threadpool_limits

    from semetric import gist

    with threadpool_limits(1):
        result = timed(lambda: list(map(gist, data["images"])), 3)
    plain = _plain_gist()
    truths = [plain(image) for image in data["images"][:20]]
    errors = [
        np.linalg.norm(gist(i) - t) / np.linalg.norm(t)
        for i, t in zip(data["images"], truths, strict=False)
    ]
    return result | {"relative error": f"{max(errors):.0e}"}


def plain_gist(data: Data) -> dict[str, Any]:
    plain = _plain_gist()
    return timed(lambda: list(map(plain, data["images"])), 3)


def _plain_gist() -> Callable[[np.ndarray], np.ndarray]:
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    import naive

    return lambda image: naive.gist(image.astype(float))


def distances(data: Data) -> dict[str, Any]:
    from semetric.annotation.distances import distances

    X, kind = data["X"], str(data["kind"])
    return timed(lambda: distances(X, X, kind), 4) | {"mean": f"{distances(X, X, kind).mean():.5f}"}


def sklearn_distances(data: Data) -> dict[str, Any]:
    from sklearn.metrics import pairwise

    X, found = data["X"], []
    metric = "manhattan" if data["kind"] == "l1" else "additive_chi2"
    every_pair = pairwise.pairwise_distances if data["kind"] == "l1" else pairwise.pairwise_kernels
    result = timed(lambda: found.append(every_pair(X, metric=metric, n_jobs=-1)))
    return result | {"mean": f"{np.abs(found[0]).mean():.5f}"}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](dict(np.load(sys.argv[2])))))
