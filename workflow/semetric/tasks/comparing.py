"""Whether one model is better than another, on the same labelled images."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from semetric.dataset.data import Data, Given, GivenVectors
from semetric.dataset.table import field_column
from semetric.errors import InputError, named
from semetric.evaluation import differences
from semetric.evaluation.annotation import Tagged
from semetric.evaluation.differences import Difference
from semetric.model.parts import Parts
from semetric.tasks import evaluating
from semetric.tasks.evaluating import LABEL, Answered, Assessment
from semetric.tasks.model_data import data_for

Renaming = Callable[[str], str]


def compare(
    this: Parts,
    other: Parts,
    given: Given,
    embeddings: GivenVectors | None,
    by: str | None,
    skip: bool,
    columns: Mapping[str, str] | Iterable[str] | None = None,
) -> pd.DataFrame:
    evaluating.require_by(by)
    # The model that has seen more renames knows today's name for the other's answers.
    newer = max(this, other, key=lambda model: sum(map(len, model.history.renames.values())))
    data = data_for(newer, given, embeddings, columns)
    if unused := data.embeddings.keys() - {d.name for d in this.descriptors + other.descriptors}:
        raise InputError(f"neither model has a feature {named(sorted(unused))}")
    ours, theirs = _assessed(this, other, data, skip)

    scores, tables = dict[str, Difference](), {}
    for name in (name for name in ours.answered if name in theirs.answered):
        column = "label" if name == LABEL else field_column(name)
        today = _renaming(newer, column, (newer.fields.get(name) or newer.parts[0]).labels)
        own, table = _of_classes(ours.answered[name], theirs.answered[name], today)
        if name != LABEL:  # a field has no taxonomy
            del own["hierarchical_cost"]
        scores |= {evaluating.prefix(name) + score: own[score] for score in own}
        tables["class" if name == LABEL else name] = table
    if ours.tagged and theirs.tagged:
        today = _renaming(newer, "tags", newer.parts[-1].labels)
        pair = _with_shared_keywords(ours.tagged, theirs.tagged, today)
        scores |= differences.f1_differences(*pair)
        tables["keyword"] = differences.keyword_differences(*pair)
    if not scores:
        raise InputError("the two models answer different things: one classes, the other keywords")

    labels = evaluating.of_kinds(tables).sort_values("difference", ascending=False, kind="stable")
    table = labels if by else pd.DataFrame(scores.values(), pd.Index(list(scores), name="score"))
    table.attrs = {
        "images": len(ours.table),
        "gained": labels.index[labels["low"] > 0].tolist(),
        "lost": labels.index[labels["high"] < 0].tolist()[::-1],
    }
    return table


def summary(table: pd.DataFrame) -> str:
    """What a comparison shows, in sentences."""
    lines = []
    for score in (name for name in ("accuracy", "micro_f1") if table.index.name == "score"):
        if score in table.index:
            lead, low, high = table.loc[score, ["difference", "low", "high"]]
            verdict = "better" if low > 0 else "worse" if high < 0 else "not clearly different"
            lines.append(
                f"By {score} on {table.attrs['images']} images, this model is {verdict}: "
                f"{lead:+.1f} points (95% interval {low:+.1f} to {high:+.1f})."
            )
    changes = (change for change in ("gained", "lost") if table.attrs[change])
    labels = [f"Clearly {change}: {named(table.attrs[change])}." for change in changes]
    return "\n".join(lines + (labels or ["No single label clearly gained or lost."]))


def _assessed(this: Parts, other: Parts, data: Data, skip: bool) -> tuple[Assessment, Assessment]:
    """Both on the images that both can read."""

    def assessed(model: Parts, table: pd.DataFrame, who: str) -> Assessment:
        features = {descriptor.name for descriptor in model.descriptors}
        own = {name: found for name, found in data.embeddings.items() if name in features}
        return evaluating.assess(model, replace(data, embeddings=own), table, skip, who)

    ours = assessed(this, evaluating.rows_to_score(data), "this model")
    theirs = assessed(other, ours.table, "the other model")
    if len(theirs.table) < len(ours.table):
        ours = assessed(this, theirs.table, "this model")
    return ours, theirs


def _renaming(newer: Parts, column: str, in_use: np.ndarray) -> Renaming:
    current = set(in_use)
    return lambda name: name if name in current else newer.history.current(name, column)


def _of_classes(
    this: Answered, other: Answered, today: Renaming
) -> tuple[dict[str, Difference], pd.DataFrame]:
    """Both models' mistakes are priced by this one's taxonomy."""
    truth, groups = this.truth, this.found.groups
    answers = [np.array(list(map(today, own.answers)), object) for own in (this, other)]
    right = [own == truth for own in answers]
    classes = this.classifier.classes.with_labels(np.concatenate(answers))
    lcs = classes.taxonomy.similarity("lcs")
    costs = [1 - lcs[classes.numbers(truth), classes.numbers(own)] for own in answers]
    percent = [100.0 * own for own in right]
    scores = {
        "accuracy": differences.mean_difference(groups, *percent),
        "macro_accuracy": differences.class_mean_difference(groups, truth, *percent),
        "hierarchical_cost": differences.mean_difference(groups, *costs),
    }
    return scores, differences.recall_differences(groups, truth, *right)


def _with_shared_keywords(this: Tagged, other: Tagged, today: Renaming) -> list[Tagged]:
    """Both over one list of keywords, with this one's truth."""
    words = sorted(set(map(today, [*this.labels, *other.labels])))
    place = {word: number for number, word in enumerate(words)}

    def moved(tagged: Tagged) -> Tagged:
        places = np.array([place[today(word)] for word in tagged.labels])
        truth, keywords = np.zeros((2, len(tagged.ids), len(words)), bool)
        for new, old in ((truth, tagged.truth), (keywords, tagged.keywords)):
            rows, columns = old.nonzero()
            new[rows, places[columns]] = True
        tags = {protocol: places[own] for protocol, own in tagged.tags.items()}
        labels = np.array(words, object)
        return replace(tagged, labels=labels, truth=truth, tags=tags, keywords=keywords)

    ours = moved(this)
    return [ours, replace(moved(other), truth=ours.truth)]
