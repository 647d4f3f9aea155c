"""The page records what was meant, and nothing else."""

import pytest

from reviewing import Reviewer
from viewer import watched


@pytest.mark.parametrize(("action", "state"), [("accept", ".accepted"), ("drop", ".dropped")])
def test_a_groups_button_is_for_its_ticked_images(answers, action, state):
    first, second = answers.ids()[2:4]
    answers.tick(first)
    answers.tick(second)
    assert "2 ticked" in answers.text(f".heading [data-action={action}]")
    answers.on_group(action)
    marked = answers.page.locator(state).evaluate_all("tiles => tiles.map(tile => tile.title)")
    assert [name.rpartition("/")[2] for name in marked] == [first, second]


@pytest.mark.parametrize(
    "button", ["#actions [data-action=accept]", "#actions [data-action=drop]", ".choice"]
)
def test_a_double_click_decides_one_image(answers, button):
    answers.page.locator(button).first.dblclick()
    assert answers.decided() == 1


def test_a_double_tap_decides_one_image(browser, pages, tmp_path):
    with watched(browser, has_touch=True) as page:
        reviewer = Reviewer(page, tmp_path).visit(pages / "answers.html")
        # Some phones count each tap of the two as a first click.
        page.locator("#actions [data-action=accept]").evaluate(
            """button => [1, 2].forEach(() => button.dispatchEvent(
                new PointerEvent("click", {bubbles: true, detail: 1, pointerType: "touch"})))"""
        )
        assert reviewer.decided() == 1


def hold(reviewer, key):
    for _ in range(4):
        reviewer.page.keyboard.down(key)
    reviewer.page.keyboard.up(key)


def test_a_held_key_decides_one_image_but_keeps_moving(answers):
    hold(answers, "a")
    hold(answers, "d")
    answers.page.focus("#actions [data-action=accept]")
    hold(answers, "Enter")
    assert answers.decided() == 3
    hold(answers, "ArrowRight")
    assert answers.current() == answers.ids()[7]
    hold(answers, "l")
    assert answers.page.input_value("#name") == ""
    hold(answers, "l")
    assert answers.page.input_value("#name") == "llll"


def test_a_groups_drop_and_accept_leave_typed_labels_alone(answers):
    yellow = answers.ids("section")
    answers.name("l", "lemon")
    answers.on_group("drop")
    assert answers.saved() == {yellow[0]: "lemon"}
    answers.press("u")
    answers.name("Shift+L", "sun")
    answers.click(yellow[1])
    answers.press("Shift+D", "Shift+A")
    assert answers.page.locator(".heading [data-action=drop]").first.is_disabled()
    expected = dict.fromkeys(yellow, "sun") | {yellow[0]: "lemon"}
    assert answers.saved() == expected

    answers.press("g", "d")
    assert answers.page.locator(".dropped").count() == 8
    answers.on_group("select")
    answers.on_group("accept")
    assert answers.saved() == expected


def test_undo_outlasts_a_reload(answers):
    answers.name("l", "lemon")
    answers.press("ArrowLeft", "x")
    answers.page.reload()
    answers.press("u")
    assert answers.saved() == {answers.ids()[0]: "lemon"}
    answers.page.reload()
    answers.press("u")
    assert answers.decided() == 0


def test_a_key_is_for_the_picture_shown_and_not_for_ticks_elsewhere(answers):
    answers.press("Space", "ArrowRight", "Space")
    assert answers.page.locator("aside .strip img").count() == 2
    answers.press("n", "n")
    shown = answers.current()
    assert "not the 2 ticked" in answers.text("#scope")
    answers.press("a")
    assert list(answers.saved()) == [shown]


def test_the_image_just_unticked_is_spared(answers):
    yellow = answers.ids("section")
    answers.on_group("select")
    answers.tick(yellow[3])
    answers.name("l", "sun")
    assert set(answers.saved()) == set(yellow) - {yellow[3]}


@pytest.mark.parametrize("typed", ["gre", "reen", "grean", "greens", "geren"])
def test_a_name_close_to_a_known_one_makes_no_class_unasked(answers, typed):
    answers.name("l", typed)
    assert answers.decided() == 0 and "close to “green”" in answers.text("#name-warning")
    answers.press("Enter")
    answers.name("l", typed, enter="Shift+Enter")
    assert list(answers.saved().values()) == ["green", typed]


def test_another_spelling_is_warned_of_and_not_the_default(answers):
    answers.name("l", "Gr een", enter="End")
    assert "only in case or spacing" in answers.text("#name-warning")
    answers.press("Enter")
    answers.name("l", "Green", "ArrowDown")
    assert list(answers.saved().values()) == ["green", "Green"]


def test_a_groups_keyword_reaches_images_that_were_edited_or_accepted(tagged):
    yellow = tagged.ids("section")
    tagged.name("k", "first")
    tagged.press("a")
    tagged.name("k", "second")
    tagged.name("Shift+K", "sunny")
    tagged.on_group("accept")
    saved = tagged.saved("labels")
    assert set(saved) == set(yellow) and all("sunny|" in words for words in saved.values())
    assert "first|" in saved[yellow[0]] and "second|" in saved[yellow[1]]


def test_neither_an_edit_nor_a_label_confirms_the_other_keywords(tagged):
    tagged.click("red0.png")
    tagged.name("k", "sunny")
    tagged.name("l", "red")
    assert tagged.current() == "red0.png" and "to decide: keywords" in tagged.text(".current")
    tagged.click("blue0.png")
    tagged.press("a")
    assert tagged.saved("labels") == {"blue0.png": "blue|cool|"}
    assert "Not saved: 1 image" in tagged.text("#status")
    tagged.click("red0.png")
    tagged.press("a")
    assert tagged.saved("labels")["red0.png"] == "red|warm|sunny|"
