"""The keywords that a person gave one photo, from its sidecars, its XMP and its IPTC."""

import os
from collections import defaultdict
from collections.abc import Iterable
from enum import Enum
from functools import cached_property

from semetric.dataset.images.reading import naming
from semetric.dataset.items import notice
from semetric.dataset.keywords import Lineage, lineage_of
from semetric.dataset.photo_metadata.embedded import Embedded, read_embedded
from semetric.dataset.photo_metadata.sidecars import Sidecars
from semetric.dataset.photo_metadata.xmp import MOST_BYTES, Packet
from semetric.dataset.spreadsheets import same_text

FLAT, HIERARCHY, TAGS_LIST = "dc:subject", "lr:hierarchicalSubject", "digiKam:TagsList"
# What `predict --xmp` notes in a sidecar, so that its keywords can be told from a person's.
BEFORE, ADDED, DECLINED = "semetric:Before", "semetric:Added", "semetric:Declined"
COPIED = "semetric:Copied"  # the keywords from before came from another file
MACHINE_ROOTS = ("darktable", "_Digikam_Internal_Tags_")
IPTC_BYTES = 64


class Doubt(Enum):
    OVERRULED = "whose sidecar lacks keywords that stand elsewhere, which go unread"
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

    def embedded_packet(self) -> Packet:
        content = self.embedded.xmp
        with naming(self.path):
            return Packet(content)

    def keywords(self) -> list[Lineage]:
        """The first file with a list has the say, or a removal in a sidecar would never hold."""
        lists = [self._from_sidecar(path) for path in self.sidecars.own()]
        stated = [found for found in lists if found is not None]
        try:
            stated += filter(None, [self._from_inside()])
        except ValueError:
            if not stated:
                raise
        if os.path.exists(short := self.sidecars.short):
            if self.sidecars.with_picture:
                self.doubts.add(Doubt.TWO_PICTURES)
            elif self.sidecars.with_raw and not stated and (found := self._from_sidecar(short)):
                self.doubts.add(Doubt.FROM_RAW)
                return found
        if any(words_of(other) - words_of(stated[0]) for other in stated[1:]):
            self.doubts.add(Doubt.OVERRULED)
        return stated[0] if stated else []

    def _from_sidecar(self, path: str) -> list[Lineage] | None:
        packet = read_sidecar(path)
        if ADDED not in packet:
            return keywords_in(packet) if has_keyword_list(packet) else None
        if is_edited(packet):
            self.doubts.add(Doubt.CHECKED)
            return keywords_in(packet)
        self.doubts.add(Doubt.PREDICTED)
        return None if COPIED in packet else lineages_in(packet, BEFORE)

    def _from_inside(self) -> list[Lineage]:
        found = keywords_in(self.embedded_packet()) if self.embedded.xmp else []
        # IPTC's copy of a keyword may be cut short, or have ? for the letters that it lacks.
        copies = {
            word.encode(encoding, "replace")[:most]
            for lineage in found
            for word in lineage
            for encoding in ("utf-8", "cp1252")
            for most in (IPTC_BYTES, None)
        }
        further = [self._text(raw) for raw in self.embedded.iptc_keywords if raw not in copies]
        return _distinct([*found, *map(_lineage, further)])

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
        return Packet(file.read(min(os.path.getsize(path), MOST_BYTES + 1)))


def has_keyword_list(packet: Packet) -> bool:
    """Also an empty one, which says that the keywords were removed."""
    found = _all_in(packet)
    if found:
        return any(lineage[0] not in MACHINE_ROOTS for lineage in found)
    return any(name in packet for name in (FLAT, HIERARCHY, TAGS_LIST))


def keywords_in(packet: Packet) -> list[Lineage]:
    return [lineage for lineage in _all_in(packet) if lineage[0] not in MACHINE_ROOTS]


def lineages_in(packet: Packet, name: str) -> list[Lineage]:
    return list(filter(None, map(_lineage, packet.values(name))))


def is_edited(packet: Packet) -> bool:
    """Since `predict --xmp`. By words, as programs repeat ancestors or leave them out."""
    written = [*lineages_in(packet, BEFORE), *lineages_in(packet, ADDED)]
    return words_of(keywords_in(packet)) != words_of(written)


def words_of(lineages: Iterable[Lineage]) -> set[str]:
    return {word.casefold() for lineage in lineages for word in lineage}


def _all_in(packet: Packet) -> list[Lineage]:
    found = [*lineages_in(packet, HIERARCHY), *lineages_in(packet, FLAT)]
    # digiKam's "/" can also be part of a keyword, which the other lists then tell.
    told = {"/".join(lineage) for lineage in found}
    tags = [tag for tag in packet.values(TAGS_LIST) if same_text(tag) not in told]
    return _distinct([*found, *(_lineage(tag.replace("/", "|")) for tag in tags)])


def _distinct(lineages: list[Lineage]) -> list[Lineage]:
    """Without the flat keywords that only repeat a part of a hierarchy."""
    nested = words_of(lineage for lineage in lineages if len(lineage) > 1)
    return [own for own in dict.fromkeys(lineages) if len(own) > 1 or words_of([own]) - nested]


def _lineage(text: str) -> Lineage:
    return lineage_of(same_text(text))
