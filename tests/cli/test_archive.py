import json
import os
import pty
import resource
import signal
import subprocess
import sys
import time

import psutil
import pytest

from scripts.benchmark.store import build_store
from tests.support.archive import OBJECT, Recording, Tiny, obey_file_modes, sha256
from tests.support.cli import COMMAND
from tests.support.paths import REPOSITORY

GIB = 1 << 30


def check(doctor, tiny, *arguments, **options):
    return doctor.json("recall-verify", "--all", "--root", tiny.top, *arguments, **options)


def with_hook(doctor, tmp_path, code):
    """Run `code` as the doctor's Python starts, to act at an exact moment of its work."""
    (tmp_path / "hook").mkdir()
    (tmp_path / "hook" / "sitecustomize.py").write_text(f"import os, signal, sys, time\n{code}")
    doctor.env["PYTHONPATH"] += os.pathsep + str(tmp_path / "hook")


def restate(tiny, **fields):
    tiny.sidecar.write_text(json.dumps(tiny.stated | fields))


@pytest.mark.parametrize(
    ("code", "status", "damage"),
    [
        ("HASH_MISMATCH", 1, lambda tiny: tiny.write(b"other")),
        ("METADATA_MISMATCH", 1, lambda tiny: restate(tiny, chars=10)),
        ("METADATA_INVALID", 1, lambda tiny: tiny.sidecar.write_text("[]")),
        ("METADATA_UNRECOGNISED", 0, lambda tiny: tiny.sidecar.write_text("{}")),
        ("RECALL_UNAVAILABLE", 1, lambda tiny: tiny.path.unlink()),
        ("SYMLINK_NOT_ALLOWED", 1, lambda tiny: (tiny.objects / "link").symlink_to("/")),
        ("INTEGRITY_UNVERIFIED", 0, lambda tiny: (tiny.sidecar.unlink(), tiny.ledger.unlink())),
    ],
)
def test_each_fault_has_its_one_code(doctor, tmp_path, code, status, damage):
    tiny = Tiny(tmp_path, "sidecar", "ledger")
    damage(tiny)
    result = check(doctor, tiny)
    assert (result.codes(), result.status) == ({code}, status)


@pytest.mark.parametrize(
    ("code", "lost"),
    [
        ("SIDECAR_MISSING", ["sidecar"]),
        ("SIDECAR_ORPHANED", ["path"]),
        ("NOTHING_TO_VERIFY", ["sidecar", "path"]),
    ],
)
def test_an_incomplete_export_does_not_pass(doctor, tmp_path, code, lost):
    tiny = Tiny(tmp_path, "sidecar")
    for name in lost:
        getattr(tiny, name).unlink()
    assert check(doctor, tiny, "--require-sidecar").codes("error") == {code}


def test_a_file_that_changes_during_the_read(doctor, tmp_path):
    tiny = Tiny(tmp_path, "ledger")
    grow = f"open({str(tiny.path)!r}, 'ab', 0).write(b'x')"
    with_hook(doctor, tmp_path, f"read = os.read\nos.read = lambda *a: ({grow}, read(*a))[1]")
    assert check(doctor, tiny).codes() == {"SOURCE_CHANGED_DURING_READ"}


def test_a_system_with_no_folder_descriptors_says_so(doctor, tmp_path):
    with_hook(doctor, tmp_path, "os.supports_dir_fd.discard(os.open)")
    result = check(doctor, Tiny(tmp_path, "ledger"))
    assert (result.codes(), result.status) == ({"SYMLINK_CHECK_WEAK"}, 0)


@pytest.mark.parametrize(
    "arguments",
    [
        ["recall-verify"],
        ["recall-verify", "--all", OBJECT],
        ["recall-verify", "--all", "--root", ".", "--all-projects"],
        ["recall", OBJECT, "--offset", "-1"],
        ["evidence", "--export", "."],
    ],
)
def test_wrong_usage(doctor, arguments):
    assert doctor.run(*arguments).status == 2


def test_a_root_that_does_not_exist_fails(doctor):
    assert doctor.json("recall-verify", "--all", "--root", "typo").codes() == {"RECALL_UNAVAILABLE"}


def test_recall_writes_the_page_alone_to_stdout(doctor, tmp_path):
    recording = Recording(tmp_path, "observation-pack")
    truth = next(page for page in recording.expected["recalls"] if page["bytes"] == 4)
    arguments = (truth["id"], "--offset", truth["offset"], "--session", recording.log)
    doctor.env["PYTHONIOENCODING"] = "ascii"
    result = doctor.run("recall", *arguments)
    assert (sha256(result.raw), result.stderr, result.status) == (truth["resultSha256"], "", 0)
    assert doctor.json("recall", *arguments).report["page"]["text"] == result.stdout


def test_recall_writes_findings_to_stderr(doctor, tmp_path):
    tiny = Tiny(tmp_path)
    result = doctor.run("recall", OBJECT, "--root", tiny.top, "--strict")
    assert (result.raw.split(b"\n", 2)[2], result.status) == (tiny.data, 1)
    assert "INTEGRITY_UNVERIFIED" in result.stderr
    assert "三" not in result.stderr
    restate(tiny, lines=1)
    result = doctor.run("recall", OBJECT, "--root", tiny.top)
    assert (result.stdout, result.status) == ("", 1)
    assert "METADATA_MISMATCH" in result.stderr


def on_a_terminal(doctor, stream, *arguments):
    ours, theirs = pty.openpty()
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, stream: theirs}
    subprocess.run([*COMMAND, *arguments], env=doctor.env, check=True, **streams)
    shown = os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    return shown


def test_a_terminal_gets_progress_and_no_escape_from_a_page(doctor, tmp_path):
    tiny = Tiny(tmp_path, data=b"\x1b[2Jtext\n")
    assert b"\\x1b[2Jtext" in on_a_terminal(doctor, "stdout", "recall", OBJECT, "--root", tiny.top)
    arguments = ("recall-verify", "--all", "--root", tiny.top)
    assert b"Verifying session 1 of 1" in on_a_terminal(doctor, "stderr", *arguments)
    assert doctor.run(*arguments).stderr == ""


@pytest.mark.parametrize("output_format", ["text", "json"])
def test_evidence_shows_no_content(doctor, tmp_path, output_format):
    recording = Recording(tmp_path, "resume-fork")
    for text in ("Do the scripted task.", "cat one.txt", "pytest t 1", "finished", "two row"):
        recording.edit_log(text, "PLANTED")
    recording.file("obs_8143").write_text("PLANTED")
    result = doctor.run("evidence", "--session", recording.log, "--format", output_format)
    assert "HASH_MISMATCH" in result.stdout
    assert "METADATA_MISMATCH" in result.stdout
    assert not any(text in result.stdout for text in ("PLANTED", "brown fox", "AssertionError"))


def test_the_example_verifies_and_exports(doctor):
    log = REPOSITORY / "examples" / "failing-tests.jsonl"
    assert (
        "Exported 13 objects" in doctor.run("evidence", "--session", log, "--export=~/é x").stdout
    )
    for scope in (["--session", log], ["--root=~/é x", "--require-sidecar"]):
        assert doctor.run("recall-verify", "--all", *scope).stdout.startswith("OK  13 objects")


@pytest.mark.parametrize("name", ["path", "sidecar", "ledger"])
@pytest.mark.parametrize("excess", ["8 GiB", "brackets"])
def test_limits_under_a_memory_cap(doctor, tmp_path, name, excess):
    tiny = Tiny(tmp_path, "sidecar", "ledger")
    if excess == "8 GiB":
        os.truncate(getattr(tiny, name), 8 * GIB)
    else:
        getattr(tiny, name).write_text("[" * 400_000 + "\n")
    result = check(
        doctor, tiny, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 * GIB, 2 * GIB))
    )
    if (name, excess) == ("path", "brackets"):
        assert result.codes() == {"HASH_MISMATCH"}
    else:
        assert "the limit of" in result.finding("INPUT_TOO_LARGE")["message"]


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("path", "RECALL_UNAVAILABLE"),
        ("objects", "RECALL_UNAVAILABLE"),
        ("top", "RECALL_UNAVAILABLE"),
        ("sidecar", "METADATA_INVALID"),
        ("ledger", "SESSION_LOG_DAMAGED"),
    ],
)
def test_what_the_user_may_not_read(doctor, tmp_path, name, code):
    tiny = Tiny(tmp_path, "sidecar", "ledger")
    getattr(tiny, name).chmod(0)
    result = check(doctor, tiny, preexec_fn=obey_file_modes)
    getattr(tiny, name).chmod(0o700)
    assert result.codes() == {code}
    assert "permission denied" in result.finding(code)["message"].lower()


def test_a_project_that_the_user_may_not_read_is_not_passed_over(doctor):
    recording = Recording(doctor.agent, "resume-fork")
    recording.folder.with_name("--locked--").mkdir(0)
    result = doctor.json("recall-verify", "--all", "--all-projects", preexec_fn=obey_file_modes)
    assert (result.codes(), len(result.report["objects"])) == ({"RECALL_UNAVAILABLE"}, 6)


def test_an_export_that_runs_out_of_room_leaves_nothing(doctor, tmp_path):
    log = Recording(tmp_path, "resume-fork").log
    doctor.env["PYTHONDONTWRITEBYTECODE"] = "1"
    result = doctor.json(
        *("evidence", "--session", log, "--export", "out"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)),
    )
    assert (result.codes(), list(doctor.project.iterdir())) == ({"EXPORT_FAILED"}, [])


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
@pytest.mark.parametrize("suffix", [".meta.json", ".txt"])
def test_a_signal_leaves_no_export_that_passes(doctor, tmp_path, name, suffix):
    log = Recording(tmp_path, "resume-fork").log
    with_hook(
        doctor,
        tmp_path,
        "def hook(event, given):\n"
        "    path = str(given[0]) if event == 'open' else ''\n"
        f"    if '/out/' in path and 'obs_8143' in path and path.endswith({suffix!r}):\n"
        f"        signal.raise_signal(signal.{name})\n"
        "sys.addaudithook(hook)",
    )
    assert doctor.run("evidence", "--session", log, "--export", "out").status not in (0, 1)
    assert (doctor.project / "out").exists() == (name == "SIGKILL")
    assert doctor.run("recall-verify", "--all", "--root", "out", "--require-sidecar").status == 1


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("store")
    build_store(folder, 200, per_session=10, mean_bytes=11_000)
    return folder


def test_many_sessions_with_one_damaged_object(doctor, store):
    path = max(store.rglob("obs_*.txt"))
    good = path.read_bytes()
    path.write_bytes(good[:-1])
    result = doctor.json("recall-verify", "--all", "--root", store)
    path.write_bytes(good)
    verdicts = [copy["integrity"] for copy in result.report["objects"]]
    assert (verdicts.count("verified"), verdicts.count("failed")) == (199, 1)
    assert result.finding("HASH_MISMATCH")["evidence"] == [path.stem]


@pytest.mark.skipif(sys.platform != "linux", reason="workers are forked on Linux only")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_no_worker(doctor, tmp_path, store, number):
    slow = "read = os.read\nos.read = lambda *a: (time.sleep(0.05), read(*a))[1]"
    with_hook(doctor, tmp_path, f"os.sched_getaffinity = lambda _: (0, 1)\n{slow}")
    command = [*COMMAND, "recall-verify", "--all", "--root", store]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with psutil.Popen(command, env=doctor.env, **pipes) as process:
        while len(workers := process.children()) < 2:
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(number)
        # The workers hold the pipes too, so this returns only when they have ended.
        stdout, stderr = process.communicate(timeout=60)
    assert (stdout, b"Traceback" in stderr) == (b"", False)
    if number != signal.SIGKILL:
        assert not any(worker.is_running() for worker in workers)


def test_a_named_session_that_is_not_under_the_root_is_an_error(doctor):
    result = doctor.json(
        "recall-verify", "--all", "--root", REPOSITORY / "examples", "--session", "typo"
    )
    assert result.codes("error") == {"NO_SESSION"}
