"""Counting sound objects, where listing them would take too much memory, changes no answer."""

import json
from dataclasses import replace

from scripts.benchmark.store import build_store
from solpi_doctor.pi.sessions.store import session_at
from solpi_doctor.render import json_document
from solpi_doctor.solpi import ledger
from solpi_doctor.solpi.activity.summary import read_activity
from solpi_doctor.solpi.archive.facts import ObjectFacts, Problem
from solpi_doctor.solpi.archive.object_copies import ObjectCopies, PackedCopies
from tests.support.archive import verify


def test_a_file_that_two_sources_cite_counts_once_and_its_failure_stands():
    sound = [
        ObjectFacts(f"obs_{n}", "s", f"/{n}", bytes=2, witnesses=("ledger",)) for n in range(150)
    ]
    failed = replace(sound[-1], problem=Problem("changed", "/149"))
    copies = ObjectCopies(list_sound=False)
    for source in (sound, [replace(sound[-2], witnesses=()), failed], sound):
        copies.add(source)
    assert copies.listed() == (*sound[:100], failed)
    assert [(rest.count, rest.bytes) for rest in copies.unlisted()] == [(49, 98)]


def test_packed_copies_are_those_that_would_be_listed():
    own = [ObjectFacts(f"obs_{n}", "s", f"/{n}\udc80", witnesses=("name",)) for n in range(1200)]
    inherited = [replace(copy, inherited=True) for copy in own[::2]]
    failed = [replace(copy, witnesses=(), problem=Problem("changed", "/")) for copy in own[::7]]
    listed, packed = ObjectCopies(list_sound=True), PackedCopies()
    for source in (inherited, own, failed, own):
        listed.add(source)
        packed.add(source)
    assert tuple(packed) == listed.listed()


def test_a_ledger_that_is_read_in_parts_says_the_same(tmp_path, monkeypatch):
    (log,) = build_store(tmp_path, 20, mean_bytes=0)
    min(tmp_path.rglob("obs_*.txt")).write_text("damaged")
    whole = verify(tmp_path), read_activity(session_at(str(log)))
    monkeypatch.setattr(ledger, "_ROWS_HELD", 1)
    assert (verify(tmp_path), read_activity(session_at(str(log)))) == whole


def test_only_json_lists_every_sound_object(doctor, tmp_path):
    store = tmp_path / "store"
    build_store(store, 600, mean_bytes=0)
    for path in sorted(store.rglob("obs_*.txt"))[::135]:
        path.write_text("damaged")
    whole, lean = verify(store), verify(store, list_verified=False)
    assert (lean.totals, lean.findings) == (whole.totals, whole.findings)
    assert len(lean.objects) < len(whole.objects) == 600
    words = ("--all", "--root", store)
    streamed = doctor.run("recall-verify", *words, "--json").stdout
    assert streamed == json_document.render(whole)
    assert streamed == json.dumps(json.loads(streamed), indent=2) + "\n"
    assert "600 objects in 12 sessions: 4 failed, 596" in doctor.run("recall-verify", *words).stdout
