"""The keywords that a person gave one photo, from its sidecars and from inside it."""

import os
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from enum import Enum
from functools import cached_property

from semetric.dataset.images.reading import naming
from semetric.dataset.items import notice
from semetric.dataset.keywords import Lineage
from semetric.dataset.photo_metadata.authorship import Statement, statement_of
from semetric.dataset.photo_metadata.embedded import Embedded, read_embedded
from semetric.dataset.photo_metadata.keyword_lists import (
    FLAT,
    has_keyword_list,
    lists_in,
    merged,
    parsed,
    words_of,
)
from semetric.dataset.photo_metadata.legacy_text import IPTC_BYTES, beyond, without_garbled
from semetric.dataset.photo_metadata.prediction_note import Note, note_in
from semetric.dataset.photo_metadata.sidecars import Sidecars
from semetric.dataset.photo_metadata.xmp import MOST_BYTES, Packet
from semetric.errors import InputError


class Doubt(Enum):
    OVERRULED = "whose sidecar lacks keywords that stand elsewhere, which go unread"
    DISPUTED = "whose digiKam:TagsList disagrees with its other keywords, and is worth a look"
    FROM_RAW = "with the keywords of a sidecar shared with a RAW file or a video"
    TWO_PICTURES = "whose sidecar fits another picture too, and goes unread (name it a.jpg.xmp)"
    CHARSET = "with IPTC keywords that are not UTF-8, read as Western European"
    PREDICTED = "with keywords from `predict --xmp` that nobody has edited, which go unread"
    CHECKED = "edited since `predict --xmp`, whose keywords all count"


class Doubts(defaultdict[Doubt, list[str]]):
    def __init__(self) -> None:
        super().__init__(list)

    def notices(self) -> list[str]:
        return [line for doubt in Doubt for line in notice(self[doubt], "photo", doubt.value)]


class Photo:
    """A file that cannot be read is an InputError, once it is needed."""

    def __init__(self, path: str, sidecars: Sidecars) -> None:
        self.path, self.sidecars = path, sidecars
        self.doubts: set[Doubt] = set()

    @cached_property
    def embedded(self) -> Embedded:
        return read_embedded(self.path)

    @cached_property
    def embedded_packet(self) -> Packet:
        content = self.embedded.xmp
        with naming(self.path):
            return _checked(Packet(content))

    def keywords(self) -> list[Lineage]:
        """The first file with a list has the say, or a removal in a sidecar would never hold."""
        lists = [self._from_sidecar(path) for path in self.sidecars.own()]
        stated = [found for found in lists if found is not None]
        try:
            stated += filter(None, [self._from_inside()])
        except InputError:
            if not stated:
                raise
        if os.path.exists(short := self.sidecars.short):
            if self.sidecars.with_picture:
                self.doubts.add(Doubt.TWO_PICTURES)
            elif self.sidecars.with_raw and not stated and (found := self._from_sidecar(short)):
                self.doubts.add(Doubt.FROM_RAW)
                stated = [found]
        stated = [without_garbled(found) for found in stated]
        if any(words_of(other) - words_of(stated[0]) for other in stated[1:]):
            self.doubts.add(Doubt.OVERRULED)
        return stated[0] if stated else []

    def note_for(self, sidecar: str, packet: Packet) -> Note | None:
        """A program that starts a sidecar copies the predictions into it, but not their note."""
        if (note := note_in(packet)) or not has_keyword_list(packet):
            return note
        with suppress(InputError):
            short = self.sidecars.short
            if sidecar != short and os.path.exists(short) and not self.sidecars.with_picture:
                note = note_in(read_sidecar(short))
            note = note or note_in(self.embedded_packet)
        return note and replace(note, copied=False, with_tags_list=False)

    def _from_sidecar(self, path: str) -> list[Lineage] | None:
        packet = read_sidecar(path)
        note = self.note_for(path, packet)
        if not note and not has_keyword_list(packet):
            return None
        statement = self._heard(packet, note)
        return None if note and note.copied and not statement.edited else statement.keywords

    def _from_inside(self) -> list[Lineage]:
        """An export holds the predictions of its original's sidecar, and their note."""
        packet, embedded = self.embedded_packet, self.embedded
        found = self._heard(packet, note_in(packet)).keywords
        listed = [item for items in lists_in(packet).values() for item in items]
        if embedded.iptc_keywords:
            words = {word for item in [*listed, *found] for word in item}
            further = list(map(self._text, beyond(embedded.iptc_keywords, words)))
        else:
            # Windows repeats its keywords in XMP, where other programs then change them.
            further = [] if has_keyword_list(packet) else embedded.windows_keywords
        return merged([*found, *filter(None, (parsed(FLAT, text) for text in further))])

    def _heard(self, packet: Packet, note: Note | None) -> Statement:
        statement = statement_of(packet, note)
        if statement.disputed:
            self.doubts.add(Doubt.DISPUTED)
        if statement.edited:
            self.doubts.add(Doubt.CHECKED)
        elif note and note.added:
            self.doubts.add(Doubt.PREDICTED)
        return statement

    def _text(self, raw: bytes) -> str:
        """Many programs write UTF-8 without declaring it, and other text is rarely valid as it."""
        try:
            return raw.decode()
        except UnicodeDecodeError as error:
            if len(raw) == IPTC_BYTES and error.reason == "unexpected end of data":
                return raw[: error.start].decode()
            self.doubts.add(Doubt.CHARSET)
            return raw.decode("cp1252", "replace")


def read_sidecar(path: str) -> Packet:
    with naming(path), open(path, "rb") as file:
        return _checked(Packet(file.read(min(os.path.getsize(path), MOST_BYTES + 1))))


def _checked(packet: Packet) -> Packet:
    note_in(packet)  # a damaged note fails here, where the file's name is known
    return packet
