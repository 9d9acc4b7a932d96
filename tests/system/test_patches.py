"""Real `patch` applies what the doctor writes, and undoes it, byte for byte.

The `patch` is the one on PATH, so put another first there to try that.
"""

import os
import subprocess

import pytest

from solpi_doctor.system.changed_lines import changed_lines, changed_places
from solpi_doctor.system.json.repair import repaired
from solpi_doctor.system.patches import Rewrite, patch_of, write_private
from tests.support.archive import obey_file_modes

EDITS = {
    "CRLF": (b'{\r\n"a": 1\r\n}\r\n', b'{\r\n"a": 2,\r\n"b": 3\r\n}\r\n'),
    "mixed line ends": (b'{\r\n"a": 1\n}', b'{\r\n"a": 2\n}'),
    "one line with a BOM": (b'\xef\xbb\xbf{"a": 1}', b'{"a": 1}'),
    "no UTF-8, and a form feed": (b'{"\xe9": 1,\x0c\r"a": 1}\n', b'{"\xe9": 1,\x0c\r"a": 2}\n'),
    "empty": (b"", b"{}\n"),
    "absent": (None, b"{}\n"),
}


PRINTED = ["sh"]
RELEASED = ["patch", "-p1", "-d", "/", "-i"]
SETTINGS = b'{\n"packages": [\n"a"\n],\n' + b'"far": 1,\n' * 9 + b'"theme": "dark"\n}\n'


def run(command, patch, *options, **more):
    pipes = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
    return subprocess.run([*command, patch, *options], **pipes, **more)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("command", [PRINTED, RELEASED], ids=["printed", "released"])
@pytest.mark.parametrize("folder", ["plain", "it's a é $x", 'a"b\\c\td\n--- e'])
@pytest.mark.parametrize(("old", "new"), EDITS.values(), ids=EDITS)
def test_a_patch_applies_and_reverses(tmp_path, command, folder, old, new):
    file, patch = tmp_path / folder / "settings.json", tmp_path / "fix.patch"
    if old is not None:
        file.parent.mkdir()
        file.write_bytes(old)
        file.chmod(0o640)
    write_private(str(patch), patch_of([Rewrite(os.path.realpath(file), old, new)]))
    before = contents(tmp_path)
    assert run(command, patch).returncode == 0
    assert [path.read_bytes() for path in file.parent.iterdir()] == [new]
    assert old is None or file.stat().st_mode & 0o777 == 0o640
    assert run(command, patch, "-R").returncode == 0
    assert contents(tmp_path) == before
    assert patch.stat().st_mode & 0o777 == 0o600


@pytest.fixture
def planned(tmp_path):
    """A patch of a config, a new file and the settings, in that order."""
    rewrites = [
        Rewrite(str(tmp_path / "agent/sol-pi.json"), b"{}\n", b'{"version": 1}\n'),
        Rewrite(str(tmp_path / "agent/new.json"), None, b"{}\n"),
        Rewrite(
            str(tmp_path / "dotfiles/settings.json"), SETTINGS, SETTINGS.replace(b"dark", b"x")
        ),
    ]
    for folder in ("agent", "dotfiles", "temp"):
        (tmp_path / folder).mkdir()
    for path, old, _ in rewrites:
        if old:
            (tmp_path / path).write_bytes(old)
    write_private(str(tmp_path / "fix"), patch_of(rewrites))
    return tmp_path / "fix"


def refusal(patch, *options, **more):
    """What the printed command says, once it is shown to have failed and to have left nothing."""
    before = contents(patch.parent)
    done = run(PRINTED, patch, *options, env=os.environ | {"TMPDIR": patch.parent / "temp"}, **more)
    assert (done.returncode, contents(patch.parent)) == (1, before)
    return done.stderr


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("dotfiles/settings.json", SETTINGS.replace(b'"a"', b'"a",\n"installed since"')),
        ("dotfiles/settings.json", SETTINGS.replace(b"dark", b"light")),
        ("agent/new.json", b""),
    ],
)
def test_after_any_change_since_the_plan_nothing_is_applied(planned, name, text):
    (planned.parent / name).write_bytes(text)
    assert "has changed since the plan. Run solpi-doctor fix-plan again" in refusal(planned)


def test_a_patch_is_neither_applied_nor_undone_twice(planned):
    assert "already" in refusal(planned, "-R")
    assert run(PRINTED, planned).returncode == 0
    assert "already" in refusal(planned)


def test_one_folder_that_is_closed_stops_all_of_it(planned):
    (planned.parent / "dotfiles").chmod(0o500)
    assert "cannot be written" in refusal(planned, preexec_fn=obey_file_modes)


def test_no_other_option_reaches_patch(planned):
    assert "only option" in refusal(planned, "--dry-run")


def test_the_places_to_mend_show_none_of_the_file():
    old = "\ufeff{ // hunter2\n  hunter3: {'key': 'hunter4'}\n  \"b\": True,\n}"
    places = list(changed_places(old, repaired(old)))
    assert "hunter" not in str(places)
    assert places[0] == "line 1, column 1: delete the byte order mark"
    assert places[-1] == "line 3, column 8: delete `True,` and write `true`"
    assert "line 2, column 30: write `,`" in places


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
