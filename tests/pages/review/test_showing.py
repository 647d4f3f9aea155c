"""What the page shows: large pictures, examples, whole names and the next step, on any screen."""

import shlex
import shutil

import numpy as np
import pytest
from PIL import Image

import semetric
from reviewing import Reviewer, fit, paint, run
from viewer import barriers, layout_faults, watched

PHONE = {"width": 390, "height": 750}
LONG = "Arla-Ecological-Sour-Cream-With-A-Very-Long-Name-That-Differs-Only-At-Its-End-{}"


def large_picture(reviewer, source):
    """The width of the file that the large view shows, and its width on the screen."""
    reviewer.page.get_by_text(source).first.wait_for()
    return reviewer.page.locator("#shown img").first.evaluate("i => [i.naturalWidth, i.width]")


def is_in_view(element):
    """Its corners are on the screen, and nothing lies over them."""
    return element.evaluate(
        """element => {
        const {left, top, right, bottom} = element.getBoundingClientRect();
        return [[left + 5, top + 5], [right - 5, bottom - 5]].every(
            point => element.contains(document.elementFromPoint(...point)));
    }"""
    )


def test_the_large_view_shows_the_original_where_it_can_be_reached(
    reviewer, classifier, tmp_path, rng
):
    paint(tmp_path / "here" / "new" / "a #1 ü%41?.jpg", "red", rng, side=1000)
    reviewer.open(classifier, tmp_path / "here" / "new", name="here/page.html")
    for enlarge in (
        lambda: reviewer.press("z"),
        lambda: reviewer.page.click("#shown img"),
        lambda: reviewer.page.click(".tile .zoom"),
        lambda: reviewer.page.dblclick(".tile img"),
    ):
        enlarge()
        whole, shown = large_picture(reviewer, "the original file")
        assert whole == 1000 and shown > 600
        reviewer.press("Escape")
    assert reviewer.decided() == 0

    moved = shutil.move(tmp_path / "here", tmp_path / "there")
    reviewer.visit(moved / "page.html").press("z")
    assert large_picture(reviewer, "the original file")[0] == 1000
    paint(next((moved / "new").iterdir()), "blue", rng, side=900)  # another picture by that name
    reviewer.visit(moved / "page.html").press("z")
    assert large_picture(reviewer, "the page's own copy")[0] == 800


def test_a_file_that_a_browser_would_show_black_is_not_asked_for(reviewer, classifier, tmp_path):
    twelve_bits = np.arange(4096, dtype=np.uint16).reshape(64, 64)
    Image.fromarray(twelve_bits).save(tmp_path / "deep.png")
    reviewer.open(classifier, tmp_path / "deep.png")
    reviewer.press("z")
    assert large_picture(reviewer, "the page's own copy")[0] == 64


def examples_by_name(reviewer):
    return dict(
        reviewer.page.locator(".option").evaluate_all(
            """options => options.map(option => [
                option.querySelector("bdi").textContent,
                [...option.querySelectorAll("img")].map(image => image.alt.split("/").pop())])"""
        )
    )


def test_every_rival_has_examples_which_can_stand_beside_the_image(answers):
    examples = examples_by_name(answers)
    assert len(examples) > 1
    for name, files in examples.items():
        assert len(set(files)) == 3 and all(file.startswith(name) for file in files)
    answers.page.locator(".option").last.locator("img").first.click()
    own, other = answers.page.locator("#shown img").all()
    assert other.get_attribute("alt").endswith(list(examples.values())[-1][0])
    assert own.get_attribute("alt").endswith(answers.current()) and answers.decided() == 0
    assert is_in_view(own) and is_in_view(other)
    answers.press("1")
    assert answers.decided() == 1 and answers.page.locator("#shown img").count() == 1


def test_the_panel_shows_a_typed_label_with_those_that_share_it(answers):
    first, second = answers.ids()[:2]
    answers.name("l", "lemon")
    answers.name("l", "lemon")
    answers.click(first)
    assert "lemon" in answers.text(".choice[aria-pressed=true]")
    assert examples_by_name(answers)["lemon"] == [second]


def test_an_audit_names_the_keyword_and_no_image_is_its_own_example(reviewer, tmp_path):
    reviewer.open(fit(tmp_path, ["labels"], wrong=[3], each=30))
    assert reviewer.current() == "red3.png"
    for place in (".current", "#shown"):
        assert "likely missing: 'red', 'warm'" in reviewer.text(place)
    examples = examples_by_name(reviewer)
    assert len(examples["green"]) == 3 and "red3.png" not in examples["green"]


def test_the_page_leads_to_skipped_images_and_on_to_the_update(answers, monkeypatch):
    order, unknown = answers.ids(), answers.page.locator(".tile:has(.flag)").count()
    assert f"{unknown} unknown to decide" in answers.text("#guide")
    answers.press("ArrowRight", "a", "a")
    answers.page.get_by_role("button", name="Go to 1 skipped").click()
    assert answers.current() == order[0]
    answers.name("Shift+L", "yellow")
    while "unknown to decide" in answers.text("#guide"):
        answers.press("a")
    assert "unknown images are all decided" in answers.text("#guide")
    answers.press("ArrowRight")
    skipped = order[order.index(answers.current()) - 1]
    while answers.decided() < len(order) - 1:
        answers.press("a")
    assert answers.current() == skipped
    answers.press("a")
    assert "All 17 are decided. Save the CSV." in answers.text("#guide")

    assert not answers.page.is_visible("#command")
    monkeypatch.chdir(answers.folder)
    shutil.move(answers.save(), "answers.csv")
    command = shlex.split(answers.text("#command code"))
    assert "Save the CSV" not in answers.text("#guide") and command[0] == "semetric"
    run(*command[1:])
    assert "yellow" in semetric.load_model(command[-1]).classes
    answers.press("u")
    assert not answers.page.is_visible("#command")


@pytest.mark.parametrize("width", [390, 1400])
def test_no_name_and_no_keyword_is_cut(tagged, width):
    tagged.page.set_viewport_size({"width": width, "height": 800})
    tagged.name("l", LONG.format("1"))
    for word in ("mountain", "waterfall", "reflection", "sunrise", "lighthouse", LONG.format("x")):
        tagged.name("k", word, enter="Shift+Enter")
    cut = tagged.page.evaluate(
        """[...document.querySelectorAll(".current, .current div, section > *, #status, .choice")]
        .filter(e => e.scrollHeight > e.clientHeight + 2 || e.scrollWidth > e.clientWidth + 2)
        .map(e => e.textContent)"""
    )
    assert not cut and LONG.format("1") in tagged.text(".current")


def test_a_phone_shows_the_picture_the_examples_and_the_buttons_together(browser, pages, tmp_path):
    with watched(browser, True, viewport=PHONE, has_touch=True, is_mobile=True) as page:
        reviewer = Reviewer(page, tmp_path).visit(pages / "answers.html")
        for _ in ("beside the groups", "in the large view"):
            wanted = [page.locator("#shown img"), *page.locator("#actions button:visible").all()]
            for option in page.locator(".option").all()[:2]:
                wanted += [option.locator(".choice"), option.locator("img").first]
            assert all(map(is_in_view, wanted))
            page.tap("#shown img" if page.locator(".large").count() == 0 else "#scope")
        assert large_picture(reviewer, "the original file")[1] > 350


def test_the_tab_key_reaches_the_panel_at_once_and_keeps_its_place(tagged):
    focused = "document.activeElement.closest('aside') && document.activeElement.textContent"
    tagged.press("Tab", "Tab")
    assert tagged.page.evaluate(focused)
    (keyword := tagged.page.locator(".choice").last).focus()
    before = keyword.get_attribute("aria-pressed")
    tagged.press("Space")
    assert keyword.get_attribute("aria-pressed") != before
    assert tagged.page.evaluate(focused) == keyword.text_content()


@pytest.mark.parametrize(("width", "scheme"), [(390, "dark"), (1400, "light")])
def test_no_view_has_a_barrier(tagged, width, scheme):
    tagged.page.set_viewport_size({"width": width, "height": 800})
    tagged.page.emulate_media(color_scheme=scheme)
    tagged.press("a", "d", "1", "ArrowRight", "Space", "ArrowRight", "Space")
    for keys in ([], ["z"], ["l"]):
        tagged.press(*keys)
        assert not layout_faults(tagged.page) + barriers(tagged.page), keys
