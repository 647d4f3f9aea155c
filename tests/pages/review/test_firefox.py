"""The loop from a file:// address in Firefox, which Mozilla's own client drives."""

import shutil
import socket

import pytest

import semetric
from reviewing import learned, run


@pytest.fixture
def firefox(tmp_path):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("needs Firefox on the PATH")
    marionette = pytest.importorskip("marionette_driver.marionette")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        free_port = probe.getsockname()[1]
    downloads = {"browser.download.folderList": 2, "browser.download.dir": str(tmp_path)}
    browser = marionette.Marionette(
        bin=program,
        port=free_port,
        headless=True,
        prefs=downloads,
        gecko_log=str(tmp_path / "firefox.log"),
        startup_timeout=300,
    )
    browser.start_session()
    yield browser
    browser.cleanup()


def test_an_unseen_class_is_enlarged_named_saved_and_learned(firefox, pages, classifier, tmp_path):
    from marionette_driver import Wait
    from marionette_driver.keys import Keys

    def keyboard():
        return firefox.actions.sequence("key", "keyboard")

    def press(keys):
        keyboard().send_keys(keys).perform()

    def text(selector):
        return firefox.find_element("css selector", selector).text

    firefox.navigate((pages / "answers.html").as_uri())
    press("z")
    Wait(firefox, 60).until(lambda _: "the original file" in text("#shown"))
    press("zd")
    keyboard().key_down(Keys.SHIFT).send_keys("l").key_up(Keys.SHIFT).perform()
    press(f"yellow{Keys.ENTER}a")
    firefox.refresh()
    assert text("#progress") == "9 of 17 decided"
    press("u")
    firefox.find_element("id", "save").click()
    saved = tmp_path / "answers.csv"
    Wait(firefox, 60).until(lambda _: saved.exists() and saved.stat().st_size)
    assert "semetric update" in text("#command")

    run("update", classifier, saved, "-o", tmp_path / "new.h5")
    labels = learned(semetric.load_model(tmp_path / "new.h5").classifier)
    added = {name: label for name, label in labels.items() if name.startswith("yellow")}
    assert list(added.values()) == ["yellow"] * 7 and len(labels) == 36 + 7
