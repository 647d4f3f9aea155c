"""XMP's three lists of keywords, and the ways in which photo programs respell a keyword."""

import re
from collections.abc import Iterable
from functools import lru_cache

from semetric.dataset.keywords import Lineage, lineage_of
from semetric.dataset.photo_metadata.xmp import Packet
from semetric.dataset.spreadsheets import same_text

FLAT, HIERARCHY, TAGS_LIST = "dc:subject", "lr:hierarchicalSubject", "digiKam:TagsList"
LISTS = (HIERARCHY, FLAT, TAGS_LIST)  # the most faithful spelling first
MACHINE_ROOTS = ("darktable", "_Digikam_Internal_Tags_")


def parsed(name: str, text: str) -> Lineage:
    """Read an item of the property `name`."""
    if name != TAGS_LIST:
        return lineage_of(same_text(text))
    # "/" parts the levels here. Within a level, Immich writes it as "|" and digiKam as "\".
    levels = (re.sub(r"[|\\]", "/", level).strip() for level in same_text(text).split("/"))
    return tuple(filter(None, levels))


def spelt(name: str, keyword: Lineage) -> str:
    """Write a keyword as an item of the property `name`."""
    if name == TAGS_LIST:
        return "/".join(level.replace("/", "|") for level in keyword)
    return keyword[-1] if name == FLAT else "|".join(keyword)


def items_in(packet: Packet, name: str) -> list[Lineage]:
    return list(filter(None, (parsed(name, text) for text in packet.values(name))))


def lists_in(packet: Packet) -> dict[str, list[Lineage]]:
    """The lists that the packet has, without the tags that programs keep for themselves."""
    found = {name: items_in(packet, name) for name in LISTS if name in packet}
    machine = [item for items in found.values() for item in items if item[0] in MACHINE_ROOTS]
    nested = [item for item in found.get(HIERARCHY, []) if item not in machine]
    repeated = words_of(machine) - words_of(nested)
    return {
        name: [
            item
            for item in items
            if item not in machine and not (name == FLAT and words_of([item]) <= repeated)
        ]
        for name, items in found.items()
    }


def has_keyword_list(packet: Packet) -> bool:
    """An empty list counts, since it says that the keywords were removed."""
    lists = lists_in(packet)
    return any(lists.values()) or (bool(lists) and not any(map(packet.values, lists)))


def merged(items: Iterable[Lineage]) -> list[Lineage]:
    """Each keyword once, in its first spelling. A flat repeat of a hierarchy's level is dropped."""
    first: dict[tuple[str, ...], Lineage] = {}
    for item in items:
        first.setdefault(_parts(item), item)
    nested = words_of(item for item in first.values() if len(item) > 1)
    return [item for item in first.values() if len(item) > 1 or words_of([item]) - nested]


def words_of(keywords: Iterable[Lineage]) -> set[str]:
    return {word.casefold() for keyword in keywords for word in keyword}


def signature(keyword: Lineage) -> str:
    """What stays of a keyword when a program changes its case or its separators."""
    return f"|{'|'.join(_parts(keyword))}|".casefold()


def is_implied(keyword: Lineage, others: Iterable[Lineage]) -> bool:
    """Whether it stands in another's line, as "sea" and "Water|sea" do in "Nature|Water|sea"."""
    line = signature(keyword)
    return any(line in signature(other) for other in others)


def comma_pieces(keyword: Lineage) -> list[Lineage]:
    """What darktable makes of a keyword, which it reads as a list if it has a comma."""
    return list(filter(None, map(lineage_of, "|".join(keyword).split(",")))) or [keyword]


def stems_from(item: Lineage, keywords: Iterable[Lineage]) -> bool:
    """Whether a program could have made this item out of one of the keywords."""
    return any(is_implied(item, [keyword, *comma_pieces(keyword)]) for keyword in keywords)


def shows(name: str, items: Iterable[Lineage], keyword: Lineage) -> bool:
    """Whether the list `name` with these items holds the keyword, with or without its ancestors."""
    if name == FLAT:
        return is_implied(_parts(keyword)[-1:], items)
    line = signature(keyword)
    return any(line in signature(item) or line.endswith(signature(item)) for item in items)


@lru_cache(4096)
def _parts(keyword: Lineage) -> tuple[str, ...]:
    parts = (part.strip() for level in keyword for part in re.split(r"[/\\]", level))
    return tuple(filter(None, parts)) or keyword
