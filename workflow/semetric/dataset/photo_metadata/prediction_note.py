"""What `predict --xmp` notes in a sidecar, so that its keywords can be told from a person's."""

import json
from dataclasses import dataclass, field

from semetric.dataset.keywords import Lineage
from semetric.dataset.photo_metadata.keyword_lists import items_in
from semetric.dataset.photo_metadata.xmp import Packet

BEFORE, ADDED, DECLINED = "semetric:Before", "semetric:Added", "semetric:Declined"
COPIED, RECORD = "semetric:Copied", "semetric:Record"


@dataclass
class Note:
    before: list[Lineage] = field(default_factory=list)  # the person's keywords
    added: list[Lineage] = field(default_factory=list)  # the predictions that stand
    declined: list[Lineage] = field(default_factory=list)  # those that the person took out
    copied: bool = False  # `before` came from another file, which still has the say
    kinds: dict[str, list[Lineage]] = field(default_factory=dict)  # of `added`: class or keyword
    withdrawn: list[Lineage] = field(default_factory=list)  # predictions that others replaced
    strays: list[Lineage] = field(default_factory=list)  # left in one list, against another's word
    earlier: list[list[Lineage]] = field(default_factory=list)  # what a catalogue may still hold
    with_tags_list: bool = False

    @property
    def written(self) -> list[Lineage]:
        return [*self.before, *self.added]


def note_in(packet: Packet) -> Note | None:
    if ADDED not in packet and RECORD not in packet:
        return None
    note = Note(*(items_in(packet, name) for name in (BEFORE, ADDED, DECLINED)))  # type: ignore[arg-type]
    note.copied = COPIED in packet
    try:
        for record in map(json.loads, packet.values(RECORD)):
            note.kinds = {kind: _keywords(own) for kind, own in record["kinds"].items()}
            note.withdrawn, note.strays = map(_keywords, (record["withdrawn"], record["strays"]))
            note.earlier = list(map(_keywords, record["earlier"]))
            note.with_tags_list = bool(record["with_tags_list"])
    except (ValueError, KeyError, TypeError, AttributeError):
        raise ValueError(f"its note of predictions, {RECORD}, is damaged") from None
    return note


def write_note(packet: Packet, note: Note) -> None:
    for name, keywords in ((BEFORE, note.before), (ADDED, note.added), (DECLINED, note.declined)):
        packet.remove(name)
        packet.extend(name, map("|".join, keywords))
    packet.remove(COPIED)
    if note.copied:
        packet.set(COPIED, "True")
    record = {
        "kinds": note.kinds,
        "withdrawn": note.withdrawn,
        "strays": note.strays,
        "earlier": note.earlier,
        "with_tags_list": note.with_tags_list,
    }
    packet.set(RECORD, json.dumps(record, ensure_ascii=False))


def _keywords(stored: list[list[str]]) -> list[Lineage]:
    return [tuple(map(str.strip, levels)) for levels in stored if levels]
