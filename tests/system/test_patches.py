"""Real `patch` applies what the doctor writes, and undoes it, byte for byte."""

import os
import subprocess

import pytest

from solpi_doctor.system.changed_lines import changed_lines
from solpi_doctor.system.patches import unified_diff, write_private

EDITS = {
    "CRLF": (b'{\r\n"a": 1\r\n}\r\n', b'{\r\n"a": 2,\r\n"b": 3\r\n}\r\n'),
    "mixed line ends": (b'{\r\n"a": 1\n}', b'{\r\n"a": 2\n}'),
    "one line with a BOM": (b'\xef\xbb\xbf{"a": 1}', b'{"a": 1}'),
    "no UTF-8, and a form feed": (b'{"\xe9": 1,\x0c\r"a": 1}\n', b'{"\xe9": 1,\x0c\r"a": 2}\n'),
    "empty": (b"", b"{}\n"),
    "absent": (None, b"{}\n"),
}


@pytest.mark.parametrize("folder", ["plain", "it's a é", 'a"b\\c\td\n'])
@pytest.mark.parametrize(("old", "new"), EDITS.values(), ids=EDITS)
def test_a_patch_applies_and_reverses(tmp_path, folder, old, new):
    file, patch = tmp_path / folder / "settings.json", tmp_path / "fix.patch"
    if old is not None:
        file.parent.mkdir()
        file.write_bytes(old)
    write_private(str(patch), unified_diff(os.path.realpath(file), old, new))
    command = ["patch", "-p1", "-d", "/", "-i", patch]
    subprocess.run(command, check=True, stdin=subprocess.DEVNULL)
    assert [path.read_bytes() for path in file.parent.iterdir()] == [new]
    subprocess.run([*command, "-R"], check=True, stdin=subprocess.DEVNULL)
    assert (file.read_bytes() if file.exists() else None) == old
    assert patch.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "line",
    [
        '"db_pass": "hunter2",',
        '"a": hunter2,',
        "'a': 'hunter2',",
        '"a": 1, // hunter2',
        '"a": 1, /* "hunter2": \n hunter2 */',
        '"a": "x\\" hunter2',
        '"headers": {"X": ["hunter2"]},',
    ],
)
def test_a_changed_line_shows_no_value_that_could_be_secret(line):
    shown = list(changed_lines(f'{{\n{line}\n"b": true\n}}', '{\n"b": true\n}', ()))
    assert shown
    assert "hunter2" not in str(shown)


def test_a_number_shows_only_under_a_known_key():
    (removed, _) = changed_lines('{"pin": "1234", "ratio": 12}', "{}", ["ratio"])
    assert removed == '-{"pin": "...", "ratio": 12}'


def test_of_one_long_line_only_the_change_is_shown():
    filler = '"other": 1, ' * 30
    old, new = (f'{{{filler}"list": [{items}], {filler}}}' for items in ('"a"', '"a", "b"'))
    _, added = changed_lines(old, new, ("a", "b"))
    assert '"list": ["a", "b"]' in added
    assert len(added) < 80
