import os

import pytest

from semetric.storage.whole import replacing, write_text

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs links, modes and owners")


def test_a_link_stays_and_its_file_keeps_its_mode_but_gets_a_new_date(tmp_path):
    (tmp_path / "store").mkdir()
    real, link = tmp_path / "store/real", tmp_path / "link"
    real.write_text("old")
    real.chmod(0o640)
    os.utime(real, (0, 0))
    link.symlink_to("store/real")
    with replacing(link) as temporary:
        temporary.write_text("new")
        assert not temporary.stat().st_mode & 0o077
    assert link.is_symlink() and real.read_text() == "new"
    assert real.stat().st_mode & 0o777 == 0o640 and real.stat().st_mtime > 0


def test_a_file_keeps_its_owner(tmp_path):
    (path := tmp_path / "a").touch()
    try:
        os.chown(path, 1234, 4321)
    except OSError:
        pytest.skip("only root can give a file away")
    write_text(path, "new")
    assert (path.stat().st_uid, path.stat().st_gid) == (1234, 4321)


def test_a_file_keeps_its_extended_attributes(tmp_path):
    (path := tmp_path / "a").touch()
    try:
        os.setxattr(path, "user.xdg.tags", b"gull")
    except (OSError, AttributeError):
        pytest.skip("no extended attributes here")
    write_text(path, "new")
    assert os.getxattr(path, "user.xdg.tags") == b"gull"


@pytest.mark.parametrize("name", ["a" * 251 + ".xmp", "猫" * 83 + ".xmp", "[a]*.xmp"])
def test_any_name_is_written_and_only_its_own_leftovers_are_swept(tmp_path, name):
    other = tmp_path / name.replace(".xmp", ".XMQ")
    with replacing(other) as kept:
        kept.write_text("other")
        with replacing(tmp_path / name) as left:
            left.write_text("first")
        left.write_text("left by a kill")
        write_text(tmp_path / name, "second")
    found = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert found == {name: "second", other.name: "other"}


def test_what_is_no_regular_file_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(OSError, match="Not a regular file"):
        write_text(tmp_path / "pipe", "text")
