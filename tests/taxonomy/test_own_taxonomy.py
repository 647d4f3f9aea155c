import subprocess
import sys
import unicodedata
from itertools import permutations

import numpy as np
import pytest

from semetric import InputError
from semetric.dataset.taxonomy_files.placement import label_words, place
from semetric.dataset.taxonomy_files.source import (
    keyword_parents,
    other_concepts,
    read_taxonomy_source,
)

LABELS, COUNTS = ["cup", "jug", "axe"], [1, 3, 4]


def taxonomy_source(tmp_path, text):
    (tmp_path / "tree.csv").write_text(text, encoding="utf-8")
    return read_taxonomy_source(str(tmp_path / "tree.csv"))


def read(tmp_path, text, labels=LABELS):
    return place(taxonomy_source(tmp_path, text), labels, COUNTS[: len(labels)]).taxonomy


def lineages(tmp_path, text, labels):
    taxonomy = place(taxonomy_source(tmp_path, text), labels).taxonomy
    return [taxonomy.lineage_text(own, labels) for own in range(len(labels))]


@pytest.mark.parametrize(
    "text",
    [
        "child,parent\ncup,vessel\njug,vessel\nvessel,thing\naxe,thing\n",
        "\ufeffMy tree\r\n Parent ;CHILD\r\nvessel;cup\r\nvessel;jug\r\n"
        ";\r\nthing;vessel\r\nthing;axe\r\n",
        "child,parent\ncup,vessel\njug,vessel\nvessel,\naxe,\n",  # two roots
        "kind,family,name\nthing,vessel,cup\nthing,vessel,jug\nthing,,axe\nthing,toy,unused\n",
        "name\tfamily\tkind\ncup\tvessel\tthing\njug\tvessel\tthing\naxe\t\tthing\n",
        "kind,family,name\nthing,vessel,cup\nthing,vessel,jug\nthing,axe,\n",
        "name,parent\ncup,vessel\njug,vessel\nvessel,thing\naxe,thing\nthing,NA\n",
        "Exported,today\nParent Name,Label\nvessel,cup\nvessel,jug\nthing,vessel\nthing,axe\n",
        "from,to\ncup,vessel\njug,vessel\nvessel,thing\naxe,thing\n",
        "id,name,parent\n1,cup,vessel\n2,jug,vessel\n3,vessel,thing\n4,axe,thing\n",
        "id,name,parent\n1,thing,0\n2,vessel,1\n3,cup,2\n4,jug,2\n5,axe,1\n",
        ",id,parent_id,title\n0,1,,thing\n1,2,1.0,vessel\n2,3,2.0,cup\n3,4,2.0,jug\n4,5,1.0,axe\n",
        "code,name,parentId\nT,thing,NULL\nV,vessel,T\nC,cup,V\nJ,jug,V\nA,axe,T\n",
        "label,parent,grandparent\ncup,vessel,thing\njug,vessel,thing\naxe,thing,\n",
        "id,kind,family,name\n1,thing,vessel,cup\n2,thing,vessel,jug\n3,thing,,axe\n",
        "sku,kind,family,name\nA1,thing,vessel,cup\nA2,thing,vessel,jug\nA3,thing,,axe\n",
        "id,label,kind,family\n1,cup,thing,vessel\n2,jug,thing,vessel\n3,axe,thing,NA\n",
        "kind,family,name,notes\nthing,vessel,cup,old\nthing,vessel,jug,old\nthing,N/A,axe,\n",
    ],
)
def test_every_form_gives_the_measures_worked_out_by_hand(tmp_path, text):
    taxonomy = read(tmp_path, text)
    expected = {
        "path": [1, 1 / 3, 1 / 4],
        "lch": -np.log(np.array([1, 3, 4]) / 6),
        "res": [np.log(8), np.log(2), 0],
        "lcs": [1, 1 / 2, 0],
        "min-depth": [1 / 2, 1 / 2, 1],
    }
    for measure, values in expected.items():
        np.testing.assert_allclose(taxonomy.similarity(measure)[0], values, err_msg=measure)


def test_one_rank_name_in_two_branches_is_two_nodes(tmp_path):
    text = "a,b,c\nkitchen,other,cup\nkitchen,pouring,jug\nshed,other,axe\n"
    np.testing.assert_allclose(read(tmp_path, text).similarity("lcs")[0], [1, 1 / 3, 0])


@pytest.mark.parametrize("typed", ["Vessel", "vessel.", "ｖｅｓｓｅｌ"])
@pytest.mark.parametrize(
    "form", ["child,parent\ncup,{}\njug,vessel\naxe,tool", "a,b\n{},cup\nvessel,jug\ntool,axe"]
)
def test_one_name_in_two_spellings_is_named(tmp_path, form, typed):
    with pytest.raises(InputError, match=f"'{typed}'.* look alike"):
        read(tmp_path, form.format(typed))


def test_a_name_may_stand_above_its_namesake(tmp_path):
    text = "a,b,c\nVessel,vessel,cup\nVessel,vessel,jug\ntool,Axe,axe"
    np.testing.assert_allclose(read(tmp_path, text).similarity("lcs")[0], [1, 2 / 3, 0])


def test_several_parents(tmp_path):
    text = "child,parent\ncup,vessel\ncup,prize\njug,vessel\naxe,prize\n"
    np.testing.assert_allclose(read(tmp_path, text).similarity("path")[0], [1, 1 / 3, 1 / 3])


def test_a_cycle_and_a_missing_label_are_named(tmp_path):
    with pytest.raises(InputError, match=r"tree\.csv.*cycle") as raised:
        read(tmp_path, "child,parent\ncup,vessel\nvessel,pot\npot,vessel\n", ["cup"])
    assert "vessel" in str(raised.value) and "pot" in str(raised.value)
    with pytest.raises(InputError, match="lacks 'jug', 'axe'"):
        read(tmp_path, "child,parent\ncup,vessel\n")


ANIMALS = {
    "cat": ("Animalia", "Carnivora", "Felidae"),
    "lion": ("Animalia", "Carnivora", "Felidae"),
    "dog": ("Animalia", "Carnivora", "Canidae"),
    "rat": ("Animalia", "Rodentia", "Muridae"),
}


@pytest.mark.parametrize("order", list(permutations(range(4))))
@pytest.mark.parametrize("header", ["label,kingdom,order,family", "tier,reich,ordnung,familie"])
def test_ranks_in_any_order_give_the_true_tree(tmp_path, header, order):
    rows = [header.split(","), *([label, *ranks] for label, ranks in ANIMALS.items())]
    text = "\n".join(",".join(row[column] for column in order) for row in rows)
    expected = [" > ".join([*ranks, label]) for label, ranks in ANIMALS.items()]
    if header.startswith("tier") and order in [(1, 3, 2, 0), (2, 1, 3, 0)]:
        # Under unknown headings, these could as well be in order with one namesake.
        assert "separate node" in place(taxonomy_source(tmp_path, text), list(ANIMALS)).notices[0]
    else:
        assert lineages(tmp_path, text, list(ANIMALS)) == expected


def test_headings_decide_where_the_rows_cannot(tmp_path):
    text = (
        "label,kingdom,order,family\ncat,Animalia,Carnivora,Felidae\noak,Plantae,Fagales,Fagaceae"
    )
    assert lineages(tmp_path, text, ["cat", "oak"])[0] == "Animalia > Carnivora > Felidae > cat"


def test_labels_above_the_narrowest_rank(tmp_path):
    text = "a,b,c\nfood,fruit,fig\nfood,fruit,date\nfood,nut,pecan\ntool,axe,adze"
    assert lineages(tmp_path, text, ["fruit", "axe"]) == ["food > fruit", "tool > axe"]


def test_labels_may_be_the_ids(tmp_path):
    text = "id,name,parent_id\n1,vessel,\n2,cup,1\n3,jug,1"
    assert lineages(tmp_path, text, ["2", "3"]) == ["1 > 2", "1 > 3"]
    text = "id,name,kind\n1,cup,vessel\n2,jug,vessel"
    assert lineages(tmp_path, text, ["1", "2"]) == ["vessel > 1", "vessel > 2"]
    assert other_concepts(taxonomy_source(tmp_path, "code,kind\n7,pot\n8,pot")) == ["7", "8", "pot"]


def test_na_is_an_empty_rank_and_still_a_label(tmp_path):
    text = "a,b,c\nkitchen,NA,cup\nkitchen,NA,NA\nshed,axe,NA"
    found = lineages(tmp_path, text, ["cup", "NA", "axe"])
    assert found == ["kitchen > cup", "kitchen > NA", "shed > axe"]
    text = "child,parent\nNA,region\nEU,region\nregion,NA\nmoon,NA"
    assert lineages(tmp_path, text, ["NA", "EU", "moon"]) == ["region > NA", "region > EU", "moon"]


def test_na_with_a_parent_of_its_own_is_a_name(tmp_path):
    text = "child,parent\nusa,NA\nNA,world"
    assert lineages(tmp_path, text, ["usa"]) == ["world > NA > usa"]


SPECIES = "genus,species,label\nAthene,noctua,owl\nPyrophorus,noctua,beetle"


def test_one_species_word_under_two_genera(tmp_path):
    assert read(tmp_path, SPECIES, ["owl", "beetle"]).similarity("lcs")[0, 1] == 0
    text = "species,genus\nnoctua,Athene\nnoctua,Pyrophorus"
    found = lineages(tmp_path, text, ["Athene noctua", "pyrophorus_noctua"])
    assert found == ["Athene > Athene noctua", "Pyrophorus > pyrophorus_noctua"]
    with pytest.raises(InputError, match="'noctua' is a species of 'Athene', 'Pyrophorus'"):
        read(tmp_path, text, ["noctua"])


def test_namesakes_with_ids_stay_apart(tmp_path):
    text = "id,name,parent_id\n1,Athene,\n2,noctua,1\n3,owl,2\n4,noctua,\n5,beetle,4"
    taxonomy = read(tmp_path, text, ["owl", "beetle"])
    assert taxonomy.similarity("lcs")[0, 1] == 0
    with pytest.raises(InputError, match=r"'noctua \(4\)', 'noctua \(2\)'"):
        taxonomy.find("noctua", ["owl", "beetle"])


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        (SPECIES.replace("genus,species", "gattung,art"), "read as gattung > art > label, with"),
        ("label,a,b\nowl,animal,bird\nbeetle,animal,insect", "read as a > b > label. If"),
        (SPECIES, "separate node for each place of 'noctua'"),
        ("child,parent\nowl,x\nbeetle,x\nx,Athene\nx,Pyrophorus", "several parents: 'x'"),
        ("a,b,c\nbird,NA,owl\ninsect,NA,beetle", "'NA' is read as an empty cell"),
        ("author,b,c\nx,bird,owl\ny,insect,beetle", "'author' not taken for a rank"),
        ("child,parent,realm\nowl,bird,x\nbeetle,insect,x", "'realm' not used"),
    ],
)
def test_a_reading_that_could_be_another_is_told(tmp_path, text, notice):
    (found,) = place(taxonomy_source(tmp_path, text), ["owl", "beetle"]).notices
    assert found.startswith("tree.csv: ") and notice in found


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("vessel,thing\ncup,vessel\njug,vessel", "put a header above it"),
        ("label,path\ncup,thing > vessel\njug,thing > vessel", "several names in a cell"),
        ("name,parent1,parent2\ncup,vessel,prize\njug,vessel,", "a row for each parent"),
        ("id,name,parent_id\n1,vessel,\n2,cup,1\n3,jug,9", "'9' is the id of no row"),
        ("id,name,parent_id\n1,vessel,\n2,cup,1\n2,jug,1", "'2' is both 'cup' and 'jug'"),
        ("id,name\n1,cup\n2,jug", "at least two columns of ranks"),
        ("child,parent\nCup,vessel\njug,vessel", r"lacks 'cup' \(it has 'Cup'\)"),
    ],
)
def test_what_cannot_be_read_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=rf"tree\.csv: .*{cause}"):
        read(tmp_path, text, ["cup", "jug"])


@pytest.mark.parametrize("use", [place, keyword_parents])
def test_huge_faults_get_a_short_refusal(tmp_path, use):
    ranks = [f"n{level}" for level in range(599, -1, -1)]
    tables = [
        ("600 levels", "child,parent\n" + "".join(f"n{n},n{n + 1}\n" for n in range(599))),
        ("600 levels", ",".join(f"rank{name}" for name in ranks) + "\n" + ",".join(ranks)),
        ("cycle", "child,parent\n" + "".join(f"n{n},n{(n + 1) % 50000}\n" for n in range(50000))),
    ]
    for cause, text in tables:
        with pytest.raises(InputError, match=cause) as raised:
            use(taxonomy_source(tmp_path, text), ["n0"])
        assert len(str(raised.value)) < 200


def test_more_labels_are_placed_without_the_file(tmp_path):
    first = place(
        taxonomy_source(tmp_path, "child,parent\ncup,vessel\njug,vessel\naxe,tool"), ["cup"]
    )
    (tmp_path / "tree.csv").unlink()
    labels = ["cup", "jug", "kite"]
    later = place(first.taxonomy_source, labels, lenient=True)
    np.testing.assert_allclose(later.taxonomy.similarity("lcs")[0], [1, 1 / 2, 0])
    assert "lacks 'kite'" in later.notices[0]
    assert other_concepts(first.taxonomy_source) == ["axe", "cup", "jug", "tool", "vessel"]


def test_keywords_get_their_ancestors_in_their_own_spelling(tmp_path):
    tree = taxonomy_source(tmp_path, "a,b,c\nNature,Water,Sea\nNature,Water,lake\nNature,,möwe")
    gull = unicodedata.normalize("NFD", "möwe")
    edges = keyword_parents(tree, ["sea", "water", gull, "car"])
    assert sorted(edges) == [(gull, "Nature"), ("sea", "water"), ("water", "Nature")]
    assert keyword_parents(read_taxonomy_source("flat"), ["sea"]) == []


def test_labels_in_plain_words(tmp_path):
    labels = ["049.sea_lion", "7-up"]
    tree = taxonomy_source(tmp_path, "a,b,c\nall,SEA_LIFE,049.sea_lion\nall,,7-up")
    assert label_words(place(tree, labels), labels) == [("sea lion", "SEA LIFE"), ("7 up", "")]


def test_wordnets_settings_cannot_go_with_a_taxonomy():
    with pytest.raises(InputError, match="'within' is for WordNet"):
        read_taxonomy_source("flat", within="animal.n.01")


def test_placing_without_wordnet_imports_neither_nltk_nor_pandas():
    code = (
        "import sys; from semetric.dataset.taxonomy_files.placement import *;"
        "place(TaxonomySource('flat'), ['a', 'b']); print({'nltk', 'pandas'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
