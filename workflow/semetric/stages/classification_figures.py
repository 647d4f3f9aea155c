"""Draw a dataset's classification figures."""

from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure
from sklearn.manifold import TSNE

from semetric.grid import Run
from semetric.pages import classification_figures as draw
from semetric.pages.canvas import save
from semetric.pages.classification_tables import (
    by_run,
    compared_on_concepts,
    mean_score,
    taken_for,
)
from semetric.stages.job import Job
from semetric.storage.whole import replacing_folder
from semetric.taxonomy.graph import Taxonomy

MOST_POINTS = 600


def run(job: Job) -> None:
    with replacing_folder(job.outputs[0]) as folder:
        for name, figure in _figures(job):
            save(figure, folder / f"{name}.svg")


def _figures(job: Job) -> Iterator[tuple[str, Figure]]:
    stored, section = job.read("taxonomy"), job["classification"]
    labels, taxonomy = stored["labels"].tolist(), Taxonomy(**stored["graph"])
    classes, lcs = draw.Classes(labels, taxonomy), taxonomy.similarity("lcs")
    results = by_run(
        job.read_all("predictions", "scores", "truth", "ranking", "notes", "backoff_curve")
    )
    chosen = Run(*job.read("model", "classifier")["classifier"]["run"])

    for similarity in job.read_all("similarity"):
        measure = similarity["parameters"]["measure"]
        yield f"similarity-{measure}", draw.matrix(similarity["matrix"], classes, measure)

    seeds = [chosen._replace(seed=str(seed)) for seed in section["seeds"]]
    confusion = taken_for(results, seeds, len(labels))
    title = f"{chosen.name} on {chosen.setting}, % of each class"
    yield "confusion", draw.matrix(confusion, classes, title, ("true class", "predicted class"))

    compared = {s[0].name: s for s in compared_on_concepts(results, section, job["dataset"])}
    setting = next(iter(compared.values()))[0].setting

    def titled(figure: Figure) -> Figure:
        figure.suptitle(f"{figure.get_suptitle()}\nOn {setting}".strip())
        return figure

    shares = {name: taken_for(results, s, len(labels)) for name, s in compared.items()}
    hardest = int(np.argmin(np.where(confusion.any(axis=1), confusion.diagonal(), np.inf)))
    focus = [labels.index(label) for label in job["focus"] if label in labels] or [hardest]
    for number, own in enumerate(focus, 1):
        rows = {name: share[own] for name, share in shares.items()}
        yield f"concept-{number}", titled(draw.concept_chart(own, rows, lcs, classes))

    notes = {name: results[s[0]]["notes"] for name, s in compared.items()}
    if descents := {name: note for name, note in notes.items() if "objective_trace" in note}:
        yield "convergence", titled(draw.convergence(descents))

    curves = {
        n: np.mean([results[r]["backoff_curve"] for r in s], axis=0) for n, s in compared.items()
    }
    scores = "backoff_accuracy", "backoff_specificity"
    points = {
        n: tuple(mean_score(results, s, score) for score in scores) for n, s in compared.items()
    }
    yield "backing-off", titled(draw.backing_off(curves, points, section["backoff"]))

    truth, own_seed = results[chosen]["truth"], job.for_seed(chosen.seed)
    if len(truth) >= 5:
        rows_shown = job.rng("points").permutation(len(truth))[:MOST_POINTS]
        test = np.flatnonzero(own_seed.read("split")["test"])[rows_shown]
        before = own_seed.read("features", "vectors", feature=chosen.feature)["vectors"][test]
        same = {name: getattr(chosen, name) for name in ("feature", "method", "measure")}
        after = own_seed.read("metric", "test", **same)["test"][rows_shown]
        views = {f"Before: {chosen.feature}": _flat(before), f"After: {chosen.name}": _flat(after)}
        yield "space", draw.spaces(views, truth[rows_shown], classes)


def _flat(vectors: np.ndarray) -> np.ndarray:
    tsne = TSNE(perplexity=min(30, len(vectors) / 4), max_iter=400, init="random", random_state=0)
    return (
        tsne.fit_transform(vectors)
        if np.ptp(vectors, axis=0).any()
        else np.zeros((len(vectors), 2))
    )
