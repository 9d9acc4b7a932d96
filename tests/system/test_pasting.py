"""The commands for Windows, run by a real PowerShell."""

import json
import os
import subprocess
import sys

from solpi_doctor.system.pasting import PowerShell
from solpi_doctor.system.patches import Rewrite, patch_of
from tests.support.paths import CACHE

SHELL = PowerShell()
ODD_NAME = "it's \u2019a\u2019 $name; [1] `é`"


def pasted(home, *lines):
    command = [CACHE / "powershell/bin/pwsh", "-NoProfile", "-NonInteractive", "-Command"]
    variables = {"HOME": str(home), "PATH": os.environ["PATH"], "GONE": "1"}
    variables |= {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    options = {"cwd": home, "env": variables, "capture_output": True, "text": True}
    return subprocess.run([*command, "\n".join(lines)], timeout=120, **options).stdout


def python(code, *words):
    return SHELL.run(
        sys.executable, "-c", f"import json, os, sys; print(json.dumps({code}))", *words
    )


def test_a_program_gets_each_word_as_it_is(tmp_path):
    words = [ODD_NAME, r"C:\Users\me", "@scope/name@^1", "read,edit", "--", "-a.b", "1e3", "0x10"]
    words += ["a\n$b\x1b", "#", "(x)", "a&b", "--tools=a,b", ".5"]
    printed = pasted(tmp_path, python("sys.argv[1:]", *words, "~/a $b"))
    assert json.loads(printed) == [*words, f"{tmp_path}/a $b"]


def test_variables_and_folders(tmp_path):
    folder = tmp_path / ODD_NAME
    folder.mkdir()
    where = python("[os.getcwd(), os.getenv('A'), os.getenv('GONE')]")
    printed = pasted(
        tmp_path,
        SHELL.unset("GONE"),
        SHELL.in_folder(str(folder), SHELL.with_variable("A", "plain", where)),
        SHELL.in_folder(str(tmp_path / "absent"), where),
        SHELL.with_first_on_path("first", python("[os.getcwd(), os.getenv('PATH')[:6]]")),
    )
    answers = [json.loads(line) for line in printed.splitlines()]
    assert answers == [[str(folder), "plain", None], [str(tmp_path), "first;"]]


def test_files_are_made_patched_and_never_overwritten(tmp_path):
    file, copy, moved = (tmp_path / "it's new" / name for name in ("a.json", "copy", "moved"))
    patch = tmp_path / "fix.patch"
    patch.write_bytes(patch_of([Rewrite(str(file), b'{"a": 1}', b'{"a": 2}\r\n')]))
    printed = pasted(
        tmp_path,
        SHELL.make_folder(str(file.parent)),
        SHELL.create_file(str(file), '{"a": 1}'),
        SHELL.copy_to_new(str(file), str(copy)),
        *SHELL.apply_patch(str(patch), [str(file)]),
        SHELL.move_to_new(str(copy), str(moved)),
        SHELL.copy_to_new(str(file), str(moved)),
        SHELL.move_to_new(str(file), str(moved)),
        SHELL.describe(str(moved)),
        SHELL.show_room(str(moved)),
    )
    assert (file.read_bytes(), moved.read_bytes()) == (b'{"a": 2}\r\n', b'{"a": 1}')
    assert "LinkType" in printed
    assert "Free" in printed
