"""The columns of a taxonomy file, and what their headings say of them."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from semetric.taxonomy.edges import Pair

# How R, pandas, databases and people write an empty cell.
EMPTY_MARKS = {"na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n", "-", "--", "–", "—", "?"}
ID_WORDS = {"id", "ids", "idx", "index", "no", "nr", "number", "code", "key", "wnid", "unnamed"}
NOTE_WORDS = {"note", "notes", "comment", "comments", "remark", "remarks", "description", "url"}
NOTE_WORDS |= {"definition", "gloss", "count", "images", "author", "authorship", "synonyms"}
NOTE_HEADINGS = {"rank", "level", "depth", "taxonrank", "taxon_rank", "n"}
NUMBER = re.compile(r"-?\d+(\.\d+)?")


@dataclass(frozen=True, eq=False)
class Column:
    heading: str  # lower case
    cells: tuple[str, ...]

    @property
    def words(self) -> list[str]:
        return re.findall(r"[^\W\d_]+", self.heading)

    @cached_property
    def names(self) -> set[str]:
        return {cell for cell in set(self.cells) if not is_empty(cell)}

    @property
    def is_id(self) -> bool:
        joined = re.fullmatch(r"(parent|child|node|class|label|tax|taxon|\w+usage)id", self.heading)
        return bool(joined) or not self.heading.strip("#") or bool(ID_WORDS & {*self.words})

    @property
    def is_note(self) -> bool:
        return self.heading in NOTE_HEADINGS or bool(NOTE_WORDS & {*self.words})

    @property
    def is_numeric(self) -> bool:
        return all(map(NUMBER.fullmatch, self.names))


@dataclass
class Reading:
    pairs: list[Pair]
    notices: list[str] = field(default_factory=list)  # what could have been read another way


def is_empty(cell: str) -> bool:
    return not cell or cell.lower() in EMPTY_MARKS
