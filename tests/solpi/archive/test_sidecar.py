import json

import pytest

from tests.support.archive import OBJECT, Tiny, codes, verdicts

AS_PEOPLE_SAVE_IT = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 with no BOM": lambda text: text.encode("utf-16-be"),
    "tabs and blank lines": lambda text: ("\n" + text.replace("  ", "\t") + "\n\n").encode(),
    "sha256 for contentHash": lambda text: text.replace("contentHash", "sha256").encode(),
    "counts as decimals": lambda text: text.replace(": 16,", ": 16.0,").encode(),
    "other keys, in Latin-1": lambda text: text.replace("{", '{"by": "José",').encode("latin-1"),
}


@pytest.mark.parametrize("saved", AS_PEOPLE_SAVE_IT.values(), ids=AS_PEOPLE_SAVE_IT)
def test_a_resaved_sidecar_still_vouches(tmp_path, saved):
    tiny = Tiny(tmp_path)
    tiny.sidecar.write_bytes(saved(json.dumps(tiny.stated, indent=2)))
    assert codes(tiny.verify(require_sidecar=True)) == []


@pytest.mark.parametrize("suffix", [".json", ".txt.json", ".meta (1).JSON"])
def test_any_name_that_begins_with_the_id_and_a_hash_in_capitals(tmp_path, suffix):
    tiny = Tiny(tmp_path)
    stated = {key: tiny.stated[key] for key in ("bytes", "chars", "lines")}
    stated["sha256"] = tiny.stated["contentHash"].upper()
    (tiny.objects / f"{OBJECT}{suffix}").write_text(json.dumps(stated))
    assert codes(tiny.verify(require_sidecar=True)) == []


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("{", "{ // mine", "comment"),
        ("3\n}", "3,\n}", "trailing comma"),
        ('"', "\u201d", "smart quotes"),
        ('"chars"', '"Chars"', "`chars` is missing"),
        (": 16,", ': "16",', "`bytes` is not a whole number"),
        ('"version": 1', '"version": 2', "`version` is not the number 1"),
    ],
)
def test_a_malformed_sidecar_has_its_cause_named(tmp_path, old, new, cause):
    tiny = Tiny(tmp_path)
    tiny.sidecar.write_text(json.dumps(tiny.stated, indent=2).replace(old, new), "utf-8")
    (finding,) = tiny.verify(require_sidecar=True).findings
    assert (finding.code, finding.location.path) == ("METADATA_INVALID", str(tiny.sidecar))
    assert cause in finding.message


def test_every_sidecar_and_both_hash_keys_are_heard(tmp_path):
    tiny = Tiny(tmp_path, "sidecar")
    (tiny.objects / f"{OBJECT}.json").write_text(json.dumps(tiny.stated | {"sha256": "0" * 64}))
    assert codes(tiny.verify()) == ["HASH_MISMATCH"]


def test_an_unknown_format_is_no_witness(tmp_path):
    tiny = Tiny(tmp_path, "ledger")
    tiny.sidecar.write_text('{"digest": "x", "bytes": 1}')
    assert verdicts(tiny.verify()) == {OBJECT: "verified"}
    report = tiny.verify(require_sidecar=True)
    assert codes(report) == ["SIDECAR_MISSING", "METADATA_UNRECOGNISED"]
