import random

import nltk
import numpy as np
import pytest
from nltk.corpus.reader.wordnet import WordNetICCorpusReader

from semetric import InputError, Taxonomy
from semetric.dataset.concepts import concepts_or_draft, resolve
from semetric.taxonomy import wordnet


def test_lcs_gives_the_papers_table_4():
    names = ["cormorant", "penguin", "hummingbird", "horse", "gorilla"]
    similarity = Taxonomy.from_wordnet([f"{name}.n.01" for name in names]).similarity("lcs")
    np.testing.assert_allclose(similarity[0], [1, 0.8462, 0.6923, 0.5714, 0.5333], atol=5e-5)


def test_res_has_the_value_of_nltks_own_ic_file():
    similarity = Taxonomy.from_wordnet(["cormorant.n.01", "penguin.n.01"]).similarity("res")
    assert similarity[0, 1] == pytest.approx(8.033, abs=5e-4)


def test_measures_equal_nltks_on_500_pairs():
    nouns, draw = wordnet.nouns(), random.Random(0)
    synsets = list(nouns.all_synsets("n"))
    tangled = [s for s in synsets if len(s.hypernyms() + s.instance_hypernyms()) > 1]
    pairs = [draw.sample(synsets, 2) for _ in range(250)]
    pairs += [draw.sample(tangled, 2) for _ in range(125)]
    for one in draw.sample(tangled, 125):  # close relatives, where the shortest path matters most
        parent = draw.choice(sorted(one.hypernyms() + one.instance_hypernyms()))
        pairs.append([one, draw.choice([parent, *sorted(parent.hyponyms())])])
    root = nltk.data.ZipFilePathPointer(str(wordnet.FOLDER / "nouns.zip"), "wordnet/")
    ic = WordNetICCorpusReader(root, ["ic-semcor-add1.dat"]).ic("ic-semcor-add1.dat")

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
        ("049.cormorant", {"cormorant.n.01"}),
        ("n02054036", {"cormorant.n.01"}),
        ("Leopards", {"leopard.n.01", "leopard.n.02"}),
    ],
)
def test_spellings_resolve_alike(label, concepts):
    assert {sense.name() for sense in wordnet.candidates(label)} == concepts


def test_open_labels_get_one_message_and_a_file_to_edit(tmp_path):
    labels, draft = ["crane", "penguin", "qwxz", "tiger"], tmp_path / "concepts.csv"
    with pytest.raises(InputError) as raised:
        concepts_or_draft(labels, {}, str(draft))
    for part in (
        "'crane' has several",
        "crane.n.05: large long-necked",
        "'qwxz' has no",
        "'tiger'",
    ):
        assert part in str(raised.value)
    assert "penguin" not in str(raised.value)

    edited = (
        draft.read_text()
        .replace("crane,,", "crane,crane.n.05,")
        .replace("qwxz,,", "qwxz,emu.n.02,")
    )
    draft.write_text(edited)
    with pytest.raises(InputError, match=r"concepts-2\.csv"):
        concepts_or_draft(labels, {"concepts": str(draft)}, str(draft))
    assert draft.read_text() == edited
    found = concepts_or_draft(labels, {"concepts": str(draft), "within": "animal.n.01"}, str(draft))
    assert found == ["crane.n.05", "penguin.n.01", "emu.n.02", "tiger.n.02"]


@pytest.mark.parametrize(
    ("concept", "cause"),
    [
        ("run.v.01", "not a noun"),
        ("red.s.01", "not a noun"),
        ("n02054037", "not in WordNet 3.0"),
        ("n99999999", "not in WordNet 3.0"),
        ("bird.n.99", "not in WordNet 3.0"),
        ("bird.n.00", "not in WordNet 3.0"),
    ],
)
def test_a_wrong_concept_names_its_label(concept, cause, tmp_path):
    (tmp_path / "c.csv").write_text(f"label,concept\nmine,{concept}\n")
    message = resolve(["mine"], {"concepts": str(tmp_path / "c.csv")}).message("")
    assert "'mine'" in message and concept in message and cause in message


def test_synonyms_and_ancestors_as_classes():
    taxonomy = Taxonomy.from_wordnet(["bird.n.01", "penguin.n.01", "penguin.n.01"])
    np.testing.assert_allclose(taxonomy.similarity("lcs")[1], [9 / 13, 1, 1])
