import random
import shutil
import subprocess
import sys

import numpy as np
import pytest

from semetric import InputError, Taxonomy
from semetric.taxonomy import corpus, wordnet


def test_lcs_gives_the_papers_table_4():
    names = ["cormorant", "penguin", "hummingbird", "horse", "gorilla"]
    similarity = Taxonomy.from_wordnet([f"{name}.n.01" for name in names]).similarity("lcs")
    np.testing.assert_allclose(similarity[0], [1, 0.8462, 0.6923, 0.5714, 0.5333], atol=5e-5)


def test_res_has_the_value_of_nltks_own_ic_file():
    similarity = Taxonomy.from_wordnet(["cormorant.n.01", "penguin.n.01"]).similarity("res")
    assert similarity[0, 1] == pytest.approx(8.033, abs=5e-4)


def test_measures_equal_nltks_on_500_pairs():
    nouns, draw = corpus.nouns(), random.Random(0)
    synsets = list(nouns.all_synsets("n"))
    tangled = [s for s in synsets if len(s.hypernyms() + s.instance_hypernyms()) > 1]
    pairs = [draw.sample(synsets, 2) for _ in range(250)]
    pairs += [draw.sample(tangled, 2) for _ in range(125)]
    for one in draw.sample(tangled, 125):  # close relatives, where the shortest path matters most
        parent = draw.choice(sorted(one.hypernyms() + one.instance_hypernyms()))
        pairs.append([one, draw.choice([parent, *sorted(parent.hyponyms())])])
    _, *rows = map(str.split, corpus.member("ic-semcor-add1.dat").decode().splitlines())
    counts = {int(row[0][:-1]): float(row[1]) for row in rows}
    ic = {"n": counts | {0: max(counts.values())}}  # nltk keeps the total under 0

    taxonomy = Taxonomy.from_wordnet([synset.name() for pair in pairs for synset in pair])
    expected = {
        "path": [a.path_similarity(b) for a, b in pairs],
        "lch": [a.lch_similarity(b) for a, b in pairs],
        "res": [a.res_similarity(b, ic) for a, b in pairs],
    }
    for measure, values in expected.items():
        found = taxonomy.similarity(measure)[0::2, 1::2].diagonal()
        np.testing.assert_allclose(found, values, atol=1e-9, err_msg=measure)


def test_another_ic_file(tmp_path):
    bird = wordnet.synset("bird.n.01").offset()
    (tmp_path / "ic.dat").write_text(f"wnver::x\n1740n 1000 ROOT\n{bird}n 10\n")
    taxonomy = Taxonomy.from_wordnet(["bird.n.01", "n00001740"], str(tmp_path / "ic.dat"))
    assert taxonomy.information[taxonomy.classes[0]] == pytest.approx(np.log(100))


@pytest.mark.parametrize(
    ("label", "concepts"),
    [
        ("Sea_Horse", {"walrus.n.01", "seahorse.n.02"}),
        ("sea horse", {"walrus.n.01", "seahorse.n.02"}),
        ("hot air balloon", {"hot-air_balloon.n.01"}),
        ("049.cormorant", {"cormorant.n.01"}),
        ("n02054036", {"cormorant.n.01"}),
        ("Leopards", {"leopard.n.01", "leopard.n.02"}),
    ],
)
def test_spellings_resolve_alike(label, concepts):
    assert {sense.name() for sense in wordnet.candidates(label)} == concepts


def test_synonyms_and_ancestors_as_classes():
    taxonomy = Taxonomy.from_wordnet(["bird.n.01", "penguin.n.01", "penguin.n.01"])
    np.testing.assert_allclose(taxonomy.similarity("lcs")[1], [9 / 13, 1, 1])


def test_names_of_wordnets_concepts():
    labels = ["n02054036", "pingu"]
    taxonomy = Taxonomy.from_wordnet(["n02054036", "penguin.n.01"])
    assert {"aquatic bird", *labels} <= set(taxonomy.plain_names(labels))
    assert taxonomy.lineage_text(0, labels).endswith(" seabird > n02054036 (cormorant)")
    asked = dict.fromkeys(["Birds", "bird", "bird.n.01", "n01503061"], "bird.n.01")
    asked |= {"fauna": "animal.n.01", "cormorant": "cormorant.n.01", "penguin": "penguin.n.01"}
    assert {name: taxonomy.nodes[taxonomy.find(name, labels)] for name in asked} == asked
    assert taxonomy.find("zebra", labels) is taxonomy.find("run.v.01", labels) is None


def test_a_missing_ic_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"ic\.dat: No such file"):
        Taxonomy.from_wordnet(["bird.n.01"], str(tmp_path / "ic.dat"))


def test_a_group_writable_install_with_no_home(tmp_path, monkeypatch):
    folder = shutil.copytree(corpus.ARCHIVE.parent, tmp_path / "wordnet")
    folder.chmod(0o775)
    (folder / "nouns.zip").chmod(0o664)
    monkeypatch.setenv("HOME", str(tmp_path / "nowhere"))
    code = """
import pathlib, sys, nltk
from semetric.taxonomy import corpus, wordnet
before = list(nltk.data.path)
corpus.ARCHIVE = pathlib.Path(sys.argv[1])
print(wordnet.synset("n02054036").name(), nltk.data.path == before)
print(getattr(sys.modules.get("nltk.pathsec"), "ENFORCE", True))
"""
    output = subprocess.check_output([sys.executable, "-c", code, folder / "nouns.zip"], text=True)
    assert output.split() == ["cormorant.n.01", "True", "True"]
    assert not (tmp_path / "nowhere").exists()


def test_a_changed_archive_is_refused(tmp_path, monkeypatch):
    (tmp_path / "nouns.zip").write_bytes(corpus.ARCHIVE.read_bytes() + b" ")
    monkeypatch.setattr(corpus, "ARCHIVE", tmp_path / "nouns.zip")
    with pytest.raises(InputError, match="damaged or was changed"):
        corpus._archive.__wrapped__()
