"""The one rule for who last spoke about a keyword: a person, a photo program, or a model.

Each program keeps up only some of the lists. So each list is compared with what `predict --xmp`
left there, and a difference is a person's edit unless a program could have made it by itself.
"""

from dataclasses import dataclass

from semetric.dataset.keywords import Lineage
from semetric.dataset.photo_metadata.keyword_lists import (
    FLAT,
    HIERARCHY,
    LISTS,
    TAGS_LIST,
    comma_pieces,
    is_implied,
    lists_in,
    merged,
    shows,
    signature,
    stems_from,
)
from semetric.dataset.photo_metadata.prediction_note import Note
from semetric.dataset.photo_metadata.xmp import Packet

# darktable and digiKam save through Exiv2, and Lightroom through Adobe's toolkit.
CATALOGUE_TOOLKITS = ("Exiv2", "Adobe")
IMMICH_TOOLKIT = "ExifTool"


@dataclass(frozen=True)
class Statement:
    """What one file says of a photo."""

    keywords: list[Lineage]  # those that a person stands for
    edited: bool = False  # since the predictions were written
    behind: bool = False  # a catalogue has put back the keywords of an earlier day
    disputed: bool = False  # the lists disagree, and no note tells which has changed


def statement_of(packet: Packet, note: Note | None) -> Statement:
    lists = lists_in(packet)
    if note is None:
        return _reconciled(lists, packet.toolkit)
    by_catalogue = "darktable:xmp_version" in packet or any(
        name in packet.toolkit for name in CATALOGUE_TOOLKITS
    )
    return _Comparison(lists, note, by_catalogue).statement()


class _Comparison:
    """The lists as they are, against the note of how they were left."""

    def __init__(self, lists: dict[str, list[Lineage]], note: Note, by_catalogue: bool) -> None:
        self.note, self.by_catalogue = note, by_catalogue
        # A list is deleted with its last item. But an export may simply lack the hierarchy.
        expected = [FLAT, *[TAGS_LIST] * note.with_tags_list]
        self.lists = {name: lists.get(name, []) for name in LISTS if name in [*lists, *expected]}

    def statement(self) -> Statement:
        note, behind = self.note, self._lists_behind()
        known = [*note.written, *note.strays]
        if self.by_catalogue:  # which may add a sidecar's keywords to those that it had
            known += [keyword for state in note.earlier for keyword in state]
        edited = [
            name
            for name in self.lists
            if name not in behind and (self._lost(name, note.written) or self._new(name, known))
        ]
        if not edited:
            return Statement(note.before, behind=bool(behind))
        lost = {keyword for name in edited for keyword in self._lost(name, note.written)}
        kept = [keyword for keyword in note.written if keyword not in lost]
        further = [item for name in edited for item in self._further(name, kept, lost)]
        return Statement(merged([*kept, *further]), edited=True)

    def _lists_behind(self) -> list[str]:
        """The lists that a catalogue has saved without having read the latest predictions."""
        if not self.by_catalogue or self._holds(FLAT, self.note.written):
            return []
        for state in [self.note.before, *self.note.earlier]:
            names = [name for name in self.lists if self._holds(name, state)]
            # Every catalogue saves both of these. Immich saves neither, and only after an edit.
            if {FLAT, HIERARCHY} & set(self.lists) <= set(names):
                return names
        return []

    def _holds(self, name: str, keywords: list[Lineage]) -> bool:
        return not self._lost(name, keywords) and not self._new(name, keywords)

    def _lost(self, name: str, keywords: list[Lineage]) -> list[Lineage]:
        items = self.lists[name]
        lost = [keyword for keyword in keywords if not shows(name, items, keyword)]
        if name == HIERARCHY and items and all(len(item) > 1 for item in items):
            lost = [keyword for keyword in lost if len(keyword) > 1]  # some keep flat ones out
        return [keyword for keyword in lost if not self._is_cut(name, keyword, keywords)]

    def _is_cut(self, name: str, keyword: Lineage, others: list[Lineage]) -> bool:
        start = comma_pieces(keyword)[0]
        return shows(name, self.lists[name], start) and (self.by_catalogue or start not in others)

    def _new(self, name: str, keywords: list[Lineage]) -> list[Lineage]:
        """A catalogue may file a flat keyword under the parent that it has there."""
        flat = {signature(keyword) for keyword in keywords if len(keyword) == 1}
        return [
            item
            for item in self.lists[name]
            if not stems_from(item, keywords) and signature(item[-1:]) not in flat
        ]

    def _further(self, name: str, kept: list[Lineage], lost: set[Lineage]) -> list[Lineage]:
        """An edited list's other items, without what remains there of a lost keyword."""
        ghosts = [k for k in lost if name == FLAT or k not in self._lost(name, [k])]
        return [item for item in self.lists[name] if not stems_from(item, [*kept, *ghosts])]


def _reconciled(lists: dict[str, list[Lineage]], toolkit: str) -> Statement:
    """Without a note, all keywords count, unless one list seems to correct another."""
    common = merged([*lists.get(HIERARCHY, []), *lists.get(FLAT, [])])
    tags = lists.get(TAGS_LIST)
    if tags is None or not common:
        return Statement(merged([*common, *(tags or [])]))
    cut = [tag for tag in tags if not is_implied(tag, common)]
    common = [own for own in common if is_implied(own, tags) or not stems_from(own, cut)]
    standing = [*lists.get(HIERARCHY, []), *lists.get(FLAT, [])]
    only_tags = [tag for tag in cut if not shows(TAGS_LIST, standing, comma_pieces(tag)[0])]
    only_common = [own for own in common if not shows(TAGS_LIST, tags, own)]
    if only_tags and only_common:
        overruled = only_common if IMMICH_TOOLKIT in toolkit else only_tags
        return Statement(merged(k for k in [*common, *tags] if k not in overruled), disputed=True)
    return Statement(merged([*common, *tags]), disputed=bool(only_tags or only_common))
