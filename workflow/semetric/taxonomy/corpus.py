"""The bundled WordNet 3.0 nouns, as an nltk reader."""

import hashlib
import io
import warnings
import zipfile
from functools import cache

from nltk.corpus.reader.wordnet import WordNetCorpusReader
from nltk.data import SeekableUnicodeStreamReader, ZipFilePathPointer

from semetric.bundle import ROOT
from semetric.errors import InputError

ARCHIVE = ROOT / "data" / "wordnet" / "nouns.zip"
SHA256 = "d40b54aa5f6a99e8e6df58de09312acf81ec798a1c36a226466829c86dc4d6f0"


@cache
def _archive() -> zipfile.ZipFile:
    """The archive in memory, vouched for by its checksum.

    nltk refuses a file that another account owns or may write, lest it was replaced. Shared
    installs are like that, so the content is checked here and nltk is given no path to open.
    """
    try:
        content = ARCHIVE.read_bytes()
    except OSError as error:
        raise InputError(f"{ARCHIVE}: {error.strerror}") from None
    if hashlib.sha256(content).hexdigest() != SHA256:
        raise InputError(f"{ARCHIVE} is damaged or was changed: install semetric again")
    return zipfile.ZipFile(io.BytesIO(content))


@cache
def member(name: str) -> bytes:
    return _archive().read(f"wordnet/{name}")


class _NounReader(WordNetCorpusReader):
    def open(self, file: str) -> io.StringIO | SeekableUnicodeStreamReader:
        if file.startswith("index."):  # read in one go, which nltk's own reader is slow at
            return io.StringIO(member(file).decode())
        return SeekableUnicodeStreamReader(io.BytesIO(member(file)), "utf8")

    def map_wn(self, version: str = "wordnet") -> None:
        """Skip the mapping to other WordNet versions, which needs a corpus that is not shipped."""


@cache
def nouns() -> WordNetCorpusReader:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        return _NounReader(ZipFilePathPointer(_archive(), "wordnet/"), None)
