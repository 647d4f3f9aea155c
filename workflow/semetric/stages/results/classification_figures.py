"""Draw a dataset's classification figures."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from sklearn.manifold import TSNE

from semetric.dataset.splitting import Split
from semetric.evaluation.comparisons import (
    Results,
    compared_on_concepts,
    focus_classes,
    mean_score,
    taken_for,
)
from semetric.evaluation.confusions import most_confused_classes
from semetric.grid import Grid, Run
from semetric.model.formats.file import read_model
from semetric.pages.report import classification_figures as draw
from semetric.pages.report.charts import Line
from semetric.pages.report.classification_tables import shared_setting
from semetric.pages.report.colours import Families, Key, method_keys
from semetric.pages.report.svg import Figure, figure_files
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
    classifier = read_model(str(model)).classifier
    assert classifier
    chosen = classifier.recipe.run(dataset, classifier.training.feature)
    labels, found = classifier.classes.labels.tolist(), predictions[chosen]
    families, lcs = Families(labels, classifier.taxonomy), classifier.taxonomy.similarity("lcs")
    confusion = taken_for(predictions, [chosen], len(labels))
    worst, stored = most_confused_classes(found, len(labels)), f"{chosen.name} on {chosen.setting}"
    figures = {"confusion": draw.confusion(confusion, families, stored, worst)}

    compared = compared_on_concepts(predictions, grid, dataset)
    setting = shared_setting(compared)
    if len(grid.seeds) > 1:
        setting += f", as means over {len(grid.seeds)} seeds"
    shares = {seeds[0].name: taken_for(predictions, seeds, len(labels)) for seeds in compared}
    for number, own in enumerate(focus_classes(found, labels, focus), 1):
        rows = {name: share[own] for name, share in shares.items()}
        figures[f"concept-{number}"] = draw.concept(own, rows, lcs, families, setting)
    keys = method_keys(run.name for run in grid.runs())
    figures |= _learning(predictions, {keys[s[0].name]: s for s in compared}, grid.backoff, setting)
    for (measure,), similarity in similarities.items():
        figures[f"similarity-{measure}"] = draw.similarity(measure, similarity.matrix, families)
    if len(found.truth) >= 5:
        shown = rng_for(0, "points").permutation(len(found.truth))[:MOST_POINTS]
        before = features[OfFeature(dataset, chosen.feature)].vectors[split.scored][shown]
        after = metrics[OfSpace(chosen.feature, chosen.method, chosen.measure)].test[shown]
        views = {f"Before: {chosen.feature}": _flat(before), f"After: {chosen.name}": _flat(after)}
        figures["space"] = draw.spaces(views, found.truth[shown], families)
    return Folder(figure_files(figures))


def _learning(
    results: Results, compared: Mapping[Key, list[Run]], target: float, setting: str
) -> Iterator[tuple[str, Figure]]:
    notes = {key: results[seeds[0]].notes for key, seeds in compared.items()}
    if descents := {key: note for key, note in notes.items() if note.objective_trace}:
        yield "convergence", draw.convergence(descents, next(iter(compared.values()))[0].feature)
    curves = []
    for key, seeds in compared.items():
        accuracy, specificity = np.mean([results[run].backoff_curve for run in seeds], axis=0).T
        dot = [mean_score(results, seeds, f"backoff_{s}") for s in ("accuracy", "specificity")]
        curves.append(Line(key, 100 * accuracy, specificity, [dot]))
    yield "backing-off", draw.backing_off(curves, target, setting)


def _flat(vectors: np.ndarray) -> np.ndarray:
    if not np.ptp(vectors, axis=0).any():
        return np.zeros((len(vectors), 2))
    tsne = TSNE(perplexity=min(30, len(vectors) / 4), max_iter=400, init="random", random_state=0)
    return tsne.fit_transform(vectors)
