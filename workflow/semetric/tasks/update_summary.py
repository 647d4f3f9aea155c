"""What an update says of its changes to the images and the labels."""

from collections.abc import Collection
from dataclasses import dataclass

from semetric.dataset.merging import Merged
from semetric.errors import counted, named
from semetric.tasks.renaming import kind_of

MOST_NAMED, MOST_LABELS_NAMED = 3, 30
MOST_LOSSES_NAMED = 100


@dataclass(frozen=True)
class Change:
    brief: str  # for the model's history, which names no image. Empty for what changes nothing
    text: str

    @classmethod
    def of(cls, text: str) -> "Change":
        return cls(text, text)

    @classmethod
    def remark(cls, text: str) -> "Change":
        return cls("", text)


def image_changes(merged: Merged) -> list[Change]:
    def counting(what: str, names: list[str], most: int = MOST_NAMED) -> list[Change]:
        brief = f"{what} {counted(len(names), 'image')}"
        return [Change(brief, f"{brief}: {named(names, most)}")] if names else []

    changes = counting("added", merged.added)
    if others := merged.displacing:
        changes.append(
            Change.remark(
                f"of those, {len(others)} took the path of another picture, which stays in the "
                f"model (--replace would replace it): {named(others, MOST_NAMED)}"
            )
        )
    for column, rows in merged.corrected.items():
        what = {"label": "label", "tags": "keywords"}.get(column, kind_of(column))
        moves = [f"{name}: {was or '(none)'} → {now or '(none)'}" for name, was, now in rows.values]
        changes += counting(f"corrected the {what} of", moves)
    changes += counting("changed the group of", merged.regrouped)
    changes += counting("replaced", merged.replaced, MOST_LOSSES_NAMED)
    changes += counting("removed", merged.removed, MOST_LOSSES_NAMED)
    if merged.unchanged:
        changes.append(Change.remark(f"already knew {counted(merged.unchanged, 'image')}"))
    return changes


def label_changes(before: Collection[str], after: Collection[str], column: str) -> list[Change]:
    what = {"label": "classes", "tags": "keywords"}.get(column, f"values of {kind_of(column)}")
    kinds = {f"new {what}": {*after} - {*before}, f"{what} gone": {*before} - {*after}}
    return [
        Change.of(f"{kind} ({len(names)}): {named(sorted(names), MOST_LABELS_NAMED)}")
        for kind, names in kinds.items()
        if names
    ]
