"""Adding keywords to photos' XMP sidecars."""

import os
import shutil
from collections.abc import Iterable, Sequence

from semetric.dataset.images.reading import naming
from semetric.dataset.items import notice, on_disk
from semetric.dataset.keywords import Lineage
from semetric.dataset.photo_metadata.photo_keywords import (
    ADDED,
    BEFORE,
    COPIED,
    DECLINED,
    FLAT,
    HIERARCHY,
    TAGS_LIST,
    Photo,
    has_keyword_list,
    is_edited,
    keywords_in,
    lineages_in,
    read_sidecar,
    words_of,
)
from semetric.dataset.photo_metadata.sidecars import SidecarFinder
from semetric.dataset.photo_metadata.xmp import Packet
from semetric.dataset.spreadsheets import same_text
from semetric.storage.whole import replacing

RATING = "xmp:Rating"


class SidecarWriter:
    """`name` is "a.xmp" or "a.jpg.xmp". Default: the photo's own sidecar, or a new a.jpg.xmp."""

    def __init__(self, name: str | None = None) -> None:
        self.name, self.finder = name, SidecarFinder()
        self.renamed: list[str] = []

    def add(self, path: str, keywords: Iterable[Sequence[str]]) -> bool:
        """Whether any was new. Each keyword comes after its ancestors.

        On an InputError, no file has changed.
        """
        lineages = [tuple(map(_word, keyword)) for keyword in keywords]
        with naming(path := on_disk(path)):
            photo = Photo(path, self.finder(path))
        target = self._target(photo)
        packet = read_sidecar(target) if os.path.exists(target) else _seed(photo)
        if ADDED in packet and is_edited(packet):
            _accept_edits(packet)
        is_copy = COPIED in packet or not (os.path.exists(target) and has_keyword_list(packet))
        elsewhere = photo.keywords() if is_copy else []
        present = [*keywords_in(packet), *elsewhere]
        settled = [*present, *lineages_in(packet, DECLINED)]
        if not (new := [own for own in lineages if not _is_implied(own, settled)]):
            return False
        with naming(target):
            _note(packet, elsewhere if ADDED in packet else present, new, is_copy)
            # A program reads one list of one file, and must find all keywords there.
            _extend_lists(packet, [*present, *new])
            _save(target, packet, self.finder.has_leftovers)
        return True

    def notices(self) -> list[str]:
        why = "with a sidecar like a.jpg.xmp, since a.xmp would fit another picture too"
        return notice(self.renamed, "photo", why)

    def _target(self, photo: Photo) -> str:
        sidecars = photo.sidecars
        if not self.name:
            return next(iter(sidecars.own()), sidecars.long)
        if self.name == "a.xmp":
            if not sidecars.with_picture:
                return sidecars.short
            self.renamed.append(photo.path)
        return sidecars.long


def _seed(photo: Photo) -> Packet:
    """Programs that prefer a sidecar would lose sight of the rating, title and all else."""
    if own := photo.sidecars.own():
        return read_sidecar(own[0])
    packet = photo.embedded_packet()
    if RATING not in packet:
        ratings = [str(photo.embedded.exif_rating)] if photo.embedded.exif_rating else []
        if os.path.exists(photo.sidecars.short) and not photo.sidecars.with_picture:
            ratings = read_sidecar(photo.sidecars.short).values(RATING) or ratings
        if ratings:
            packet.set(RATING, ratings[0])
    return packet


def _accept_edits(packet: Packet) -> None:
    """The keywords are now all the person's, and those that they took out stay out."""
    kept = words_of(keywords_in(packet))
    gone = [own for own in lineages_in(packet, ADDED) if own[-1].casefold() not in kept]
    _extend(packet, DECLINED, map("|".join, gone))
    for name in (BEFORE, ADDED, COPIED):
        packet.remove(name)


def _note(packet: Packet, before: list[Lineage], added: list[Lineage], is_copy: bool) -> None:
    _extend(packet, BEFORE, map("|".join, before))
    _extend(packet, ADDED, map("|".join, added))
    if is_copy:
        packet.set(COPIED, "True")


def _extend_lists(packet: Packet, lineages: list[Lineage]) -> None:
    _extend(packet, FLAT, (own[-1] for own in lineages))
    ends = [
        own
        for own in lineages
        if not _is_implied(own, [other for other in lineages if len(other) > len(own)])
    ]
    _extend(packet, HIERARCHY, map("|".join, ends))
    if TAGS_LIST in packet:  # digiKam and Immich then read no other
        _extend(packet, TAGS_LIST, map("/".join, ends))


def _extend(packet: Packet, name: str, values: Iterable[str]) -> None:
    present = {same_text(value).casefold() for value in packet.values(name)}
    for value in values:
        if value.casefold() not in present:
            present.add(value.casefold())
            packet.extend(name, [value])


def _is_implied(lineage: Lineage, others: Iterable[Lineage]) -> bool:
    """Its words stand in another keyword's line, as "sea" and "Water|sea" in "Nature|Water|sea"."""
    line = f"|{'|'.join(lineage)}|".casefold()
    return any(line in f"|{'|'.join(other)}|".casefold() for other in others)


def _word(name: str) -> str:
    return same_text(name).replace("|", "/").strip()


def _save(path: str, packet: Packet, sweep: bool) -> None:
    """A link stays a link, and a file keeps its permissions."""
    real = os.path.realpath(path)
    exists = os.path.exists(real)
    if os.path.splitext(real)[1].lower() != ".xmp":
        raise ValueError("a link to a file that is no sidecar")
    if exists and not (os.stat(real).st_mode & 0o222 and os.access(real, os.W_OK)):
        raise ValueError("write-protected")
    with replacing(real, sweep) as temporary:
        temporary.write_bytes(bytes(packet))
        if exists:
            shutil.copymode(real, temporary)
