"""What a person is given to review: images in groups, each with what the model says of it."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Choice:
    name: str
    probability: float | None = None


@dataclass(frozen=True)
class LookAlike:
    id: str
    path: str
    label: str


@dataclass(frozen=True)
class Case:
    id: str
    path: str  # of its picture
    key: str  # what `update` knows it by
    answer: Choice | None = None  # in an audit, the label that it has
    rivals: list[Choice] = field(default_factory=list)
    suggested: str = ""  # by the audit or by the batch's manifest, where that is not the answer
    keywords: list[str] = field(default_factory=list)
    keyword_choices: list[Choice] = field(default_factory=list)  # these, and the likeliest others
    suggested_keywords: list[str] | None = None
    reason: str = ""  # why it is flagged
    strangeness: float | None = None  # an answer's novelty, or a training image's suspicion
    group: str = ""  # from the batch's manifest
    look_alikes: list[LookAlike] = field(default_factory=list)


@dataclass(frozen=True)
class Review:
    is_audit: bool
    groups: list[list[Case]]  # of similar images, the most doubtful first
    left_out: int
    classes: list[str]  # none for a tagger alone
    keywords: list[str]  # none for a classifier alone
    concepts: list[str]  # every name in the user's own taxonomy
    notices: list[str]
    can_update: bool

    @property
    def cases(self) -> list[Case]:
        return [case for group in self.groups for case in group]
