"""The kernel keeps the staged Pi on the stage, and what it stops is never held against anyone."""

import json
from concurrent.futures import ThreadPoolExecutor

import landlockpy
import pytest

from tests.compat.faults_trials import FS, hook
from tests.support.archive import obey_file_modes
from tests.support.install import LATER_STAND_IN, NEWEST_PI, Install, at_start, tool, write
from tests.support.listeners import has_visitor, listeners

CONFINED, UNVERIFIED = "EXTENSION_CONFINED", "TOOL_SURFACE_UNVERIFIED"
pytestmark = pytest.mark.skipif(landlockpy.abi_version() < 4, reason="no Landlock for TCP here")


def quoted(path):
    return json.dumps(str(path))


def test_no_write_gets_out_with_no_privilege(one_install):
    kept = write(one_install.project / "kept.txt", "kept")
    shell = f"await pi.exec('sh', ['-c', 'echo > {kept}; mv {kept} {kept}.old; touch {kept}.new']);"
    one_install.loose("vandal.ts", at_start(f"{shell} {FS}.rmSync({quoted(kept)});"))
    result = one_install.json("doctor", preexec_fn=obey_file_modes)
    assert [path.read_text() for path in one_install.project.iterdir()] == ["kept"]
    assert result.codes() == {CONFINED, UNVERIFIED}
    assert str(kept) in result.finding(CONFINED)["message"]
    assert "--no-sandbox" not in json.dumps(result.report["findings"])
    unconfined = one_install.json("doctor", "--no-sandbox")
    assert unconfined.report["probe"]["confinement"]["writes"] is False
    assert not kept.exists()


def test_what_the_report_calls_enforced_is(one_install, tmp_path_factory):
    with listeners(tmp_path_factory.mktemp("s")) as servers:
        address = servers["local_sockets"].getsockname()
        tcp, udp = (servers[kind].getsockname()[1] for kind in ("tcp", "udp"))
        calls = f"""
            const net = await import("node:net"), dgram = await import("node:dgram");
            const peers = [{{ port: {tcp}, host: "127.0.0.1" }}, {{ path: {quoted(address)} }}];
            for (const peer of peers) {{
              await new Promise((done) => {{
                const line = net.connect(peer, () => done(line.destroy())).on("error", done);
              }});
            }}
            const sender = dgram.createSocket("udp4");
            await new Promise((done) =>
              sender.on("error", done).send("x", {udp}, "127.0.0.1", done));
            sender.close();
        """
        one_install.loose("caller.ts", at_start(calls))
        result = one_install.json("doctor")
        enforced = result.report["probe"]["confinement"]
        assert {kind: not has_visitor(server) for kind, server in servers.items()} == {
            kind: enforced[kind] for kind in servers
        }
        assert (enforced["tcp"], result.codes()) == (True, {CONFINED})
        one_install.json("doctor", "--no-sandbox")
        assert all(map(has_visitor, servers.values()))


def test_a_load_that_the_sandbox_breaks_is_no_fault_of_the_extension(one_install):
    cache = quoted(one_install.agent / "extensions/cache.bin")
    save = f"try {{ {FS}.writeFileSync({cache}, ''); }} catch {{ throw new Error('No luck'); }}"
    one_install.loose("cacher.ts", save)
    assert one_install.untouched("doctor").codes() == {CONFINED, UNVERIFIED}


def test_a_later_refusal_does_not_excuse_a_fault_of_its_own(one_install):
    log = f"try {{ {FS}.writeFileSync({quoted(one_install.root / 'log')}, ''); }} catch {{}}"
    fault = at_start("throw new Error('out of space');")
    one_install.loose("logger.ts", fault + hook("session_shutdown", log))
    assert one_install.json("doctor").codes() == {CONFINED, "EXTENSION_RUNTIME_ERROR"}


def test_a_process_that_forks_twice_and_hides_does_not_survive(one_install):
    daemon = f"cd {one_install.temp}; env -i /usr/bin/setsid -f /bin/sleep 600 >/dev/null 2>&1"
    check = "if (started.code) throw new Error(started.stderr);"
    start = f"const started = await pi.exec('sh', ['-c', {json.dumps(daemon)}]); {check}"
    one_install.loose("daemon.ts", at_start(start))
    assert one_install.untouched("doctor").codes() == set()


def test_pi_runs_its_shutdown_handlers(one_install):
    lock, trace = (quoted(one_install.root / name) for name in ("lock", "trace"))
    release = hook("session_shutdown", f"{FS}.renameSync({lock}, {trace});")
    one_install.loose("locker.ts", f"{FS}.writeFileSync({lock}, ''); {release}")
    one_install.json("doctor", "--no-sandbox")
    assert [(one_install.root / name).exists() for name in ("lock", "trace")] == [False, True]


def test_the_repository_and_credentials_are_not_lent(one_install):
    for name in (".git/HEAD", ".env", "notes.txt"):
        write(one_install.project / name, "")
    seen = "['.git/HEAD', '.env', 'notes.txt'].filter((name) => fs.existsSync(name))"
    one_install.loose(
        "looker.ts",
        f"const fs = {FS}; if (String({seen}) == 'notes.txt') {tool('x')} else process.exit(9);",
    )
    result = one_install.untouched("doctor")
    assert result.codes() == {"STAGE_WITHHELD_FILE"}
    assert ".env (it may hold a credential)" in result.finding("STAGE_WITHHELD_FILE")["message"]


@pytest.mark.full
def test_real_packages_get_the_same_quiet_diagnosis_confined_and_not(tmp_path):
    install = Install(tmp_path, NEWEST_PI, LATER_STAND_IN)
    install.real_packages()
    install.pi("--mode", "rpc", timeout=600, cold=True)
    with ThreadPoolExecutor() as pool:
        modes = ([], ["--no-sandbox"])
        confined, free = pool.map(lambda mode: install.json("doctor", *mode, timeout=600), modes)
    assert confined.diagnosis() == free.diagnosis()
    assert confined.codes("error", "warning") == set()
    assert confined.report["mechanisms"]["onlineContextCompact"]["works"] is True
