"""Sidecars in darktable itself, driven from its command line."""

import shutil
import struct
import subprocess

import numpy as np
import pytest
from PIL import Image

from photo_files import packet, photo
from semetric.dataset.photo_metadata.sidecar_writing import SidecarWriter
from semetric.dataset.photo_metadata.xmp import Packet
from semetric.dataset.sources.libraries import read_library

pytestmark = pytest.mark.skipif(not shutil.which("darktable-cli"), reason="needs darktable")

PREDICTED = [("Places", "Paris, France"), ("black/white",), ("Nature", "sea")]
EXPOSURE = struct.pack("<iffffi", 0, 0, 1.5, 50, -4, 0).hex()
BRIGHTER = f"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:darktable="http://darktable.sf.net/"
 darktable:xmp_version="5" darktable:auto_presets_applied="1" darktable:history_end="1"
 darktable:iop_order_version="2"><darktable:history><rdf:Seq>
<rdf:li darktable:num="0" darktable:operation="exposure" darktable:enabled="1"
 darktable:modversion="6" darktable:params="{EXPOSURE}" darktable:multi_name=""
 darktable:multi_priority="0"/>
</rdf:Seq></darktable:history></rdf:Description></rdf:RDF></x:xmpmeta>"""


def export(root, folder, into, *options):
    """Import a folder into the library, which saves its sidecars, and export its photos."""
    (root / into).mkdir()
    core = "--configdir config --cachedir cache --library library.db --disable-opencl --conf"
    command = ["darktable-cli", folder, f"{into}/$(FILE_NAME)", "--out-ext", "jpg", "--core"]
    command += [*core.split(), "write_sidecar_files=on import", *options]
    subprocess.run(command, cwd=root, check=True, capture_output=True, timeout=300)


def pixels(path):
    return np.asarray(Image.open(path))


def labels(folder):
    return {item.id: item.tags for item in read_library(str(folder)).items}


def predict(*paths):
    return [SidecarWriter().add(str(path), PREDICTED) for path in paths]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """Photos pass through the library once, and their exports do so too."""
    root = tmp_path_factory.mktemp("darktable")
    for name in ("bright", "tagged", "known"):
        photo(root / f"photos/{name}.jpg", packet(["own"]), np.full((64, 64, 3), 110, np.uint8))
    (root / "photos/bright.jpg.xmp").write_text(BRIGHTER)
    predict(root / "photos/tagged.jpg")
    export(root, "photos", "exports")
    shutil.copy(root / "exports/bright.jpg", root / "exports/bright-tagged.jpg")
    predict(root / "exports/bright-tagged.jpg")
    export(root, "exports", "again")
    return root


def test_a_tagged_export_is_rendered_as_the_untagged_one(root):
    assert b"darktable:history" in (root / "exports/bright.jpg").read_bytes()
    assert pixels(root / "exports/bright.jpg").mean() > 160
    assert np.array_equal(*(pixels(root / f"again/{n}.jpg") for n in ("bright", "bright-tagged")))


def test_the_library_turns_no_prediction_into_a_label(root):
    saved = Packet((root / "photos/tagged.jpg.xmp").read_bytes())
    assert "Exiv2" in saved.toolkit and "Nature|sea" in saved.values("lr:hierarchicalSubject")
    assert predict(root / "photos/tagged.jpg") == [False]
    for folder in ("photos", "exports", "again"):
        found = labels(root / folder)
        assert found["tagged.jpg"] == ("own",) and set(found.values()) == {("own",)}


def test_predictions_that_the_library_saves_over_are_written_again(root):
    path, sidecar = root / "photos/known.jpg", root / "photos/known.jpg.xmp"
    predict(path)
    rating = 'for _, image in ipairs(require("darktable").database) do image.rating = 4 end'
    export(root, "photos/bright.jpg", "later", "--luacmd", rating)
    assert Packet(sidecar.read_bytes()).values("dc:subject") == ["own"]
    assert labels(root / "photos")["known.jpg"] == ("own",)
    assert predict(path) == [True] and "sea" in Packet(sidecar.read_bytes()).values("dc:subject")
