"""Draw a dataset's classification figures."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from sklearn.manifold import TSNE

from semetric.dataset.splitting import Split
from semetric.evaluation.comparisons import Results, compared_on_concepts, mean_score, taken_for
from semetric.grid import Grid, Run
from semetric.model.formats import read_model
from semetric.pages import classification_figures as draw
from semetric.pages.canvas import as_svg
from semetric.splits import rng_for
from semetric.stages.classification.artifacts import Metric, Similarity
from semetric.stages.descriptors.artifacts import Features
from semetric.stages.job import Folder, OfFeature, OfMeasure, OfSpace

MOST_POINTS = 600


def run(
    model: Path,
    split: Split,
    features: Mapping[OfFeature, Features],
    metrics: Mapping[OfSpace, Metric],
    predictions: Results,
    similarities: Mapping[OfMeasure, Similarity],
    *,
    dataset: str,
    grid: Grid,
    focus: list[str],
) -> Folder:
    classifier = read_model(str(model))[0]
    assert classifier
    chosen = classifier.recipe.run(dataset, classifier.training.feature)
    classes = draw.Families(classifier.classes.labels.tolist(), classifier.taxonomy)
    figures = dict(_comparisons(predictions, grid, chosen, classes, focus))
    for (measure,), similarity in similarities.items():
        figures[f"similarity-{measure}"] = draw.matrix(similarity.matrix, classes, measure)
    if len(truth := predictions[chosen].truth) >= 5:
        shown = rng_for(0, "points").permutation(len(truth))[:MOST_POINTS]
        before = features[OfFeature(dataset, chosen.feature)].vectors[split.scored][shown]
        after = metrics[OfSpace(chosen.feature, chosen.method, chosen.measure)].test[shown]
        views = {f"Before: {chosen.feature}": _flat(before), f"After: {chosen.name}": _flat(after)}
        figures["space"] = draw.spaces(views, truth[shown], classes)
    return Folder({f"{name}.svg": as_svg(figure) for name, figure in figures.items()})


def _comparisons(
    results: Results, grid: Grid, chosen: Run, classes: draw.Families, focus: list[str]
) -> Iterator[tuple[str, Figure]]:
    labels, seeds = classes.labels, [chosen._replace(seed=str(seed)) for seed in grid.seeds]
    confusion = taken_for(results, seeds, len(labels))
    title = f"{chosen.name} on {chosen.setting}, % of each class"
    yield "confusion", draw.matrix(confusion, classes, title, ("true class", "predicted class"))

    compared = {s[0].name: s for s in compared_on_concepts(results, grid, chosen.dataset)}
    setting = next(iter(compared.values()))[0].setting

    def titled(figure: Figure) -> Figure:
        figure.suptitle(f"{figure.get_suptitle()}\nOn {setting}".strip())
        return figure

    shares = {name: taken_for(results, s, len(labels)) for name, s in compared.items()}
    hardest = int(np.argmin(np.where(confusion.any(axis=1), confusion.diagonal(), np.inf)))
    charted = [labels.index(label) for label in focus if label in labels] or [hardest]
    for number, own in enumerate(charted, 1):
        rows = {name: share[own] for name, share in shares.items()}
        yield f"concept-{number}", titled(draw.concept_chart(own, rows, classes.lcs, classes))

    notes = {name: results[s[0]].notes for name, s in compared.items()}
    if descents := {name: note for name, note in notes.items() if note.objective_trace}:
        yield "convergence", titled(draw.convergence(descents))

    curves = {
        n: np.mean([results[r].backoff_curve for r in s], axis=0) for n, s in compared.items()
    }
    scores = "backoff_accuracy", "backoff_specificity"
    points = {
        n: tuple(mean_score(results, s, score) for score in scores) for n, s in compared.items()
    }
    yield "backing-off", titled(draw.backing_off(curves, points, grid.backoff))


def _flat(vectors: np.ndarray) -> np.ndarray:
    if not np.ptp(vectors, axis=0).any():
        return np.zeros((len(vectors), 2))
    tsne = TSNE(perplexity=min(30, len(vectors) / 4), max_iter=400, init="random", random_state=0)
    return tsne.fit_transform(vectors)
