import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solpi_doctor.system import needle
from solpi_doctor.system.needle import Needle

LETTERS = st.text(st.sampled_from('abZ 1"\\/\n\t\0<&éÉжЖσςΣ错😀\u2028'), min_size=1, max_size=8)


@pytest.mark.faults
@given(LETTERS, LETTERS, st.sampled_from([str.upper, str.lower, str]), st.booleans())
def test_the_quick_test_misses_nothing_that_json_escaped(text, around, recase, is_ascii):
    stored = around + recase(text) + around
    assert Needle(text).search(stored)
    line = json.dumps(stored, ensure_ascii=is_ascii)
    assert Needle(text).may_be_in(line.encode())
    assert Needle(text).may_be_in(line.replace("/", "\\/").replace("<", "\\u003C").encode())


@pytest.mark.parametrize(
    ("text", "stored"),
    [
        ("straße", "STRAẞE"),
        ("5 \xb5m", "5 \u03bcm"),
        ("\u0131ş", "İŞ"),
        ("𐐨", "𐐀"),
        ("\x1b", "\x1b"),
    ],
)
def test_the_quick_test_knows_every_case_that_search_does(text, stored):
    assert Needle(text).search(stored)
    for is_ascii in (True, False):
        assert Needle(text).may_be_in(json.dumps(stored, ensure_ascii=is_ascii).encode())


@pytest.mark.parametrize("text", ["错误", "ошибка", "café", "a<b"])
def test_the_quick_test_passes_over_text_that_has_only_a_part(text):
    assert not Needle(text).may_be_in('"错 ошка cafe a>b \\u001b"'.encode())


@pytest.mark.parametrize("text", ["needle", "ИГЛА"])
def test_a_match_across_chunks_is_found(tmp_path, monkeypatch, text):
    monkeypatch.setattr(needle, "_CHUNK_BYTES", 16)
    for padding in range(40):
        (tmp_path / "file").write_text("\n" * padding + text.swapcase() + "\n" * 99)
        with (tmp_path / "file").open("rb") as stream:
            size = os.fstat(stream.fileno()).st_size
            assert Needle(text).excerpt_of_file(stream.fileno(), size) == text.swapcase()


def test_an_excerpt_is_short_and_keeps_to_its_line():
    assert Needle("b.").excerpt("bx\n  a B. c\nd") == "a B. c"
    assert Needle("b").excerpt("a" * 99 + "b" + "c" * 99) == f"...{'a' * 25}b{'c' * 25}..."
