"""Counting sound objects, where listing them would take too much memory, changes no answer."""

from dataclasses import replace

from scripts.benchmark.store import build_store
from solpi_doctor.solpi.archive.facts import ObjectFacts, Problem
from solpi_doctor.solpi.archive.object_copies import ObjectCopies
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


def test_only_json_lists_every_sound_object(doctor, tmp_path):
    store = tmp_path / "store"
    build_store(store, 200, mean_bytes=0)
    for path in sorted(store.rglob("obs_*.txt"))[::45]:
        path.write_text("damaged")
    whole, lean = verify(store), verify(store, list_verified=False)
    assert (lean.totals, lean.findings) == (whole.totals, whole.findings)
    assert len(lean.objects) < len(whole.objects) == 200
    words = ("--all", "--root", store)
    assert len(doctor.json("recall-verify", *words).report["objects"]) == 200
    assert "200 objects in 4 sessions: 4 failed, 196" in doctor.run("recall-verify", *words).stdout
