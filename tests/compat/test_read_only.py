"""Every command under strace: no write outside the temp folder and the named output, no network."""

import json
import os
import shutil
import socket

import pytest

from solpi_doctor.cli.main import command_tree
from tests.support.bundles import FORMAT_1
from tests.support.cli import COMMAND
from tests.support.install import NEWEST_PI, Install, at_start, write
from tests.support.paths import REPOSITORY
from tests.support.selection import full
from tests.support.strace import traced

pytestmark = pytest.mark.skipif(
    not shutil.which("strace") and not os.environ.get("CI"), reason="strace is not installed"
)

EXAMPLES = "auto-commit-on-exit git-checkpoint dirty-repo-guard provider-payload todo preset"
RUNS = {
    "doctor": "",
    "status": "--all-projects",
    "explain": "--all-projects",
    "graph": "",
    "selftest": "--all-mechanisms",
    "preflight": "CHECKOUT --replace",
    "bundle": "--all-projects --out OUT",
    "fix-plan": "--strict --budget 3",
    "profile": "",
    "compat": "pi",
    "pi-package": "",
    "compare": "BUNDLE --all-projects",
    "check-config": "",
    "sessions": "--all-projects",
    "trace": "--all-projects",
    "search": "failed --all-projects",
    "evidence": "--all-projects --export OUT",
    "recall-verify": "--all --all-projects",
    "recall": "obs_303d --all-projects",
}
STAGED = ("doctor", "status", "explain", "graph", "selftest", "preflight", "bundle", "compare")
STAGED += ("fix-plan", "profile", "compat")
# Each gathers nothing that `bundle` does not.
ALIKE = ("status", "explain", "graph", "compare")


def lived_in(install):
    """With all that tempts Pi, npm or an extension to write."""
    del install.env["NODE_COMPILE_CACHE"]
    for name in EXAMPLES.split():
        install.example(f"{name}.ts")
    shutil.copytree(REPOSITORY / "examples", install.agent / "sessions/--home-user-project--")
    install.settings(packages=[str(install.solpi), "npm:not-installed"], apiKeys={"groq": "old"})
    write(install.agent / "commands/old.md", "Pi would rename this folder.")
    write(install.project / ".pi/commands/old.md", "This one too.")
    write(install.project / ".git/HEAD", "ref: refs/heads/main\n")
    install.trust_project()
    return install


def run(install, *arguments):
    command = [*COMMAND, *arguments, "--json"]
    return traced(command, install.root / "strace.log", install.project, install.env)


def assert_read_only(install, command):
    out = install.root / "out"
    places = {"OUT": out, "CHECKOUT": install.solpi, "BUNDLE": FORMAT_1}
    trace = run(install, command, *(places.get(word, word) for word in RUNS[command].split()))
    assert trace.status in (0, 1)
    assert "error" not in json.loads(trace.stdout)
    assert trace.written_outside(install.temp, out) == set()
    assert trace.connections == []
    assert any(path.name == "answer.json" for path in trace.written) == (command in STAGED)
    assert out.exists() == ("OUT" in RUNS[command].split())
    assert not list(install.temp.iterdir())


def test_no_command_is_left_out():
    assert RUNS.keys() == command_tree().commands.keys()


@pytest.mark.parametrize("command", [full(name) if name in ALIKE else name for name in RUNS])
def test_a_command_only_reads(one_install, command):
    assert_read_only(lived_in(one_install), command)


@pytest.mark.parametrize("version", [full("0.84.2"), NEWEST_PI])
def test_the_oldest_and_the_newest_pi_stay_on_the_stage(tmp_path, version):
    assert_read_only(lived_in(Install(tmp_path, version)), "doctor")


def test_the_trace_catches_a_write_that_is_undone_and_a_connection(one_install):
    file, folder = one_install.home / "file é", one_install.project / "folder"
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        misdeeds = f"""
            const fs = await import("node:fs"), net = await import("node:net");
            fs.writeFileSync("{file}", ""); fs.unlinkSync("{file}");
            fs.mkdirSync("{folder}"); fs.rmdirSync("{folder}");
            await new Promise((done) => net.connect({port}, "127.0.0.1", done));
        """
        del one_install.env["NODE_COMPILE_CACHE"]
        one_install.loose("unruly.ts", at_start(misdeeds))
        trace = run(one_install, "doctor", "--no-sandbox")
    assert trace.written_outside(one_install.temp) == {file, folder}
    # Once in each of the day's sessions.
    assert [f"htons({port})" in one for one in trace.connections] == [True, True]
