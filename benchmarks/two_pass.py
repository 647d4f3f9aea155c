"""2pknn on 20,000 synthetic rows, against an earlier commit: python benchmarks/two_pass.py

Each side chooses its settings and tags 2,000 new rows, in a process of its own.
"""

import os
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from itertools import product, starmap
from pathlib import Path

import numpy as np

EARLIER = "b887db3"
ROWS, NEW_ROWS, WIDTH, KEYWORDS, PER_ROW = 20_000, 2_000, 384, 260, 3.4
ROOT = Path(__file__).parents[1]


def side(output: str) -> None:
    from semetric.annotation import annotator
    from semetric.annotation.corpus import Corpus, Images, feature_scales
    from semetric.annotation.two_pass import TwoPass

    rng, frequency = np.random.default_rng(0), 1 / np.arange(5, KEYWORDS + 5)
    labels = rng.random((ROWS + NEW_ROWS, KEYWORDS)) < PER_ROW * frequency / frequency.sum()
    X = labels @ rng.normal(size=(KEYWORDS, WIDTH)) + 3 * rng.normal(size=(len(labels), WIDTH))
    X, new = np.split(X.astype(np.float32), [ROWS])
    is_earlier = hasattr(annotator, "Lesson")
    settings = list(product(TwoPass.sizes, TwoPass.bandwidths))
    settings = settings if is_earlier else list(starmap(annotator.Setting, settings))

    def run(count: int) -> TwoPass:
        rows = np.arange(count)
        images = Images([X[rows]], rows, rows)
        corpus = Corpus(images, labels[rows], ["l2"], feature_scales([X], ["l2"]))
        tagger, validation = TwoPass(corpus), rows % 5 == 0
        sample = annotator.Lesson if is_earlier else annotator.Sample
        found = tagger.train(sample(corpus[~validation], None, rng, {}), validation)
        if not is_earlier:  # the earlier `train` fits its confidences itself
            keywords = import_module("semetric.annotation.keywords").Keywords
            rows, scores = found[1]
            unrelated = np.zeros((KEYWORDS, KEYWORDS), bool)
            keywords(tagger.state, corpus.labels.sum(0), unrelated).fit(scores, labels[rows], rows)
        tagger.scores(Images([new[: count // 10]]))
        return tagger

    run(200)  # compiles
    started = time.process_time()
    tagger = run(ROWS)
    seconds = time.process_time() - started
    np.savez(output, seconds=seconds, votes=tagger.sweep(Images([new[:100]]), settings))


def measure(tree: Path, work: str) -> dict[str, np.ndarray]:
    settings = {"PYTHONPATH": str(tree / "workflow"), "OMP_NUM_THREADS": "1"}
    output = f"{work}/side.npz"
    subprocess.run([sys.executable, __file__, output], env=os.environ | settings, check=True)
    return dict(np.load(output))


if __name__ == "__main__" and sys.argv[1:]:
    side(sys.argv[1])
elif __name__ == "__main__":
    with tempfile.TemporaryDirectory() as work:
        archive = subprocess.check_output(["git", "archive", EARLIER, "workflow"], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", work], input=archive, check=True)
        now, then = measure(ROOT, work), measure(Path(work), work)
    print(f"{then['seconds'] / now['seconds']:.1f} times as fast as at {EARLIER}")
    print(f"  {now['seconds']:.1f} s against {then['seconds']:.1f} s, on one core")
    print(f"  votes differ by at most {np.abs(now['votes'] - then['votes']).max():.1e}")
