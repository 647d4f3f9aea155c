"""How a model came to be, and what it must remember to read its user's data again."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from semetric.errors import counted

CONCEPTS = "concepts"  # stands for the taxonomy's inner nodes, among the columns of `renames`


@dataclass(frozen=True)
class History:
    """It is empty for a model from before format 4."""

    events: list[tuple[str, str]] = field(default_factory=list)  # (date, change), the oldest first
    renames: dict[str, dict[str, str]] = field(default_factory=dict)  # old → new, by table column
    columns: dict[str, str] = field(default_factory=dict)  # as `--column` gave them
    ranks: list[str] = field(default_factory=list)
    # By table column: images corrected, replaced or removed since the settings were chosen.
    changed: dict[str, int] = field(default_factory=dict)

    @classmethod
    def fitted(
        cls, images: int, columns: Mapping[str, str] | None = None, ranks: Sequence[str] = ()
    ) -> "History":
        """The history of a model that was fitted today."""
        start = cls(columns=dict(columns or {}), ranks=list(ranks))
        return start.after([f"fitted on {counted(images, 'image')}"])

    def after(self, changes: Iterable[str]) -> "History":
        """With these changes, made today."""
        today = date.today().isoformat()
        return replace(self, events=[*self.events, *((today, change) for change in changes)])

    def current(self, name: str, column: str = "label") -> str:
        """What a name in this column of the table is called today."""
        return self.renames.get(column, {}).get(name, name)

    @property
    def date(self) -> str:
        """The day of the last change, as in 2026-03-01. It is empty where that is not known."""
        return self.events[-1][0] if self.events else ""

    @property
    def lines(self) -> list[str]:
        return [f"{day}: {change}" for day, change in self.events]
