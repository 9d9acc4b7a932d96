"""Good data is damaged from outside in every small way. None of it may be verified."""

import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from solpi_doctor.pi.sessions.log import JsonLines
from solpi_doctor.solpi.ledger import Ledger
from solpi_doctor.solpi.storage import StorePath
from tests.support.archive import OBJECT, Recording, Tiny, codes, verdicts

pytestmark = pytest.mark.faults

OTHER_VALUES = (None, True, -1, 0, 1, 17, 3.5, 1e308, "", "16", "0" * 64, "SECRET", [], {"a": 1})
JSON_VALUES = st.sampled_from(OTHER_VALUES) | st.text(max_size=8) | st.integers()


def damaged(data, step=1):
    for at in range(0, len(data), step):
        yield data[:at]
        for mask in (0x01, 0x80):
            yield data[:at] + bytes([data[at] ^ mask]) + data[at + 1 :]
    yield from (data + tail for tail in (b"\n", b"\0", b"x", data))


@pytest.mark.parametrize("witness", ["sidecar", "ledger"])
def test_each_flip_cut_and_append_of_an_object(tmp_path, witness):
    tiny = Tiny(tmp_path, witness)
    assert verdicts(tiny.verify()) == {OBJECT: "verified"}
    for data in damaged(tiny.data):
        tiny.write(data)
        report = tiny.verify()
        assert (verdicts(report), codes(report)) == ({OBJECT: "failed"}, ["HASH_MISMATCH"]), data
        assert report.findings[0].evidence == (OBJECT,)


@pytest.mark.parametrize("prefix", ["obs_8143", "e1d6"])
def test_flips_and_cuts_of_recorded_objects(tmp_path, prefix):
    recording = Recording(tmp_path, "resume-fork")
    path = recording.file(prefix)
    good = path.read_bytes()
    for data in damaged(good, step=max(1, 3 * len(good) // settings().max_examples)):
        path.write_bytes(data)
        report = recording.verify(prefix)
        assert codes(report) == ["HASH_MISMATCH"]
        assert "session" in report.objects[0].disagreeing


@pytest.mark.parametrize("pair", [("obs_8143", "obs_f605"), ("obs_8143", "e1d6")])
def test_two_objects_swapped(tmp_path, pair):
    recording = Recording(tmp_path, "resume-fork")
    one, other = map(recording.file, pair)
    swapped = {one: other.read_bytes(), other: one.read_bytes()}
    for path, data in swapped.items():
        path.write_bytes(data)
    failed = {copy.id for copy in recording.verify().objects if copy.integrity == "failed"}
    assert failed == {one.stem, other.stem}


def test_each_flip_and_cut_of_a_sidecar(tmp_path):
    tiny = Tiny(tmp_path, "sidecar")
    for data in damaged(tiny.sidecar.read_bytes()):
        tiny.sidecar.write_bytes(data)
        if tiny.verify().objects[0].integrity == "verified":
            # Only the name of an optional key, or white space, can have changed.
            stated = json.loads(data.decode(errors="replace"))
            assert all(stated.get(key, value) == value for key, value in tiny.stated.items()), data
            assert {"contentHash", "bytes", "chars", "lines"} <= set(stated)


@pytest.mark.parametrize("key", ["version", "id", "contentHash", "bytes", "chars", "lines"])
def test_each_field_of_a_sidecar_altered(tmp_path, key):
    tiny = Tiny(tmp_path, "sidecar", "ledger")
    for value in OTHER_VALUES:
        if repr(value) != repr(tiny.stated[key]):
            tiny.sidecar.write_text(json.dumps(tiny.stated | {key: value}))
            report = tiny.verify()
            assert (verdicts(report), report.ok) == ({OBJECT: "failed"}, False), value
            assert "The ledger sides with it" in report.findings[0].message
            assert "SECRET" not in repr(report).upper()


@pytest.mark.parametrize("key", ["event", "id", "contentHash", "originalBytes", "originalLines"])
def test_each_field_of_a_ledger_row_altered(tmp_path, key):
    tiny = Tiny(tmp_path, "ledger")
    for value in OTHER_VALUES[1:]:
        tiny.ledger.write_text(json.dumps(tiny.row | {key: value}) + "\n")
        report = tiny.verify()
        assert verdicts(report) == {OBJECT: "unverified" if key in ("event", "id") else "failed"}
        assert "SECRET" not in repr(report)


def test_each_flip_of_a_repeated_ledger_row_is_seen(tmp_path):
    """Repeated rows are told by a pattern and not parsed. That must hide no damage."""
    recording = Recording(tmp_path, "resume-fork")
    root = StorePath(str(recording.root))
    rows = recording.ledger.read_bytes().splitlines(keepends=True)

    def said(fields):
        varying = ("timestamp", "request", "sendNumber")
        return repr([item for item in fields.items() if item[0] not in varying])

    assert len(list(Ledger(root))) < len(rows)
    for row in (rows[0], next(row for row in rows if b'"placeholder"' in row)):
        for data in damaged(row):
            recording.ledger.write_bytes(row + data)
            ledger, parsed = Ledger(root), JsonLines(str(recording.ledger))
            folded = [said(it.fields) for it in ledger for _ in range(it.times)]
            assert folded == [said(fields) for _, fields in parsed], data
            assert ledger.damage == parsed.damage()


@pytest.fixture(scope="module")
def broken(tmp_path_factory):
    return Tiny(tmp_path_factory.mktemp("broken"), data="é\r\n三😀\0\nEND".encode())


def mutated(names):
    return st.dictionaries(st.sampled_from(names), JSON_VALUES, max_size=3)


@given(
    sidecar=mutated(["version", "id", "contentHash", "sha256", "bytes", "chars", "lines", "x"]),
    row=mutated(["event", "id", "contentHash", "originalBytes", "originalLines", "tool"]),
    dropped=st.sets(st.sampled_from(["contentHash", "bytes", "id", "event"])),
)
def test_no_altered_record_verifies_a_damaged_object(broken, sidecar, row, dropped):
    for path, fields in (
        (broken.sidecar, broken.stated | sidecar),
        (broken.ledger, broken.row | row),
    ):
        kept = {key: value for key, value in fields.items() if key not in dropped}
        path.write_text(json.dumps(kept) + "\n")
    report = broken.verify()
    assert report.objects[0].integrity != "verified"
    assert report.findings


@given(data=st.binary(max_size=40) | st.text('{}[]":,01e.-\\u tn\n', max_size=20).map(str.encode))
@example(b"\xff\xfe\x00")
@example(b'{"sha256":1e999,"bytes":1e999}')
def test_any_bytes_as_sidecar_and_ledger(broken, data):
    broken.sidecar.write_bytes(data)
    broken.ledger.write_bytes(data)
    report = broken.verify()
    assert report.objects[0].integrity != "verified"
    assert {"METADATA_INVALID", "METADATA_UNRECOGNISED"} & set(codes(report))
