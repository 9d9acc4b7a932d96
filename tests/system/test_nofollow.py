import pytest

from solpi_doctor.system.nofollow import LinkError, open_below


@pytest.mark.parametrize("name", ["..", ".", "", "../top", "/", "a\0b"])
def test_a_name_cannot_lead_out(tmp_path, name):
    (tmp_path / "top").mkdir()
    for folder in (tmp_path, tmp_path / "top"):
        (folder / "file").touch()
    with pytest.raises(OSError, match="Not a file name"):
        open_below(str(tmp_path / "top"), name, "file")


def test_only_the_trusted_folder_may_be_a_link(tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "real" / "file").write_text("text")
    (tmp_path / "link").symlink_to("real")
    with open_below(str(tmp_path / "link"), "file") as file:
        assert file.read() == b"text"
    with pytest.raises(LinkError) as caught:
        open_below(str(tmp_path), "link", "file")
    assert caught.value.filename == str(tmp_path / "link")
