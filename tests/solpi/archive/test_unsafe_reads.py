"""Links, special files, failing calls and writers at work."""

import errno
import itertools
import json
import os
import shutil
import threading
import time

import pytest

from solpi_doctor.solpi.archive import measure
from solpi_doctor.system import nofollow
from tests.support.archive import OBJECT, Recording, Tiny, codes, verdicts, verify

pytestmark = pytest.mark.faults

LEVELS = range(5)


@pytest.fixture(autouse=True)
def no_descriptor_leaks():
    before = len(os.listdir("/dev/fd"))
    yield
    assert len(os.listdir("/dev/fd")) == before


def level_of(path, level):
    return [path, *path.parents][level]


def make_link(path, tmp_path):
    path.symlink_to(path.rename(tmp_path / "real"))


@pytest.mark.parametrize("by_descriptor", [True, False])
@pytest.mark.parametrize(
    ("prefix", "level"), [*(("obs_8143", n) for n in LEVELS), *(("e1d6", n) for n in range(6))]
)
def test_a_link_at_each_level(tmp_path, monkeypatch, prefix, level, by_descriptor):
    monkeypatch.setattr(nofollow, "BY_DESCRIPTOR", by_descriptor)
    recording = Recording(tmp_path, "resume-fork")
    path = recording.file(prefix)
    link = level_of(path, level)
    make_link(link, tmp_path)
    roots = [parent for parent in path.parents if parent.is_relative_to(recording.folder.parent)]
    for report in (recording.verify(), recording.verify(prefix), *map(verify, roots)):
        (finding,) = (found for found in report.findings if found.severity != "info")
        assert (finding.code, finding.location.path) == ("SYMLINK_NOT_ALLOWED", str(link))
        (linked,) = (copy for copy in report.objects if copy.path == str(path))
        assert (linked.integrity, linked.sha256) == ("failed", None)
        assert ("SYMLINK_CHECK_WEAK" in codes(report)) != by_descriptor


@pytest.mark.parametrize("level", LEVELS)
def test_a_link_at_each_level_of_an_export(tmp_path, level):
    tiny = Tiny(tmp_path, "sidecar")
    make_link(level_of(tiny.path, level), tmp_path)
    for report in (tiny.verify(), tiny.verify(OBJECT)):
        assert "SYMLINK_NOT_ALLOWED" in codes(report)
        assert "verified" not in verdicts(report).values()


@pytest.mark.parametrize("name", ["sidecar", "ledger"])
def test_a_linked_witness(tmp_path, name):
    tiny = Tiny(tmp_path, name)
    make_link(getattr(tiny, name), tmp_path)
    for report in (tiny.verify(), tiny.verify(OBJECT)):
        assert (codes(report)[0], report.objects[0].witnesses) == ("SYMLINK_NOT_ALLOWED", ())


def test_a_linked_folder_of_loose_objects(tmp_path):
    tiny = Tiny(tmp_path, "sidecar")
    (tmp_path / "top").mkdir()
    (tmp_path / "top" / "link").symlink_to(tiny.objects)
    assert codes(verify(tmp_path / "top")) == ["SYMLINK_NOT_ALLOWED"]


def test_links_above_the_store_are_normal(tmp_path):
    recording = Recording(tmp_path / "disk", "resume-fork")
    home = tmp_path / "home"
    home.mkdir()
    for name, target in {"sessions": recording.folder.parent, "loop": home, "gone": "x"}.items():
        (home / name).symlink_to(target)
    for root in (home, home / "sessions"):
        report = verify(root)
        assert (codes(report), len(report.objects)) == ([], 6)


def test_a_link_swapped_in_after_the_listing_is_still_refused(tmp_path, monkeypatch):
    tiny, real_open = Tiny(tmp_path, "ledger"), os.open

    def swapping_open(name, *arguments, **options):
        if name == tiny.path.name:
            make_link(tiny.path, tmp_path)
        return real_open(name, *arguments, **options)

    monkeypatch.setattr(os, "open", swapping_open)
    assert codes(tiny.verify()) == ["SYMLINK_NOT_ALLOWED"]


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, os.mknod])
def test_a_fifo_a_folder_and_a_file_at_each_level(tmp_path, level, make):
    recording = Recording(tmp_path, "resume-fork")
    archive = recording.file("e1d6")
    path = level_of(archive, level)
    path.rename(tmp_path / "real")
    make(path)
    report = recording.verify()
    assert verdicts(report)[archive.stem] == "failed"
    is_an_empty_object = (level, make) == (0, os.mknod)
    assert set(codes(report)) == {"HASH_MISMATCH" if is_an_empty_object else "RECALL_UNAVAILABLE"}


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir])
@pytest.mark.parametrize(
    ("name", "code"), [("sidecar", "METADATA_INVALID"), ("ledger", "SESSION_LOG_DAMAGED")]
)
def test_a_fifo_and_a_folder_as_a_witness(tmp_path, make, name, code):
    tiny = Tiny(tmp_path)
    make(getattr(tiny, name))
    assert code in codes(tiny.verify())


def rewrite_with_time_restored(path):
    before = path.stat()
    # File times tick coarsely.
    time.sleep(0.02)
    path.write_bytes(path.read_bytes())
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def replace_with_a_copy(path):
    os.replace(shutil.copy2(path, path.with_name("copy")), path)


@pytest.mark.parametrize("after_read", [1, 2, 4])
@pytest.mark.parametrize(
    "change",
    [
        lambda path: path.write_bytes(b"x" * 16),
        lambda path: path.write_bytes(path.read_bytes() + b"more"),
        lambda path: os.truncate(path, 3),
        rewrite_with_time_restored,
        replace_with_a_copy,
        os.unlink,
    ],
)
def test_a_change_between_chunks_is_never_a_mismatch(tmp_path, monkeypatch, change, after_read):
    tiny, real_read, calls = Tiny(tmp_path, "ledger"), os.read, itertools.count(1)
    inode = tiny.path.stat().st_ino

    def read(descriptor, size):
        data = real_read(descriptor, size)
        if os.fstat(descriptor).st_ino == inode and next(calls) == after_read:
            change(tiny.path)
        return data

    monkeypatch.setattr(measure, "CHUNK_BYTES", 4)
    monkeypatch.setattr(os, "read", read)
    report = tiny.verify()
    assert (verdicts(report), codes(report)) == ({OBJECT: "failed"}, ["SOURCE_CHANGED_DURING_READ"])


@pytest.mark.parametrize("persistently", [False, True])
@pytest.mark.parametrize("call", ["open", "read", "fstat", "scandir"])
def test_the_nth_call_fails(tmp_path, monkeypatch, call, persistently):
    """The one damaged object must never go unreported, whichever call fails."""
    recording, real = Recording(tmp_path, "resume-fork"), getattr(os, call)
    damaged = recording.file("obs_f605")
    damaged.write_bytes(damaged.read_bytes().upper())
    for nth in itertools.count(1):
        calls = itertools.count(1)

        def failing(*arguments, nth=nth, calls=calls, **options):
            number = next(calls)
            if number == nth or (persistently and number > nth):
                raise OSError(errno.EIO, "Input/output error")
            return real(*arguments, **options)

        with monkeypatch.context() as patch:
            patch.setattr(os, call, failing)
            report = verify(recording.root)
        assert verdicts(report).get(damaged.stem) != "verified"
        assert not report.ok, nth
        if next(calls) <= nth:
            break
    assert nth > 3


def test_a_read_that_ends_early_is_no_verdict_on_the_bytes(tmp_path, monkeypatch):
    tiny = Tiny(tmp_path, "ledger")
    monkeypatch.setattr(os, "read", lambda *_: b"")
    assert codes(tiny.verify()) == ["RECALL_UNAVAILABLE"]


def test_an_object_that_pi_is_still_writing_is_waited_for(tmp_path, monkeypatch):
    recording = Recording(tmp_path, "resume-fork")
    recording.ledger.unlink()
    path = recording.file("obs_8143")
    whole = path.read_bytes()
    path.write_bytes(whole[:4096])
    monkeypatch.setattr(time, "time", lambda: path.stat().st_mtime + (path.read_bytes() == whole))
    monkeypatch.setattr(time, "sleep", lambda _: path.write_bytes(whole))
    assert codes(recording.verify("obs_8143")) == []


def test_beside_a_writer_that_appends_in_pis_order(tmp_path):
    finished = Recording(tmp_path / "finished", "observation-pack")
    live = Recording(tmp_path / "live", "observation-pack")
    shutil.rmtree(live.root)
    objects = live.ledger.with_name("objects")
    objects.mkdir(parents=True)
    header, *entries = finished.log.read_bytes().splitlines(keepends=True)
    live.log.write_bytes(header)
    by_call = {copy["toolCallId"]: copy["id"] for copy in finished.expected["observations"]}
    rows = finished.ledger.read_bytes().splitlines(keepends=True)

    def append(path, data):
        for half in (data[: len(data) // 2], data[len(data) // 2 :]):
            with path.open("ab") as file:
                file.write(half)
            time.sleep(0.003)

    def pi():
        for entry in entries:
            append(live.log, entry)
            if name := by_call.get(json.loads(entry).get("message", {}).get("toolCallId")):
                append(objects / f"{name}.txt", finished.file(name).read_bytes())
                append(live.ledger, next(row for row in rows if name.encode() in row))

    writer = threading.Thread(target=pi)
    writer.start()
    seen = set()
    while writer.is_alive():
        seen.update(codes(live.verify()))
    assert seen <= {"SESSION_LOG_DAMAGED", "NOTHING_TO_VERIFY"}
    assert len(live.verify().objects) == len(by_call)
