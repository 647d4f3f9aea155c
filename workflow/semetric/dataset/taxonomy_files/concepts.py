"""The file that gives labels their WordNet concepts, and marks those that are guesses."""

from collections.abc import Iterable
from dataclasses import dataclass

from semetric.dataset.spreadsheets import read_sheet, same_text, to_csv
from semetric.errors import InputError

NO_CONCEPT = "(none)"


@dataclass(frozen=True)
class Choice:
    label: str
    concept: str  # "" for a label that goes under the root
    guessed: bool
    candidates: list[str]  # each as "name: gloss"


def read_concepts(path: str) -> tuple[dict[str, str], list[str]]:
    """Each label's concept, and the labels whose concept is still the guessed one."""
    sheet = read_sheet(path, lambda header: {"label", "concept"} <= {*header}, "label,concept")
    marks = sheet.column("guess") if "guess" in sheet.header else [""] * len(sheet.rows)
    labels = map(same_text, sheet.column("label"))
    given: dict[str, str] = {}
    guessed: dict[str, None] = {}
    rows = zip(sheet.lines, labels, sheet.column("concept"), marks, strict=True)
    for line, label, typed, mark in rows:
        if not typed:
            continue
        if not label:
            raise InputError(f"{path}, line {line}: no label for {typed!r}")
        concept = "" if typed.lower() == NO_CONCEPT else typed
        if given.setdefault(label, concept) != concept:
            raise InputError(f"{path}, line {line}: {label!r} already has another concept")
        if mark.lower().split() == _mark(typed).lower().split():
            guessed[label] = None
    return given, list(guessed)


def concepts_text(choices: Iterable[Choice]) -> str:
    """A concepts file with the unknown names first, and then the guesses."""
    rows = [["label", "concept", "guess", "candidates"]]
    for choice in sorted(choices, key=lambda c: (not c.guessed, c.guessed and bool(c.concept))):
        concept = choice.concept or ("" if choice.guessed else NO_CONCEPT)
        mark = _mark(concept) if choice.guessed else ""
        rows.append([choice.label, concept, mark, " | ".join(choice.candidates)])
    return to_csv(rows)


def _mark(concept: str) -> str:
    """It repeats the concept, so that it stops applying when the user writes another."""
    return f"guessed {concept}" if concept else "no sense found"
