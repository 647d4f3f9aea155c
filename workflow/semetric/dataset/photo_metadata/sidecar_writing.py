"""Writing a model's predictions into photos' XMP sidecars, in place of its earlier ones."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from semetric.dataset.images.reading import naming
from semetric.dataset.items import notice, on_disk
from semetric.dataset.keywords import Lineage
from semetric.dataset.photo_metadata.authorship import Statement, statement_of
from semetric.dataset.photo_metadata.keyword_lists import (
    FLAT,
    HIERARCHY,
    LISTS,
    TAGS_LIST,
    has_keyword_list,
    is_implied,
    items_in,
    lists_in,
    merged,
    parsed,
    signature,
    spelt,
    stems_from,
)
from semetric.dataset.photo_metadata.new_sidecars import new_sidecar
from semetric.dataset.photo_metadata.photo_keywords import Photo, read_sidecar
from semetric.dataset.photo_metadata.prediction_note import Note, write_note
from semetric.dataset.photo_metadata.sidecars import SidecarFinder
from semetric.dataset.photo_metadata.xmp import Packet
from semetric.dataset.spreadsheets import same_text
from semetric.errors import InputError
from semetric.storage.whole import replacing

LONGEST_NAME = 255  # bytes, on common file systems
WINDOWS_LIST = "MicrosoftPhoto:LastKeywordXMP"  # digiKam prefers only TagsList to it

Predictions = Iterable[Sequence[str]]


class SidecarWriter:
    """`name` is "a.xmp" or "a.jpg.xmp". Default: the photo's own sidecar, or a new a.jpg.xmp."""

    def __init__(self, name: str | None = None) -> None:
        self.name, self.finder = name, SidecarFinder()
        self.renamed: list[str] = []
        self.shortened: list[str] = []
        self.repeated: list[str] = []

    def add(
        self, path: str, keywords: Predictions | None, classes: Predictions | None = None
    ) -> bool:
        """Write the predictions, each after its ancestors, and tell whether the sidecar changed.

        They replace the untouched ones of their kind. None leaves a kind as it is.
        On an InputError, no file has changed.
        """
        kinds = {
            kind: list(dict.fromkeys(filter(None, map(_lineage, given))))
            for kind, given in (("class", classes), ("keyword", keywords))
            if given is not None
        }
        with naming(path := on_disk(path)):
            photo = Photo(path, self.finder(path))
        target = self._target(photo)
        exists = os.path.exists(target)
        if not exists and not any(kinds.values()):
            return False
        packet = read_sidecar(target) if exists else new_sidecar(photo)
        found = photo.note_for(target, packet)
        statement = statement_of(packet, found)
        old = _after_edits(found, statement)
        if not exists or not (found or has_keyword_list(packet)):
            old.copied = True
        new = _with_predictions(old, photo.keywords() if old.copied else old.before, kinds)
        new.with_tags_list = _needs_tags_list(photo, packet)
        is_hidden = not exists or (new.with_tags_list and TAGS_LIST not in packet)
        if set(new.added) == set(old.added) and not (statement.behind or (new.added and is_hidden)):
            return False
        held = [merged(items) for items in lists_in(packet).values()] or [[]] * exists
        new.earlier = _states([*old.earlier, found.written if found else new.before, *held])
        with naming(target):
            _write_lists(packet, new, statement.behind, old)
            write_note(packet, new)
            _save(target, packet, self.finder.has_leftovers)
        if statement.behind and new.added:
            self.repeated.append(path)
        return True

    def notices(self) -> list[str]:
        shared = "with a sidecar like a.jpg.xmp, since a.xmp would fit another picture too"
        long = "with a sidecar like a.xmp, since a.jpg.xmp would be too long a name"
        unseen = (
            "whose predictions were written again, since a photo program saved over them, "
            "perhaps unread. Have it read the sidecars first"
        )
        return [
            *notice(self.renamed, "photo", shared),
            *notice(self.shortened, "photo", long),
            *notice(self.repeated, "photo", unseen),
        ]

    def _target(self, photo: Photo) -> str:
        sidecars = photo.sidecars
        if not self.name and (own := sidecars.own()):
            return own[0]
        if self.name == "a.xmp":
            if not sidecars.with_picture:
                return sidecars.short
            self.renamed.append(photo.path)
        too_long = len(os.fsencode(os.path.basename(sidecars.long))) > LONGEST_NAME
        if too_long and not (sidecars.with_picture or sidecars.with_raw):
            self.shortened.append(photo.path)
            return sidecars.short
        return sidecars.long


def _after_edits(note: Note | None, statement: Statement) -> Note:
    """After an edit the keywords are all the person's, and those that they took out stay out."""
    if note is None:
        return Note(statement.keywords)
    if not statement.edited:
        return replace(note)
    declined = [k for k in [*note.declined, *note.added] if not is_implied(k, statement.keywords)]
    return Note(statement.keywords, [], declined, withdrawn=note.withdrawn, earlier=note.earlier)


def _with_predictions(old: Note, before: list[Lineage], kinds: dict[str, list[Lineage]]) -> Note:
    settled = [*before, *old.declined]
    kinds = {kind: own for kind, own in old.kinds.items() if old.added} | {
        kind: [keyword for keyword in own if not is_implied(keyword, settled)]
        for kind, own in kinds.items()
    }
    added = list(dict.fromkeys(keyword for own in kinds.values() for keyword in own))
    withdrawn = [k for k in dict.fromkeys([*old.withdrawn, *old.added]) if k not in added]
    return Note(before, added, old.declined, old.copied, kinds, withdrawn)


def _needs_tags_list(photo: Photo, packet: Packet) -> bool:
    """digiKam and Immich then read no other list. A new one would hide darktable's edits."""
    with suppress(InputError):
        return TAGS_LIST in packet or WINDOWS_LIST in packet or TAGS_LIST in photo.embedded_packet
    return False


def _write_lists(packet: Packet, new: Note, behind: bool, old: Note) -> None:
    """A program reads one list, and must find all keywords there. Only predictions go."""
    gone = [*old.added, *new.declined, *(new.withdrawn if behind else [])]
    written = new.written
    ends = [
        own for own in written if not is_implied(own, (k for k in written if len(k) > len(own)))
    ]
    for name in LISTS if new.with_tags_list else (HIERARCHY, FLAT):
        items = {text: parsed(name, text) for text in packet.values(name)}
        packet.discard(
            name,
            [
                t
                for t, item in items.items()
                if stems_from(item, gone) and not stems_from(item, written)
            ],
        )
        present = set(map(signature, items_in(packet, name)))
        for text in (spelt(name, keyword) for keyword in (written if name == FLAT else ends)):
            if (key := signature(parsed(name, text))) not in present:
                present.add(key)
                packet.extend(name, [text], ordered=name == TAGS_LIST)
    standing = (item for items in lists_in(packet).values() for item in items)
    new.strays = merged(item for item in standing if not stems_from(item, written))


def _states(states: Iterable[list[Lineage]]) -> list[list[Lineage]]:
    return list({frozenset(state): state for state in states}.values())


def _lineage(names: Sequence[str]) -> Lineage:
    return tuple(filter(None, (same_text(name).replace("|", "/").strip() for name in names)))


def _save(path: str, packet: Packet, sweep: bool) -> None:
    real = os.path.realpath(path)
    if os.path.splitext(real)[1].lower() != ".xmp":
        raise ValueError("a link to a file that is no sidecar")
    if os.path.exists(real) and not (os.stat(real).st_mode & 0o222 and os.access(real, os.W_OK)):
        raise ValueError("write-protected")
    with replacing(real, sweep) as temporary:
        temporary.write_bytes(bytes(packet))
