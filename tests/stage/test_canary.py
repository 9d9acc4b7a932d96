"""What is claimed of a sandbox is what the canary showed, whatever was asked of the kernel."""

import sys
from contextlib import nullcontext

import landlockpy
import pytest

from solpi_doctor.install.probe import Confinement
from solpi_doctor.stage import confinement
from solpi_doctor.stage.folder import Stage
from solpi_doctor.stage.sandboxes import Rules
from solpi_doctor.stage.short_run import run_to_end
from tests.support.install import write
from tests.support.listeners import has_visitor, listeners

ACCIDENTS = """
import contextlib, os, socket, sys
kept, tcp, udp, local = sys.argv[1:]
for attempt in (
    lambda: open(kept, "w"),
    lambda: os.truncate(kept, 0),
    lambda: socket.create_connection(("127.0.0.1", tcp)),
    lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", ("127.0.0.1", int(udp))),
    lambda: socket.socket(socket.AF_UNIX).connect(local),
):
    with contextlib.suppress(PermissionError):
        attempt()
"""


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setattr(confinement, "_shown", [])
    (tmp_path / "stage").mkdir()
    return tmp_path / "stage"


@pytest.mark.parametrize("abi", [2, 4, 6, 9, 10])
def test_each_landlock_but_the_first_confines_any_program(abi, root, monkeypatch, tmp_path_factory):
    if landlockpy.abi_version() < abi:
        pytest.skip("this kernel is older")
    monkeypatch.setattr(landlockpy._syscall, "abi_version", lambda: abi)
    kept = write(root.parent / "kept", "kept")
    with (
        confinement.rules_for(root, sandbox=True) as rules,
        listeners(tmp_path_factory.mktemp("s")) as servers,
    ):
        tcp, udp, local = (server.getsockname() for server in servers.values())
        command = [sys.executable, "-IS", "-c", ACCIDENTS, *map(str, (kept, tcp[1], udp[1], local))]
        assert run_to_end(Stage(root, None, rules, -1), command, 60, env={}).status == 0
        assert not any(map(has_visitor, servers.values()))
    assert kept.read_text() == "kept"
    assert (rules.enforced.confines_well, bool(rules.enforced.signals)) == (True, abi >= 6)
    assert not list(root.iterdir())


@pytest.mark.parametrize(
    ("program", "why", "is_used"),
    [
        ("/usr/bin/env", "let a write through", True),
        ("/bin/false", "does not let a program work", False),
        ("/no/sandbox-exec", "does not let a program work", False),
    ],
)
def test_a_mistake_in_a_profile_is_safe(program, why, is_used, root, monkeypatch):
    mistaken = Rules(Confinement(), prefix=(program,))
    monkeypatch.setattr(confinement, "system_rules", lambda _root: nullcontext(mistaken))
    with confinement.rules_for(root, sandbox=True) as rules:
        shown = rules.enforced
    assert not (shown.writes or shown.tcp or shown.udp or shown.local_sockets or shown.signals)
    assert why in shown.why_not
    assert (rules.is_wanted, bool(rules.prefix)) == (True, is_used)
    assert not list(root.iterdir())
