"""What `bundle` writes, `--from` reads: however large the archive, and however it was mailed."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
from dataclasses import replace

import pytest

from solpi_doctor.bundle import reading, writing
from solpi_doctor.bundle.facts import BundleFacts
from solpi_doctor.bundle.reading import read_bundle
from solpi_doctor.bundle.thinning import thinned
from solpi_doctor.commands import from_bundle
from solpi_doctor.render.formats import Format
from solpi_doctor.solpi.archive.facts import ArchiveFacts, Citation, ObjectFacts, Problem
from solpi_doctor.system.errors import UsageError
from solpi_doctor.system.limits import MIB, TooLargeError
from tests.support.bundles import FORMAT_1
from tests.support.drawing import render


def facts_with(objects):
    stored = read_bundle(str(FORMAT_1))
    archive = thinned(ArchiveFacts(sessions=("s",), objects=objects))
    return BundleFacts(install=stored.install, session=stored.session, archive=archive)


def sound(number):
    name = f"obs_{number:024x}"
    measures = ("0" * 64, 10, 10, 1)
    cited = Citation("/log", number)
    return ObjectFacts(name, "s", f"/s/{name}.txt", *measures, None, ("ledger",), cited_by=cited)


def test_a_bundle_of_80000_objects_keeps_every_count_and_every_kind_of_fault(tmp_path):
    objects = [sound(number) for number in range(80_000)]
    objects[0] = replace(objects[0], problem=Problem("link", "/s"))
    objects[1:30_001] = (
        replace(copy, problem=Problem("missing", copy.path)) for copy in objects[1:30_001]
    )
    path = str(tmp_path / "bundle.json")
    assert writing.write_bundle(facts_with(objects), path) < MIB
    report = from_bundle.evidence(path)
    assert (report.total, report.objects[0].id) == (80_000, objects[-1].id)
    assert {finding.code: finding.subject for finding in report.findings} == {
        "SYMLINK_NOT_ALLOWED": objects[0].id,
        "RECALL_UNAVAILABLE": "30,000 objects",
    }
    assert "80,000 objects in session s: 30,001 failed, 49,999 verified" in render(
        report, Format.TEXT
    )


def test_no_bundle_is_written_that_could_not_be_opened(tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "BUNDLE_BYTES", 1000)
    with pytest.raises(TooLargeError):
        writing.write_bundle(facts_with(()), str(tmp_path / "bundle.json"))
    assert not list(tmp_path.iterdir())


def test_a_gzipped_bundle_opens_whatever_its_name(tmp_path):
    (tmp_path / "file").write_bytes(gzip.compress(FORMAT_1.read_bytes()))
    assert read_bundle(str(tmp_path / "file")) == read_bundle(str(FORMAT_1))


def test_the_limit_holds_for_what_is_inside(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "BUNDLE_BYTES", MIB)
    (tmp_path / "file").write_bytes(gzip.compress(FORMAT_1.read_bytes() + b" " * MIB))
    with pytest.raises(UsageError, match="larger than the limit of 1 MiB"):
        read_bundle(str(tmp_path / "file"))


def zipped(data):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("bundle.json", data)
    return buffer.getvalue()


def tarred(_):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        archive.add(FORMAT_1, "bundle.json")
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("pack", "refusal"),
    [
        (zipped, "is a zip archive. Unpack it"),
        (tarred, "is a tar archive"),
        (lzma.compress, "xz"),
        (bz2.compress, "bzip2"),
        (lambda data: gzip.compress(data)[:-50], "gzipped, and cut short"),
        (lambda data: gzip.compress(data)[:-8] + bytes(8), "gzipped, and cut short or damaged"),
        (lambda data: gzip.compress(data)[:10] + b"\xff" * 50, "gzipped, and cut short or damaged"),
    ],
)
def test_a_packed_file_is_named_for_what_it_is(tmp_path, pack, refusal):
    (tmp_path / "file").write_bytes(pack(FORMAT_1.read_bytes()))
    with pytest.raises(UsageError, match=refusal):
        read_bundle(str(tmp_path / "file"))


def test_a_folder_is_named_as_one(tmp_path):
    with pytest.raises(UsageError, match="is a folder"):
        read_bundle(str(tmp_path))
