"""How labels and concepts are spelt. Nothing here needs WordNet itself."""

import re
import unicodedata

WORDNET_ROOT = "entity.n.01"
WORDNET_DEPTH = 19
OFFSET = re.compile(r"([nvars])(\d{8})", re.IGNORECASE)
SYNSET_NAME = re.compile(r".+\.([nvars])\.\d+", re.IGNORECASE)
# As in Stanford Dogs: n02085620-Chihuahua.
LEADING_OFFSET = re.compile(r"(n\d{8})[\s._-]+(?=\S)", re.IGNORECASE)
# 049.cormorant and 01-cup are numbered; 7-up and 35 mm are not.
NUMBERING = re.compile(r"(\d+[._)]|0\d+[\s-])[\s._-]*(?=[^\W\d_])")


def is_concept(text: str) -> bool:
    """Whether the text points at one synset, rather than being a plain name."""
    return bool(OFFSET.fullmatch(text) or SYNSET_NAME.fullmatch(text))


def synset_word(name: str) -> str:
    """Turn sea_lion.n.01 into "sea lion"."""
    return name.rsplit(".n.", 1)[0].replace("_", " ")


def loosely(name: str) -> str:
    """A key under which names match whatever their case and separators."""
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", name).casefold())


def plain_words(label: str) -> str:
    """The label without its numbering, and with spaces for separators."""
    prefix = LEADING_OFFSET.match(label) or NUMBERING.match(label)
    return re.sub(r"[\s_-]+", " ", label[prefix.end() if prefix else 0 :]).strip() or label


def qualified(name: str, place: str) -> str:
    """A node's name where several nodes share one."""
    return f"{name} ({place})"


def unqualified(node: str) -> str:
    return node.partition(" (")[0] if node.endswith(")") else node
