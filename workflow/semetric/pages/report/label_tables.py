"""The stored model's scores by class or keyword. Their counts lead to the images."""

import numpy as np
import pandas as pd

from semetric.evaluation.annotation import Tagged
from semetric.evaluation.by_label import class_scores, keyword_scores
from semetric.evaluation.classification import Predictions
from semetric.evaluation.confusions import by_confidence
from semetric.model.classes import Classes
from semetric.model.classifier import Classifier
from semetric.pages.report.gallery import showing
from semetric.pages.report.tables import Table, fixed

MOST_PAIRS = 100
RATES = {"f1": "F1", "precision": "Precision", "recall": "Recall"}


def class_table(found: Predictions, classes: Classes, training_labels: np.ndarray) -> Table:
    header = ["Class", *RATES.values(), "True", "Predicted", "Training", "Most taken for"]
    table = Table("Scores of each class", header, [], "The weakest first.")
    scores = class_scores(found, classes.labels).sort_values("f1", kind="stable")
    trained = pd.Series(training_labels).value_counts()
    number = {label: own for own, label in enumerate(classes.labels)}
    for n, row in enumerate(scores.to_dict("records")):
        own, rates = number[row["label"]], (fixed(row[name]) for name in RATES)
        counts = row["images"], row["predicted"], trained.get(row["label"], 0)
        table.rows.append([row["label"], *rates, *map(str, counts), row["taken_for"]])
        _link_counts(table, {4: showing(truth=own), 5: showing(answer=own)})
        if row["taken_for"]:
            table.links[n, 7] = showing(truth=own, answer=number[row["taken_for"]])
    return table


def pair_table(pairs: pd.DataFrame, classes: Classes) -> Table:
    header = ["Class", "Taken for", "Both ways", "This way", "The other way", "% of the class"]
    note = f"The first {MOST_PAIRS} of {len(pairs)}." * (len(pairs) > MOST_PAIRS)
    table = Table("The pairs most confused", [*header, "lcs"], [], note)
    lcs = classes.taxonomy.similarity("lcs")
    for row in pairs[:MOST_PAIRS].to_dict("records"):
        truth, answer = row["truth"], row["answer"]
        counts = (str(row[name]) for name in ("both", "images", "back"))
        rates = fixed(row["share"]), fixed(lcs[truth, answer], 2)
        table.rows.append([*classes.labels[[truth, answer]], *counts, *rates])
        one, other = showing(truth=truth, answer=answer), showing(truth=answer, answer=truth)
        _link_counts(table, {3: one, 4: other})
    return table


def confidence_table(found: Predictions) -> Table:
    rows = [
        [
            f"{row['low']} to {row['high']}%",
            *(fixed(row[name]) for name in ("accuracy", "confidence")),
            *(str(row["images"]), fixed(row["share"])),
        ]
        for row in by_confidence(found).to_dict("records")
    ]
    header = ["Confidence", "Accuracy", "Mean confidence", "Images", "% of all"]
    return Table("How far a confidence can be trusted", header, rows)


def keyword_tables(found: Tagged) -> list[Table]:
    """Of the keywords that hold, and of the five tags: the gallery's first two runs."""
    scores, number = keyword_scores(found), {word: n for n, word in enumerate(found.labels)}
    header = ["Keyword", *RATES.values(), "AP", "True", "Predicted", "Training"]
    tables = []
    for run, (prefix, what) in enumerate([("keyword_", "where it holds"), ("", "among five tags")]):
        errors = (scores["images"] + scores[f"{prefix}predicted"]) * (100 - scores[f"{prefix}f1"])
        table = Table(f"Scores of each keyword, {what}", header, [], "The most mistakes first.")
        for row in scores.iloc[np.argsort(-errors, kind="stable")].to_dict("records"):
            own = number[row["label"]]
            counts = row["images"], row[f"{prefix}predicted"], found.frequencies[own]
            rates = [*(row[prefix + name] for name in RATES), row["average_precision"]]
            table.rows.append([row["label"], *map(fixed, rates), *map(str, counts)])
            _link_counts(table, {5: showing(run=run, truth=own), 6: showing(run=run, answer=own)})
        tables.append(table)
    return tables


def sense_table(classes: Classes) -> Table:
    taxonomy_source, labels = classes.taxonomy_source, classes.labels.tolist()
    rows = [
        [
            label,
            taxonomy_source.concepts.get(label) or "none",
            classes.taxonomy.lineage_text(own, labels),
        ]
        for own, label in enumerate(labels)
        if taxonomy_source and label in taxonomy_source.guessed
    ]
    note = "A wrong sense spoils every cost. A concepts file settles them."
    return Table("Guessed senses", ["Class", "Sense", "Lineage"], rows, note)


def prompt_table(model: Classifier) -> Table:
    pairs = zip(model.classes.labels, model.text.prompts, strict=True) if model.text else []
    rows = [list(pair) for pair in pairs]
    return Table("The text of each class", ["Class", "Text"], rows)


def settings_table(model: Classifier) -> Table:
    rows = [[name, str(value)] for name, value in model.notes.settings.items()]
    return Table("What the stored model chose", ["Setting", "Value"], rows)


def _link_counts(table: Table, links: dict[int, str]) -> None:
    """By column, in the newest row."""
    last = len(table.rows) - 1
    table.links |= {(last, n): link for n, link in links.items() if table.rows[last][n] != "0"}
