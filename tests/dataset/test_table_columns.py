"""What a table's cells and columns are read as: lists, repeats, roles, ranks and fields."""

import numpy as np
import pandas as pd
import pytest

from exports import GUESSED, picture, write_csv, write_xlsx
from semetric import InputError
from semetric.dataset.data import read_data
from semetric.dataset.sources.image_lists import list_images
from semetric.dataset.table import field_column
from semetric.dataset.taxonomy_files.placement import lineage_names, place
from semetric.dataset.taxonomy_files.source import keyword_parents, read_taxonomy_source

pytestmark = pytest.mark.filterwarnings("ignore::semetric.errors.InputWarning")

TREE = {
    "Trunk": ("Apparel", "Innerwear"),
    "Briefs": ("Apparel", "Innerwear"),
    "Shirts": ("Apparel", "Topwear"),
    "Watches": ("Accessories", "Watches"),
    "Straps": ("Accessories", "Watches"),
    "Belts": ("Accessories", "Belts"),
}
LINEAGES = {label: (*above, label) for label, above in TREE.items()}


def shop():
    rows = [
        (f"{label}{n}.jpg", *above, label, ["Red", "Blue", ""][n % 3], ["Casual", "Formal"][n % 2])
        for label, above in TREE.items()
        for n in range(6)
    ]
    return pd.DataFrame(rows, columns=["path", "department", "family", "label", "colour", "usage"])


def column(name, cells, **options):
    frame = pd.DataFrame({"path": [f"{n:02}.jpg" for n in range(len(cells))], name: cells})
    return read_data(frame, **options)


def said(data):
    return "\n".join(data.listing.notices)


def lineages(source, labels=tuple(TREE), lenient=False):
    taxonomy = place(source, labels, lenient=lenient).taxonomy
    names = lineage_names(taxonomy, labels, source)
    found = [tuple(names[node] for node in line[1:]) for line in taxonomy.lineages()]
    return dict(zip(labels, found, strict=True))


@pytest.mark.parametrize("name", ["labels", "label"])
@pytest.mark.parametrize(
    "cell",
    [
        "['gull' 'blue sky']",
        "['gull'\n 'blue sky']",
        "[np.str_('gull'), np.str_('blue sky')]",
        "array(['gull', 'blue sky'], dtype=object)",
        "('gull', 'blue sky')",
        "{'gull', 'blue sky'}",
        '["gull","blue sky", null]',
        'c("gull", "blue sky")',
        '{"choices": ["gull", "blue sky"]}',
        "{'choices': ['gull', 'blue sky']}",
        '[{"x": 3, "rectanglelabels": ["gull"]}, {"x": 9, "rectanglelabels": ["blue sky"]}]',
        "[gull, blue sky]",
        '{gull,"blue sky"}',
        ["gull", "blue sky"],
        np.array(["gull", "blue sky"]),
        {"choices": ["gull", "blue sky"]},
    ],
)
def test_a_list_in_a_cell_gives_its_keywords(name, cell):
    table = column(name, [cell, "['gull']", "[]"]).table
    assert table["tags"].tolist() == ["blue sky|gull", "gull", ""] and not table["label"].any()


def test_a_lists_entries_come_back_unchanged():
    words = ["it's", 'a "b"', "Paris, France", "Möwe", "a\\b", "007"]
    for cell in (repr(words), str(np.array(words)), pd.Series(words).to_json(orient="values")):
        assert column("labels", [cell]).listing.items[0].tags == tuple(sorted(words))
    assert column("labels", ["[ 3 12]", "[3, 4]"]).table["tags"].tolist() == ["12|3", "3|4"]


def test_lists_of_one_are_classes_and_names_in_brackets_are_names():
    cells = ["['cat']", '{"choices": ["dog"]}', "[unknown]", "(other)", "{x}"]
    assert column("label", cells).table["label"].tolist() == ["cat", "dog", *cells[2:]]


def test_a_record_without_labels_is_refused():
    with pytest.raises(InputError, match="'labels': cannot tell the labels in"):
        column("labels", ['{"gull": 0.9, "sky": 0.2}'])


COMBINATIONS = [["clear"], ["clear", "road"], ["haze", "road"], ["clear", "haze", "road"]]


def test_keywords_parted_by_spaces_are_split_and_named():
    data = column("labels", list(map(" ".join, COMBINATIONS)))
    assert [list(item.tags) for item in data.listing.items] == COMBINATIONS
    assert "split at ' '" in said(data)
    names = ["sea lion", "polar bear", "gull"]
    data = column("labels", names)
    assert data.table["tags"].tolist() == names and not said(data)


@pytest.mark.parametrize("sign", ["|", ", ", ";", " "])
def test_classes_that_are_combinations_are_named_with_the_remedy(sign):
    cells = list(map(sign.join, COMBINATIONS))
    assert "3 class names kept whole" in said(column("label", cells))
    data = column("label", cells, columns=["labels=label"])
    assert [list(item.tags) for item in data.listing.items] == COMBINATIONS


def test_ordinary_class_names_are_not_doubted():
    assert not said(column("label", ["sea lion", "lion", "Paris, France", "Larus canus", "Larus"]))


def test_rows_of_one_image_are_read_as_one():
    frame = pd.DataFrame({"path": ["a", "./a", "b"], "label": ["x", "", "y"], "labels": [*"pqr"]})
    data = read_data(frame)
    assert data.table[["label", "tags"]].values.tolist() == [["x", "p|q"], ["y", "r"]]
    assert "1 image in several rows" in said(data)
    with pytest.raises(InputError, match="rows 0, 1: 'a' is repeated, with the split 'test', 'tr"):
        read_data(frame.assign(split=["train", "test", "test"]))


def test_a_model_decides_whether_several_labels_are_keywords():
    frame = pd.DataFrame({"path": [*"aabbcc"], "label": [*"xyxyxy"]})
    assert read_data(frame[:2], labels="keywords", remembered=True).table["tags"][0] == "x|y"
    with pytest.raises(InputError, match="'a' is repeated"):
        read_data(frame, labels="folders", remembered=True)


@pytest.mark.parametrize("name", ["no_label", "Unlabeled", "_unlabelled", "NoCategory"])
def test_a_folder_of_unlabelled_pictures_is_no_class(name, tmp_path):
    for folder in ("cat", "dog", name):
        picture(tmp_path / "train" / folder / "1.png", GUESSED)
    data = read_data(tmp_path)
    assert data.table["label"].tolist() == ["cat", "dog"] and not data.listing.imageless
    assert f"left out 1 folder of pictures without a label: 'train/{name}'" in said(data)


def test_unused_columns_are_named_with_the_options_that_use_them():
    assert said(read_data(shop().assign(semetric_sample="5"))) == (
        "columns not used: 'department', 'family', 'colour', 'usage'. --ranks department,family "
        "gives the taxonomy. --field colour --field usage predicts further columns"
    )
    assert not said(read_data(shop(), ranks="department,family", fields=["colour", "usage"]))


def test_predicts_own_table_is_named_as_such():
    assert "output of predict" in said(read_data(shop().assign(confidence=0.5, neighbours="a")))


def test_columns_take_roles():
    frame = pd.DataFrame({"Photo": ["1.jpg"], "Type": ["cap"], "label": ["Acme"], "SKU": ["7"]})
    data = read_data(frame, columns=["path=photo", "label=Type", "group=sku"])
    assert data.table[["id", "label", "group"]].values.tolist() == [["1.jpg", "cap", "7"]]
    assert not said(data)
    by_id = read_data(shop(), {"v": np.eye(36)}, columns={"id": "path", "label": "family"})
    assert by_id.listing.by_id and by_id.vectors("v", ["Trunk1.jpg"]).argmax() == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"columns": ["label"]}, "takes ROLE=COLUMN"),
        ({"columns": {"type": "label"}}, "takes ROLE=COLUMN"),
        ({"columns": {"label": "kind"}}, "no column 'kind' among 'path', 'department'"),
        ({"fields": ["color"]}, "no column 'color'"),
        ({"fields": ["colour", "Colour"]}, "name each of the fields once"),
        ({"fields": ["label"]}, "'label' cannot be a field"),
        ({"ranks": "department,usage"}, "'usage' is no rank.*--field usage"),
    ],
)
def test_a_wrong_option_names_the_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        read_data(shop(), **options)


def test_an_empty_cell_is_unlabelled_for_its_field_alone():
    frame = shop()[:4].assign(colour=["Red", None, "", "NA"])
    table = read_data(frame, fields=["colour", "usage"]).table
    assert table[field_column("colour")].tolist() == ["Red", "", "", "NA"]
    assert table[field_column("usage")].all() and table["label"].all()


def test_a_later_table_may_lack_what_the_model_remembers():
    options = {"columns": {"label": "type"}, "ranks": "department,family", "remembered": True}
    data = read_data(shop()[["path", "colour"]], fields=["colour", "usage"], **options)
    assert data.options.fields == ("colour",) and data.taxonomy_source is None
    assert "lacks 'type', 'department', 'family', 'usage'" in said(data)


@pytest.mark.parametrize(
    "ranks", ["department,family", "family,department", "department,family,label"]
)
def test_a_lineage_has_a_value_for_each_rank(ranks):
    data = read_data(shop(), ranks=ranks)
    assert lineages(data.taxonomy_source) == LINEAGES
    assert data.options.ranks == ("department", "family")


def test_misfiled_and_empty_ranks():
    frame = shop()
    frame.loc[0, "family"], frame.loc[1:4, "department"] = "Topwear", ""
    frame.loc[frame["label"].isin(["Shirts", "Briefs"]), "family"] = "NA"
    data = read_data(frame, ranks="department,family")
    gaps = {label: ("Apparel", label, label) for label in ("Shirts", "Briefs")}
    assert lineages(data.taxonomy_source) == LINEAGES | gaps
    assert "1 label filed in several places" in said(data) and "2 labels with an empty" in said(
        data
    )


def test_later_rows_grow_the_taxonomy():
    first = read_data(shop(), ranks="department,family").taxonomy_source
    rows = [("a", "Apparel", "Topwear", "Ties"), ("b", "Apparel", "Belts", "Belts")]
    frame = pd.DataFrame([*rows, ("c", "", "", "Trunk")], columns=shop().columns[:4])
    later = read_data(frame, ranks="department,family", remembered=True).taxonomy_source
    grown, notices = first.grown(later)
    changed = {row[3]: row[1:] for row in rows} | {"Hats": ("Hats",) * 3}
    assert lineages(grown, [*TREE, "Ties", "Hats"], lenient=True) == LINEAGES | changed
    assert notices == ["1 label moved in the taxonomy: 'Apparel > Belts > Belts'"]


@pytest.mark.parametrize("label", ["label", "type"])
def test_a_catalogue_as_the_taxonomy_gives_the_tree_of_its_ranks(label, tmp_path):
    shop().rename(columns={"label": label}).to_csv(tmp_path / "shop.csv", index=False)
    source, by_ranks = read_taxonomy_source(str(tmp_path / "shop.csv")), "department,family"
    placed = place(source, list(TREE))
    assert lineages(source) == LINEAGES
    assert "'path', 'colour', 'usage' not taken for a rank" in placed.notices[0]
    ranked = place(read_data(shop(), ranks=by_ranks).taxonomy_source, list(TREE))
    assert placed.taxonomy == ranked.taxonomy


def test_a_column_that_crosses_the_ranks_is_none_even_with_a_row_per_label(tmp_path):
    frame = shop().drop_duplicates("label")[["department", "family", "label"]]
    frame.insert(2, "usage", ["Casual", "Formal"] * 2 + ["Casual"] * 2)
    frame.to_csv(tmp_path / "t.csv", index=False)
    assert lineages(read_taxonomy_source(str(tmp_path / "t.csv"))) == LINEAGES


def test_a_table_in_which_nothing_nests_is_no_taxonomy(tmp_path):
    shop()[["label", "colour", "usage"]].to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(InputError, match="'colour', 'usage' cannot be ranks"):
        lineages(read_taxonomy_source(str(tmp_path / "t.csv")))


def test_a_keyword_stays_above_those_of_the_family_that_it_names(tmp_path):
    shop()[["department", "family", "label"]].to_csv(tmp_path / "t.csv", index=False)
    edges = keyword_parents(read_taxonomy_source(str(tmp_path / "t.csv")), ["Watches", "Straps"])
    assert sorted(edges) == [("Straps", "Watches"), ("Watches", "Accessories")]


def test_inaturalists_taxonomy(tmp_path):
    taxa = [(1, 48460, "Animalia", ""), (3, 1, "Aves", ""), (4, 3, "Larus", "Larus")]
    taxa += [(5, 4, "Larus canus", "Larus"), (6, 1, "Sus", "Sus")]
    url = "https://www.inaturalist.org/taxa/{}".format
    header = "id,taxonID,identifier,parentNameUsageID,kingdom,genus,scientificName,taxonRank"
    rows = [
        [n, url(n), url(n), url(up), "Animalia", genus, name, "x"] for n, up, name, genus in taxa
    ]
    source = read_taxonomy_source(str(write_csv(tmp_path / "t.csv", [header.split(","), *rows])))
    found = lineages(source, ["Larus canus", "Sus"])
    assert found == {"Larus canus": ("Aves", "Larus", "Larus canus"), "Sus": ("Sus",)}


def test_a_workbook_reads_as_it_looks(tmp_path):
    rows = [["Stock"], [], ["Path", "family", "label"], ["1.jpg", "tops", 7], ["2.jpg", "", "007"]]
    book = write_xlsx(tmp_path / "m.xlsx", [["notes"]], rows, merged="B4:B5")
    assert read_data(book, ranks="family").listing.ancestors == {"7": ("tops",), "007": ("tops",)}
    with pytest.raises(InputError, match="the sheets 's0', 's1' each have such a table"):
        read_data(write_xlsx(tmp_path / "m.xlsx", rows, rows))


def test_the_images_of_any_data_are_listed_in_order_with_their_own_columns(tmp_path):
    picture(tmp_path / "folder" / "1.png", GUESSED)
    rows = [["SKU", "File"], ["007", "b.jpg"], ["8", "a.jpg"], ["9", "b.jpg"], ["10", ""]]
    found = list_images([write_csv(tmp_path / "m.csv", rows), tmp_path / "folder"], ["path=file"])
    assert found.paths == [str(tmp_path / name) for name in ("b.jpg", "a.jpg", "folder/1.png")]
    assert found.images[0].cells == {"SKU": "007|9", "File": "b.jpg"} and found.ids[0] == "b.jpg"
    assert found.notices == ["left out 1 row without a path: 'line 5'"]


def test_the_review_pages_columns_are_not_mapped_again():
    saved = pd.DataFrame({"path": ["a"], "label": "", "labels": "x|y", "semetric_review": "1"})
    assert read_data(saved, columns=["labels=label"], remembered=True).table["tags"][0] == "x|y"
