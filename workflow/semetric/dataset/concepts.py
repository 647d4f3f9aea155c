"""From labels to WordNet concepts, with no silent guess, and the file that settles them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path
from typing import Any

from semetric.dataset.spreadsheets import read_sheet, same_text, to_csv
from semetric.errors import InputError, listed
from semetric.storage.whole import write_text
from semetric.taxonomy import wordnet

GLOSS_LETTERS = 60
MOST_LINES = 40


@dataclass
class Resolution:
    concepts: dict[str, str] = field(default_factory=dict)  # "" where the label is still open
    choices: dict[str, list[str]] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)

    def message(self, advice: str) -> str:
        """Every open label. Glosses are left to the file when they would overflow the screen."""
        roomy = sum(1 + len(choices) for choices in self.choices.values()) <= MOST_LINES
        lines = []
        for label, problem in self.problems.items():
            choices = self.choices[label]
            names = ", ".join(choice.partition(": ")[0] for choice in choices)
            lines.append(f"{label!r} {problem}{': ' + names if choices and not roomy else ''}")
            lines += [f"    {choice}" for choice in choices if roomy]
        return (
            listed("these labels need a WordNet concept:", lines, MOST_LINES)
            + f"\n{advice}"
            + "\n`within: animal.n.01` narrows the senses; `taxonomy: flat` does without WordNet."
        )

    def draft(self) -> str:
        """A concepts file with the open labels first."""
        labels = sorted(self.concepts, key=lambda label: bool(self.concepts[label]))
        rows = [
            [name, self.concepts[name], " | ".join(self.choices.get(name, []))] for name in labels
        ]
        return to_csv([["label", "concept", "candidates"], *rows])


def concepts_or_draft(labels: Sequence[str], dataset: dict[str, Any], draft: str) -> list[str]:
    """Each label's concept. If some are open, a file to edit is written and the error names it."""
    resolution = resolve(labels, dataset)
    if not resolution.problems:
        return [resolution.concepts[label] for label in labels]
    text, first = resolution.draft(), Path(draft)
    # An earlier draft may have been edited since, and is never overwritten.
    numbered = (first.with_stem(f"{first.stem}-{number}") for number in count(2))
    path = next(
        p for p in chain([first], numbered) if not p.exists() or p.read_bytes() == text.encode()
    )
    write_text(path, text)
    advice = f"Fill in the concept column of {path}, and name that file under `concepts:`."
    if "concepts" in dataset:
        advice = f"Give each a concept in {dataset['concepts']}. All glosses are in {path}."
    raise InputError(resolution.message(advice))


def resolve(labels: Sequence[str], dataset: dict[str, Any]) -> Resolution:
    given = _read_concepts(dataset["concepts"]) if "concepts" in dataset else {}
    try:
        within = wordnet.synset(dataset["within"]) if "within" in dataset else None
    except InputError as error:
        raise InputError(f"within: {error}") from None
    resolution = Resolution()
    for label in labels:
        typed = given.get(same_text(label), label)
        try:
            senses = wordnet.candidates(typed, within)
            place = f"under {dataset['within']}" if within else "in WordNet"
            problem = "has several senses" if senses else f"has no sense {place}"
        except InputError as error:
            senses, problem = [], f"is wrong: {error}"
        resolution.concepts[label] = senses[0].name() if len(senses) == 1 else ""
        if len(senses) != 1:
            resolution.problems[label] = problem
            resolution.choices[label] = [
                f"{sense.name()}: {sense.definition()[:GLOSS_LETTERS].strip()}"
                for sense in senses or _suggestions(label, within)
            ]
    return resolution


def _suggestions(label: str, within: Any) -> list[Any]:
    """Senses of the label's single words: cougar, for cougar_body."""
    words = [] if wordnet.is_concept(label) else re.findall(r"[a-z]{3,}", label.lower())
    return [sense for word in words for sense in wordnet.candidates(word, within)][:5]


def _read_concepts(path: str) -> dict[str, str]:
    sheet = read_sheet(path, lambda header: {"label", "concept"} <= {*header}, "label,concept")
    given: dict[str, str] = {}
    columns = sheet.lines, sheet.column("label"), sheet.column("concept")
    for line, label, concept in zip(*columns, strict=True):
        if concept and not label:
            raise InputError(f"{path}, line {line}: no label for {concept!r}")
        if concept and given.setdefault(same_text(label), concept) != concept:
            raise InputError(f"{path}, line {line}: {label!r} already has another concept")
    return given
