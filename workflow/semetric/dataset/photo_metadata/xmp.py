"""XMP packets: reading and extending their lists, while all else in them stays as it is."""

from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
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
    "darktable": "http://darktable.sf.net/",
    "dwc": "http://rs.tdwg.org/dwc/index.htm",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "MicrosoftPhoto": "http://ns.microsoft.com/photo/1.0/",
    "MP": "http://ns.microsoft.com/photo/1.2/",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "plus": "http://ns.useplus.org/ldf/xmp/1.0/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "xmpRights": "http://ns.adobe.com/xap/1.0/rights/",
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
        root = _root(content.lstrip() or BLANK)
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

    @property
    def toolkit(self) -> str:
        """The library through which the last program saved the packet, if it says."""
        return self.tree.getroot().get("{adobe:ns:meta/}xmptk", "")

    def only(self, patterns: Iterable[str]) -> "Packet":
        """A copy with the properties whose names match, as "exif:GPS*" matches several."""
        copy, wanted = Packet(bytes(self)), list(map(_tag, patterns))
        wanted.append(_tag("rdf:about"))
        for description in copy.rdf.iterchildren(etree.Element):
            for child in list(description):
                if not any(fnmatchcase(str(child.tag), pattern) for pattern in wanted):
                    _cut(child)
            for name in list(description.attrib):
                if not any(fnmatchcase(name, pattern) for pattern in wanted):
                    del description.attrib[name]
        copy.tree.getroot().attrib.clear()
        etree.cleanup_namespaces(copy.tree)
        return copy

    def values(self, name: str) -> list[str]:
        """The items of a list. A plain value counts as a list of one."""
        texts = []
        for found in self._find(name):
            if isinstance(found, str):
                texts.append(found)
            else:
                items = found.findall("*/rdf:li", NAMESPACES) or [found]
                texts += map(_text, items)
        return [text for text in map(str.strip, texts) if text]

    def extend(self, name: str, values: Iterable[str], ordered: bool = False) -> None:
        if not (values := list(values)):
            return
        lists = self.rdf.xpath(f"*/{name}/*[self::rdf:Bag or self::rdf:Seq]", namespaces=NAMESPACES)
        if not lists:
            values = [*self.values(name), *values]
            lists = [_appended(self._new(name), "rdf:Seq" if ordered else "rdf:Bag")]
        for value in values:
            _appended(lists[-1], "rdf:li").text = value

    def discard(self, name: str, values: Collection[str]) -> None:
        for item in self.rdf.xpath(f"*/{name}/*/rdf:li", namespaces=NAMESPACES):
            if _text(item).strip() in values:
                _cut(item)

    def set(self, name: str, value: str) -> None:
        self._new(name).text = value

    def remove(self, name: str) -> None:
        for found in self._find(name):
            if isinstance(found, str):
                del found.getparent().attrib[_tag(name)]  # type: ignore[attr-defined]
            else:
                _cut(found)

    def _find(self, name: str) -> list[Any]:
        """Only the photo's own: Photoshop nests the properties of placed pictures deeper down."""
        prefix = name.partition(":")[0]
        return self.rdf.xpath(f"*/{name} | */@{name}", namespaces={prefix: NAMESPACES[prefix]})

    def _new(self, name: str) -> Any:
        self.remove(name)
        if (description := self.rdf.find("rdf:Description", NAMESPACES)) is None:
            description = _appended(self.rdf, "rdf:Description")
            description.set(_tag("rdf:about"), "")
        return _appended(description, name)


def _root(content: bytes) -> Any:
    """Writers pad a packet, or leave the end of a longer one behind it."""
    try:
        return etree.fromstring(content, etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        is_one_packet = content.count(b"<rdf:RDF") <= 1
        if error.code != etree.ErrorTypes.ERR_DOCUMENT_END or not is_one_packet:
            raise ValueError(f"its XMP is damaged ({error.msg})") from None
    return etree.fromstring(content, etree.XMLParser(resolve_entities=False, recover=True))


def _text(item: Any) -> str:
    """An item with qualifiers, such as a confidence, has its own text under rdf:value."""
    if not len(item) and not item.attrib:
        return item.text or ""
    qualified = item.xpath(".//rdf:value | .//@rdf:value", namespaces=NAMESPACES)
    found = qualified[0] if qualified else item
    return found if isinstance(found, str) else found.xpath("string()")


def _cut(element: Any) -> None:
    if (before := element.getprevious()) is not None:
        before.tail = element.tail
    element.getparent().remove(element)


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
