"""`semetric describe` writes what `--embeddings` takes."""

import numpy as np
import pytest
from click.testing import CliRunner

import semetric
from projects import class_folders
from semetric.cli.describe import command

pytestmark = pytest.mark.filterwarnings("ignore::semetric.InputWarning")


@pytest.fixture
def photos(tmp_path):
    class_folders(tmp_path / "photos", ["a", "=b, é"], 5)
    return tmp_path / "photos"


@pytest.mark.parametrize("name", ["v.h5", "v.npy", "v.csv"])
def test_the_file_gives_the_model_that_the_pictures_give(name, photos, tmp_path):
    file = str(tmp_path / name)
    CliRunner().invoke(
        command, [str(photos), "-o", file, "--features", "gist"], catch_exceptions=False
    )
    imported = semetric.fit(photos, embeddings={"x": file}, taxonomy="flat")
    computed = semetric.fit(photos, features="gist", taxonomy="flat")
    stored = (model.classifier.training.vectors[0] for model in (imported, computed))
    np.testing.assert_array_equal(*stored)
    answers = imported.predict(photos, embeddings={"x": file}), computed.predict(photos)
    assert [a.label for a in answers[0]] == [a.label for a in answers[1]]


def test_unreadable_images_are_named_and_a_codebook_is_refused(photos):
    (photos / "a" / "bad.png").write_bytes(b"no")
    with pytest.raises(semetric.InputError, match=r"bad\.png"):
        semetric.describe(photos, features="color")
    table = semetric.describe(photos, features="color", skip_unreadable=True)
    assert table.shape == (10, 256) and "a/0.png" in table.index
    with pytest.raises(semetric.InputError, match="must learn from training images"):
        semetric.describe(photos, features="sift")
