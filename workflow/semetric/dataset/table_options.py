"""What a user says of a table's columns: `--column`, `--ranks` and `--field`."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field

from semetric.errors import InputError, named

ROLES = ("path", "id", "label", "labels", "split", "group", "remove")


@dataclass(frozen=True)
class TableOptions:
    columns: dict[str, str] = field(default_factory=dict)  # a heading for some of the ROLES
    ranks: tuple[str, ...] = ()  # from broad to narrow
    fields: tuple[str, ...] = ()
    remembered: bool = False  # they are a model's, so this week's table need not have them all
    learns: str = ""  # "label" or "labels", where a model can use only the one

    @classmethod
    def of(
        cls,
        columns: Mapping[str, str] | Iterable[str] | None = None,
        ranks: str | Iterable[str] | None = None,
        fields: str | Iterable[str] | None = None,
    ) -> "TableOptions":
        """From Python values, or from texts as typed: "label=type" and "department,family"."""
        ranks = ranks.split(",") if isinstance(ranks, str) else ranks
        options = cls(_by_role(columns), _headings(ranks, "ranks"), _headings(fields, "fields"))
        taken = {options.columns.get(role, role).lower() for role in ("path", "label", "labels")}
        if clashing := [name for name in options.fields if name.lower() in taken]:
            raise InputError(f"{named(clashing)} cannot be a field: it names images or labels them")
        return options

    def column(self, role: str, header: Container[str]) -> str:
        """The column that the user gave this role, in lower case, if the header has it."""
        name = self.columns.get(role, "").lower()
        return name if name and name in header else ""

    @property
    def headings(self) -> list[str]:
        return [*self.columns.values(), *self.ranks, *self.fields]


def _by_role(columns: Mapping[str, str] | Iterable[str] | None) -> dict[str, str]:
    if isinstance(columns, Mapping):
        pairs = [(str(role), str(heading)) for role, heading in columns.items()]
    else:
        typed = [columns] if isinstance(columns, str) else columns or ()
        pairs = [text.partition("=")[::2] for text in typed]
    by_role: dict[str, str] = {}
    for role, heading in ((role.strip().lower(), heading.strip()) for role, heading in pairs):
        if role not in ROLES or not heading:
            raise InputError(
                f"--column takes ROLE=COLUMN, as in label=type, and not {f'{role}={heading}'!r}. "
                f"The roles are {named(ROLES)}"
            )
        if by_role.setdefault(role, heading) != heading:
            raise InputError(f"--column gives {role} twice: {named([by_role[role], heading])}")
    return by_role


def _headings(given: str | Iterable[str] | None, what: str) -> tuple[str, ...]:
    headings = [str(name).strip() for name in ([given] if isinstance(given, str) else given or ())]
    if "" in headings or len({name.lower() for name in headings}) < len(headings):
        raise InputError(f"name each of the {what} once, by its column, and not {named(headings)}")
    return tuple(headings)
