"""What a person is given to review: images in groups, each with what the model says of it."""

from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["answers", "sample", "audit", "unlabelled"]
LABEL = "label"  # the column of the first question. The others are the model's fields


@dataclass(frozen=True)
class Example:
    """A training image."""

    id: str
    path: str
    label: str


@dataclass(frozen=True)
class Choice:
    name: str
    probability: float | None = None
    examples: list[int] = field(default_factory=list)  # places in `Review.examples`


@dataclass(frozen=True)
class Question:
    """A column with one value for each image: the label, or a field."""

    column: str
    choices: list[Choice] = field(default_factory=list)  # every value that the model knows


@dataclass(frozen=True)
class Answer:
    value: str = ""  # in an audit, the one that the image has
    choices: list[Choice] = field(default_factory=list)  # the value, and then its rivals
    suggested: str = ""  # by the audit or by the batch's manifest, where that is not the value
    unsure: bool = False  # it falls short of the precision that was asked for


@dataclass
class Case:
    id: str
    path: str  # of its picture
    key: str  # what `update` knows it by
    group: str = ""  # from the batch's manifest
    answers: list[Answer] = field(default_factory=list)  # one for each question
    keywords: list[str] = field(default_factory=list)
    keyword_choices: list[Choice] = field(default_factory=list)  # these, and the likeliest others
    suggested_keywords: list[str] | None = None
    reasons: list[str] = field(default_factory=list)  # why it is flagged
    strangeness: float | None = None  # an answer's novelty, or a training image's suspicion
    look_alikes: list[int] = field(default_factory=list)  # places in `Review.examples`


@dataclass(frozen=True)
class Group:
    cases: list[Case]
    are_copies: bool = False  # of one picture. Otherwise they only look alike


@dataclass(frozen=True)
class Review:
    kind: Kind
    groups: list[Group]
    questions: list[Question]  # none for a tagger alone
    notices: list[str]
    keywords: list[str] = field(default_factory=list)  # none for a classifier alone
    concepts: list[str] = field(default_factory=list)  # every name in the user's own taxonomy
    examples: list[Example] = field(default_factory=list)
    left_out: int = 0  # by the limit, or by the draw of a sample
    accepted: int = 0  # left out as well, since their answers can be filed unseen
    can_update: bool = True

    @property
    def cases(self) -> list[Case]:
        return [case for group in self.groups for case in group.cases]
