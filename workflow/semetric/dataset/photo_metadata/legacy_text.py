"""Keywords that passed through an old character set, as IPTC's do."""

from semetric.dataset.keywords import Lineage

IPTC_BYTES = 64
CHARSETS = ("utf-8", "cp1252", "mac_roman", "cp1250", "cp1251", "cp1253", "cp932", "gbk", "cp949")
MISREADINGS = ("latin-1", "cp1252", "mac_roman")


def beyond(raw_keywords: list[bytes], words: set[str]) -> list[bytes]:
    """IPTC's keywords that are no copy of a word: cut short, with ? for letters, or garbled."""
    copies = {
        text.encode(charset, "replace")[:most]
        for word in words
        for text in (word, *_garbled(word))
        for charset in (CHARSETS[:1] if text.isascii() else CHARSETS)
        for most in (IPTC_BYTES, None)
    }
    # It can also be the other way round, and the word a garbled copy of IPTC's.
    return [
        raw
        for raw in raw_keywords
        if raw not in copies or _garbled(raw.decode(errors="ignore")) & words
    ]


def without_garbled(keywords: list[Lineage]) -> list[Lineage]:
    """Drop "MÃ¶we" beside "Möwe". Alone it stays, since real words can look like that."""
    garbled = {text for keyword in keywords for word in keyword for text in _garbled(word)}
    return [keyword for keyword in keywords if keyword[-1] not in garbled]


def _garbled(word: str) -> set[str]:
    if word.isascii():
        return set()
    misread = {word.encode().decode(charset, "replace") for charset in MISREADINGS}
    return misread | {text.strip() for text in misread}
