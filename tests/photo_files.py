"""Photos with keywords, and exiftool as the independent writer and reader."""

import json
import shutil
import subprocess
from xml.sax.saxutils import escape

import numpy as np
import pytest
from PIL import Image

needs_exiftool = pytest.mark.skipif(
    not shutil.which("exiftool"), reason="needs exiftool (Debian's libimage-exiftool-perl)"
)


def exiftool(*commands):
    """Each command is a list of arguments. One process runs them all."""
    lines = [str(line) for command in commands for line in (*command, "-execute")]
    common = ["-common_args", "-q", "-m", "-overwrite_original"]
    done = subprocess.run(
        ["exiftool", "-@", "-", *common], input="\n".join(lines[:-1]).encode(), capture_output=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def read_back(*paths):
    """Each file's tags, with every list as a list."""
    found = json.loads(exiftool(["-json", "-struct", "-XMP:all", *paths]))
    return [{name: value for name, value in tags.items() if name != "SourceFile"} for tags in found]


def packet(flat=None, hierarchy=None, tags_list=None, attributes=""):
    """XMP as Lightroom lays it out."""
    lists = {"dc:subject": flat, "lr:hierarchicalSubject": hierarchy, "digiKam:TagsList": tags_list}
    body = "".join(
        f"\n<{name}><rdf:Bag>{''.join(f'<rdf:li>{escape(w)}</rdf:li>' for w in words)}"
        f"</rdf:Bag></{name}>"
        for name, words in lists.items()
        if words is not None
    )
    return f"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/"
 xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmlns:lr="http://ns.adobe.com/lightroom/1.0/"
 xmlns:digiKam="http://www.digikam.org/ns/1.0/" {attributes}>{body}
</rdf:Description></rdf:RDF></x:xmpmeta>""".encode()


def photo(path, xmp=b"", pixels=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    picture = Image.fromarray(np.full((16, 16, 3), 90, np.uint8) if pixels is None else pixels)
    if path.suffix == ".heic":
        import pillow_heif

        pillow_heif.from_pillow(picture).save(path)
    else:
        picture.save(path, **({"xmp": xmp} if xmp else {}))
    return path
