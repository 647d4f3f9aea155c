"""What the report says about one classification dataset."""

from typing import Any

import numpy as np

from semetric.classification.voting import Voter
from semetric.grid import Run, runs
from semetric.pages import classification_tables as tables
from semetric.pages.outline import outline
from semetric.taxonomy.graph import Taxonomy

CARDS = 8
MOST_EXAMINED = 20_000


def classification_page(
    results: tables.Results,
    section: dict[str, Any],
    remarks: dict[str, str],
    classifier: dict[str, Any],
    manifest: dict[str, Any],
) -> dict[str, Any]:
    chosen, labels = Run(*classifier["run"]), classifier["labels"]
    taxonomy, stored = Taxonomy(**classifier["taxonomy"]), results[chosen]
    row_of = {name: row for row, name in enumerate(manifest["ids"])}

    def picture(row: int) -> dict[str, str]:
        return {key: manifest[f"{key}s"][row] for key in ("id", "path", "label")}

    def card(row: int) -> dict[str, Any]:
        return picture(row_of[stored["ids"][row]]) | {
            "answer": labels[stored["ranking"][row, 0]],
            "confidence": stored["confidence"][row],
            "neighbours": list(map(picture, stored["neighbours"][row, :3])),
        }

    wrong = np.flatnonzero(stored["ranking"][:, 0] != stored["truth"])
    worst = wrong[np.argsort(-(stored["costs"] * stored["confidence"])[wrong], kind="stable")]
    training = np.array([row_of[name] for name in classifier["ids"]])
    suspects = [
        picture(training[row]) | found | {"neighbours": list(map(picture, training[near]))}
        for row, near, found in _suspects(classifier, taxonomy, manifest["links"][training])
    ]
    scores = "accuracy", "hierarchical_cost"
    return {
        "answer": _answer(results, section, chosen.dataset),
        "chosen": chosen,
        "chosen_scores": stored["scores"],
        "tables": [
            tables.score_table(results, section, chosen.dataset, remarks, s) for s in scores
        ],
        "details": tables.detail_table(results, section, chosen.dataset),
        "semantics": tables.semantics_table(results, section, chosen.dataset),
        "taxonomy": outline(taxonomy, labels),
        "examples": list(
            map(card, np.random.default_rng(0).permutation(len(stored["ids"]))[:CARDS])
        ),
        "mistakes": list(map(card, worst[:CARDS])),
        "suspects": suspects,
    }


def _answer(results: tables.Results, section: dict[str, Any], dataset: str) -> dict[str, Any]:
    """The most accurate setting, against the best of any other method."""
    ranked = sorted(
        tables.over_seeds(runs(section), dataset),
        key=lambda seeds: -tables.mean_score(results, seeds, "accuracy"),
    )
    best = ranked[0]
    answer = {
        "winner": f"{best[0].name} on {best[0].setting}",
        "score": f"{tables.mean_score(results, best, 'accuracy'):.1f}% accuracy",
    }
    if rival := next((seeds for seeds in ranked if seeds[0].method != best[0].method), None):
        gap = tables.difference(results, best, rival)
        interval = [gap[f"accuracy_{part}"] for part in ("difference", "low", "high")]
        return answer | {"rival": f"{rival[0].name} on {rival[0].setting}", "gap": interval}
    return answer


def _suspects(
    classifier: dict[str, Any], taxonomy: Taxonomy, groups: np.ndarray
) -> list[tuple[int, np.ndarray, dict[str, Any]]]:
    """Training images that the others would label differently, by confidence × cost."""
    voter, trained = Voter(**classifier["voter"]), classifier["trained"]
    rows = np.sort(np.random.default_rng(0).permutation(len(groups))[:MOST_EXAMINED])
    votes = voter(voter.reference[rows], (groups[rows], groups))
    cost = 1 - taxonomy.similarity("lcs")[np.ix_(trained, trained)]
    likeliest = votes.probabilities.argmax(axis=1)
    confidence = votes.probabilities.max(axis=1)
    severity = confidence * cost[voter.y[rows], likeliest]
    return [
        (
            rows[n],
            votes.neighbours[n, :3],
            {"answer": classifier["labels"][trained[likeliest[n]]], "confidence": confidence[n]},
        )
        for n in np.argsort(-severity, kind="stable")[:CARDS]
        if severity[n] > 0
    ]
