"""XMP packets: reading and extending their lists, while all else in them stays as it is."""

from collections.abc import Iterable
from typing import Any

from lxml import etree

MOST_BYTES = 32 * 2**20
NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "semetric": "urn:semetric:xmp:1.0/",
}
BLANK = f"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="{NAMESPACES["rdf"]}">
 </rdf:RDF>
</x:xmpmeta>""".encode()


class Packet:
    """Properties go by their usual prefix, as in "dc:subject". Bad content is a ValueError."""

    def __init__(self, content: bytes = b"") -> None:
        if len(content) > MOST_BYTES:
            raise ValueError(f"more than {MOST_BYTES // 2**20} MB of XMP")
        try:
            root = etree.fromstring(
                content.lstrip() or BLANK, etree.XMLParser(resolve_entities=False)
            )
        except etree.XMLSyntaxError as error:
            raise ValueError(f"its XMP is damaged ({error.msg})") from None
        self.tree = root.getroottree()
        if self.tree.docinfo.doctype:
            raise ValueError("its XMP has a DOCTYPE, which XMP does not allow")
        self.rdf: Any = next(root.iter(_tag("rdf:RDF")), None)
        if self.rdf is None:
            raise ValueError("XML, but not XMP")

    def __bytes__(self) -> bytes:
        return etree.tostring(self.tree, encoding="utf-8") + b"\n"

    def __contains__(self, name: str) -> bool:
        return bool(self._find(name))

    def values(self, name: str) -> list[str]:
        """The items of a list. A plain value counts as a list of one."""
        texts = []
        for found in self._find(name):
            if isinstance(found, str):
                texts.append(found)
            else:
                items = found.findall("*/rdf:li", NAMESPACES) or [found]
                texts += [item.xpath("string()") for item in items]
        return [text for text in map(str.strip, texts) if text]

    def extend(self, name: str, values: Iterable[str]) -> None:
        if not (values := list(values)):
            return
        lists = self.rdf.xpath(f"*/{name}/*[self::rdf:Bag or self::rdf:Seq]", namespaces=NAMESPACES)
        if not lists:
            values = [*self.values(name), *values]
            lists = [_appended(self._new(name), "rdf:Bag")]
        for value in values:
            _appended(lists[-1], "rdf:li").text = value

    def set(self, name: str, value: str) -> None:
        self._new(name).text = value

    def remove(self, name: str) -> None:
        for found in self._find(name):
            if isinstance(found, str):
                del found.getparent().attrib[_tag(name)]  # type: ignore[attr-defined]
            else:
                if (before := found.getprevious()) is not None:
                    before.tail = found.tail
                found.getparent().remove(found)

    def _find(self, name: str) -> list[Any]:
        """Only the photo's own: Photoshop nests the properties of placed pictures deeper down."""
        return self.rdf.xpath(f"*/{name} | */@{name}", namespaces=NAMESPACES)

    def _new(self, name: str) -> Any:
        self.remove(name)
        if (description := self.rdf.find("rdf:Description", NAMESPACES)) is None:
            description = _appended(self.rdf, "rdf:Description")
            description.set(_tag("rdf:about"), "")
        return _appended(description, name)


def _tag(name: str) -> str:
    prefix, _, local = name.partition(":")
    return f"{{{NAMESPACES[prefix]}}}{local}"


def _appended(parent: Any, name: str) -> Any:
    """A new last child, on a line of its own."""
    prefix = name.partition(":")[0]
    margin = "\n" + " " * len(list(parent.iterancestors()))
    if len(parent):
        parent[-1].tail = f"{margin} "
    else:
        parent.text = f"{margin} "
    child = etree.SubElement(parent, _tag(name), nsmap={prefix: NAMESPACES[prefix]})
    child.tail = margin
    return child
