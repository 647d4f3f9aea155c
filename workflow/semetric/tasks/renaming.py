"""New names for a model's classes, keywords, concepts and the values of its fields."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches

import pandas as pd

from semetric.dataset.data import Data
from semetric.dataset.spreadsheets import same_text
from semetric.dataset.table import field_column
from semetric.dataset.taxonomy_files.editing import concepts_of
from semetric.dataset.taxonomy_files.keyword_taxonomy import words_in
from semetric.errors import InputError, named, warn
from semetric.model.history import CONCEPTS, History
from semetric.model.parts import Parts

KINDS = {"label": "class", "tags": "keyword", CONCEPTS: "concept"}


@dataclass(frozen=True)
class Renaming:
    """All names change at once, so two can be swapped."""

    names: dict[str, set[str]]  # the model's, by table column
    steps: dict[str, dict[str, str]]  # old → new, likewise

    @classmethod
    def of(cls, model: Parts, data: Data, wanted: Mapping[str, str]) -> "Renaming":
        """A name is changed wherever it occurs, unless it is written as in `colour:Blue`."""
        if not isinstance(wanted, Mapping):
            raise InputError(f"rename takes new names by old ones, as a dict, and not {wanted!r}")
        names = names_in(model) if wanted else {}
        steps: dict[str, dict[str, str]] = {column: {} for column in names}
        for typed, value in wanted.items():
            if pd.isna(value) or not (new := same_text(str(value).strip())):
                raise InputError(f"give {typed!r} a new name, as in --rename OLD=NEW")
            for column, old in _meant(same_text(str(typed).strip()), new, names, model, data):
                if column == "tags" and "|" in new:
                    raise InputError(f"a keyword cannot be called {new!r}, since | parts keywords")
                spellings = {same_text(name): name for name in names[column]}
                steps[column][old] = spellings.get(new, new)
        return cls(names, {column: step for column, step in steps.items() if step})

    def of_column(self, column: str) -> dict[str, str]:
        return {old: new for old, new in self.steps.get(column, {}).items() if old != new}

    def after(self, names: Iterable[str], column: str) -> set[str]:
        step = self.steps.get(column, {})
        return {step.get(name, name) for name in names}

    def applied(self, table: pd.DataFrame) -> pd.DataFrame:
        def renamed(cell: str, column: str) -> str:
            words = cell.split("|") if column == "tags" else [cell]
            return "|".join(sorted({self.steps[column].get(word, word) for word in words}))

        columns = self.steps.keys() - {CONCEPTS}
        return table.assign(
            **{c: table[c].map(lambda v, c=c: renamed(v, c), na_action="ignore") for c in columns}
        ).astype(object)

    def remembered(self, history: History) -> History:
        """An old name is mapped from now on, unless it is in use again."""
        renames = dict(history.renames)
        for column, step in self.steps.items():
            earlier = renames.get(column, {})
            every = {old: step.get(new, new) for old, new in earlier.items()} | step
            in_use = self.after(self.names[column], column)
            if reused := sorted(old for old in in_use if every.get(old, old) != old):
                warn(
                    f"{named(reused)} is a name again, so older tables that have it will be misread"
                )
            renames[column] = {o: n for o, n in every.items() if o != n and o not in in_use}
        return replace(history, renames={column: own for column, own in renames.items() if own})

    def sentences(self) -> list[str]:
        found = []
        for column, step in self.steps.items():
            after = [step.get(name, name) for name in self.names[column]]
            for old, new in step.items():
                what = f"the {kind_of(column)} {old!r}"
                if old == new:
                    found.append(f"{what} stands for itself")
                elif after.count(new) > 1:
                    found.append(f"merged {what} into {new!r}")
                else:
                    found.append(f"renamed {what} to {new!r}")
        return found


def kind_of(column: str) -> str:
    """What one value of a column is called: class, keyword, concept, or a field's name."""
    return KINDS.get(column, column.removeprefix(field_column("")))


def names_in(model: Parts) -> dict[str, set[str]]:
    """Everything that can be renamed, by table column."""
    names = {field_column(name): {*own.classes.labels} for name, own in model.fields.items()}
    if classifier := model.classifier:
        names["label"], source = {*classifier.classes.labels}, classifier.classes.taxonomy_source
        names[CONCEPTS] = concepts_of(source, names["label"]) if source else set()
    if tagger := model.tagger:
        names["tags"] = {*tagger.labels, *(n for pair in tagger.problem.tree.parents for n in pair)}
    return names


def _meant(
    typed: str, new: str, names: dict[str, set[str]], model: Parts, data: Data
) -> list[tuple[str, str]]:
    """The columns in which a typed name occurs, each with its own spelling of it."""
    prefix, _, rest = typed.partition(":")
    chosen = [c for c in names if prefix in (kind_of(c), "labels" if c == "tags" else c)]
    readings = [(typed, [*names]), (rest.strip(), chosen)]
    for name, columns in readings:
        found = {c: own for c in columns for own in names[c] if same_text(own) == name}
        if "label" in found and CONCEPTS in found and not _has_classes_below(model, found["label"]):
            del found[CONCEPTS]  # a family that merely shares the name
        if found:
            return [*found.items()]
    for name, columns in readings:
        if now := {c: own[name] for c in columns if name in (own := _former(model, c))}:
            if new not in (name, *now.values()):
                raise InputError(f"{name!r} is now called {named([*now.values()])}: rename that")
            return [(column, name) for column in now if new == name]
        if coming := [column for column in columns if name in _names_of(data, column)]:
            return [(column, name) for column in coming]
    close = get_close_matches(typed, sorted(set().union(*names.values())))
    hint = f". It has {named(close)}" if close else ""
    if model.classifier and model.classifier.taxonomy.is_wordnet:
        hint += ". WordNet's own concepts cannot be renamed"
    raise InputError(f"the model has no class, keyword or concept {typed!r} to rename{hint}")


def _former(model: Parts, column: str) -> dict[str, str]:
    return model.history.renames.get(column, {})


def _has_classes_below(model: Parts, label: str) -> bool:
    assert model.classifier
    classes = model.classifier.classes
    node = classes.taxonomy.classes[classes.numbers([label])[0]]
    return bool(classes.taxonomy.heights[node])


def _names_of(data: Data, column: str) -> set[str]:
    cells = data.table.get(column, [])
    return set(map(same_text, words_in(cells) if column == "tags" else set(cells))) - {""}
