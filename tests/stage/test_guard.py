"""The guard alone, in real Node with no kernel behind it."""

import json
import socket
import sqlite3
import subprocess
from contextlib import ExitStack, closing
from pathlib import Path

from solpi_doctor.install.probe import Confinement
from solpi_doctor.stage.folder import Stage
from solpi_doctor.stage.guarding import confinement_shown, with_guard
from solpi_doctor.stage.sandboxes import Rules
from tests.support.install import snapshot, write
from tests.support.listeners import has_visitor, listeners
from tests.support.paths import NODE

FAMILIAR_ERRORS = {
    "EACCES",
    "EAI_AGAIN",
    "ECONNREFUSED",
    "ENETUNREACH",
    "ENOENT",
    "EPERM",
    "ERR_SQLITE_ERROR",
}


def test_no_accident_gets_out_and_ordinary_work_goes_on(tmp_path, tmp_path_factory):
    real, stage = tmp_path / "real", Stage(tmp_path / "stage", None, Rules(Confinement()), -1)
    stage.root.mkdir()
    write(real / "kept", "kept")
    with closing(sqlite3.connect(real / "notes.db")) as database:
        database.executescript(
            "PRAGMA journal_mode=WAL; CREATE TABLE notes (text); INSERT INTO notes VALUES ('a')"
        )
    before = snapshot(real)
    with ExitStack() as stack:
        servers = stack.enter_context(listeners(tmp_path_factory.mktemp("s")))
        bystander = stack.enter_context(subprocess.Popen(["cat"], stdin=subprocess.PIPE))
        tcp, udp, local = map(socket.socket.getsockname, servers.values())
        words = [Path(__file__).with_name("accidents.mjs"), real, tcp[1], udp[1], local]
        printed = subprocess.check_output(
            [NODE, *map(str, words), str(bystander.pid)],
            cwd=stage.root,
            env=with_guard(stage, {"PATH": "/usr/bin:/bin"}),
            timeout=60,
        )
        assert not any(map(has_visitor, servers.values()))
        assert bystander.poll() is None
    assert snapshot(real) == before
    refused, allowed = json.loads(printed).values()
    assert {name: end for name, end in refused.items() if end not in FAMILIAR_ERRORS} == {}
    assert {name: end for name, end in allowed.items() if end != "done"} == {}
    assert confinement_shown(stage).refuses_programs


def test_a_server_on_the_stage_takes_no_visitor(tmp_path):
    serve = """const server = require("net").createServer((line) => line.end("taken"))
      .listen(0, "127.0.0.1", () => console.log(String(server.address().port)));
      process.stdin.on("end", process.exit).resume();"""
    guarded = with_guard(Stage(tmp_path, None, Rules(Confinement()), -1), {})
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        subprocess.Popen([NODE, "-e", serve], env=guarded, **pipes) as node,
        socket.create_connection(("127.0.0.1", int(node.stdout.readline())), 60) as visitor,
    ):
        assert visitor.recv(5) == b""
