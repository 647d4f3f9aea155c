"""What a model offers for an image: its likeliest values, each with training images as examples."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from semetric.dataset.taxonomy_files.source import other_concepts
from semetric.errors import named
from semetric.model.classifier import Classifier
from semetric.model.parts import Parts
from semetric.neighbours import nearest
from semetric.tasks.review.records import (
    LABEL,
    Answer,
    Case,
    Choice,
    Example,
    Group,
    Kind,
    Question,
    Review,
)

if TYPE_CHECKING:
    from semetric.model.tagger import Tagger

RIVALS, OTHER_KEYWORDS, EXAMPLES = 4, 5, 3
MOST_EXAMPLES = 3_000  # for one question, since each is a picture in the page
DIGITS = 3


def classifiers(model: Parts) -> dict[str, Classifier]:
    """Return them by the column that each answers."""
    return ({LABEL: model.classifier} if model.classifier else {}) | model.fields


def answer_of(value: str, suggested: str, labels: np.ndarray, shares: np.ndarray | None) -> Answer:
    """Offer the value, then the suggestion, then the likeliest of the other `labels`."""
    share_of = {} if shares is None else dict(zip(labels, shares.tolist(), strict=True))
    order = np.arange(0) if shares is None else np.argsort(-shares, kind="stable")
    likely = labels[order[: RIVALS + 1]]
    names = dict.fromkeys([value, suggested, *(name for name in likely if share_of[name] > 0)])
    choices = [_choice(name, share_of.get(name)) for name in names if name]
    return Answer(value, choices[: RIVALS + 1], "" if suggested == value else suggested)


def keyword_choices(keywords: list[str], tagger: "Tagger", shares: np.ndarray) -> list[Choice]:
    """Offer the image's own keywords, then the likeliest others."""
    words = tagger.problem.vocabulary
    order = np.argsort(-shares, kind="stable").tolist()
    own = [n for n in order if words[n] in keywords]
    others = [n for n in order[: len(own) + OTHER_KEYWORDS] if n not in own][:OTHER_KEYWORDS]
    return [_choice(words[n], float(shares[n])) for n in own + others]


def looks_of(part: "Classifier | Tagger", vectors: Sequence[np.ndarray]) -> tuple[np.ndarray, ...]:
    """Return the looks of these images and of the training images.

    A classifier that keeps no vectors gives their places in its learned space instead.
    """
    training = part.training
    if isinstance(part, Classifier) and not (training.complete and len(training)):
        return part.place(vectors), part.voter.reference
    return training.look(vectors), training.looks


def training_keys(part: "Classifier | Tagger") -> list[str]:
    items = part.training.items
    return [path or name for path, name in zip(items.paths, items.ids, strict=True)]


def words_of(joined: str) -> list[str]:
    return [word for word in joined.split("|") if word]


class Gallery:
    """The training images that a page shows, each once."""

    def __init__(self, model: Parts) -> None:
        self.model = model
        self.places: dict[tuple[str, str], int] = {}
        self.examples: list[Example] = []

    def place(self, part: "Classifier | Tagger", row: int) -> int:
        items = part.training.items
        name, path = items.ids[row], items.paths[row]
        if (name, path) not in self.places:
            self.places[name, path] = len(self.examples)
            is_classified = isinstance(part, Classifier)
            label = items.labels[row] if is_classified else ", ".join(words_of(items.tags[row]))
            self.examples.append(Example(name, path, label))
        return self.places[name, path]

    def illustrate(
        self, part: "Classifier | Tagger", vectors: Sequence[np.ndarray], cases: list[Case]
    ) -> None:
        """Give each of the part's choices the images of that name that look most like its case."""
        if not len(part.training):
            return
        asking = defaultdict(list)
        for number, case in enumerate(cases):
            for place, choice in enumerate(choices := self._choices(part, case)):
                asking[choice.name].append((number, choices, place))
        looks, known = looks_of(part, vectors)
        keys, members = training_keys(part), _members(part)
        is_many = EXAMPLES * sum(map(len, asking.values())) > MOST_EXAMPLES
        most = max(EXAMPLES + 1, MOST_EXAMPLES // len(part.labels)) if is_many else len(keys)
        for name in filter(members.__contains__, asking):
            pool = _spread(members[name], most)
            numbers = [number for number, _, _ in asking[name]]
            found = pool[nearest(looks[numbers], known[pool], EXAMPLES + 1)[0]]
            for (number, choices, place), rows in zip(asking[name], found, strict=True):
                others = [row for row in rows if keys[row] != cases[number].key][:EXAMPLES]
                examples = [self.place(part, row) for row in others]
                choices[place] = replace(choices[place], examples=examples)

    def review(self, kind: Kind, groups: list[Group], notices: list[str]) -> Review:
        """Return the groups with all that the model adds to them."""
        classifier, tagger = self.model.classifier, self.model.tagger
        source = classifier.classes.taxonomy_source if classifier else None
        source = source or (tagger.problem.tree.taxonomy_source if tagger else None)
        if not (can_update := self.model.parts[0].training.complete):
            notices = [
                *notices,
                "this model comes from format 1, so it flags no unknown images, and `semetric "
                "update` refuses it. Make it again with `semetric fit` or `semetric run`, and "
                "update that one",
            ]
        if classifier and (padded := [name for name in classifier.labels if name != name.strip()]):
            notices = [
                *notices,
                f"a CSV cannot keep the outer spaces of the classes {named(padded)}",
            ]
        return Review(
            kind,
            groups,
            [self._question(column, part) for column, part in classifiers(self.model).items()],
            notices,
            keywords=tagger.labels.tolist() if tagger else [],
            concepts=other_concepts(source) if source else [],
            examples=self.examples,
            can_update=can_update,
        )

    def _question(self, column: str, part: Classifier) -> Question:
        """A label that is typed has examples too, as many as the page has room for."""
        members, each = _members(part), min(EXAMPLES, MOST_EXAMPLES // len(part.labels))

        def examples(name: str) -> list[int]:
            return [self.place(part, row) for row in _spread(members.get(name, []), each)]

        return Question(column, [Choice(name, None, examples(name)) for name in part.labels])

    def _choices(self, part: "Classifier | Tagger", case: Case) -> list[Choice]:
        for other, answer in zip(classifiers(self.model).values(), case.answers, strict=True):
            if other is part:
                return answer.choices
        return case.keyword_choices


def _choice(name: str, share: float | None) -> Choice:
    return Choice(name, None if share is None else round(share, DIGITS))


def _members(part: "Classifier | Tagger") -> Mapping[str, list[int]]:
    """The training rows of each class or keyword."""
    items, members = part.training.items, defaultdict(list)
    is_classified = isinstance(part, Classifier)
    for row in range(len(items)):
        for name in [items.labels[row]] if is_classified else words_of(items.tags[row]):
            members[name].append(row)
    return dict(members)


def _spread(rows: list[int], most: int) -> np.ndarray:
    """Evenly, since rows that follow each other are often shots of one scene."""
    return np.array(rows, int)[np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(int)]
