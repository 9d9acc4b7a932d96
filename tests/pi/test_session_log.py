import codecs
import os

import pytest

from solpi_doctor.pi.sessions import log as session_log
from solpi_doctor.pi.sessions.log import JsonLines
from solpi_doctor.system.limits import MIB


def read(tmp_path, data, **options):
    path = tmp_path / "log"
    path.write_bytes(data)
    lines = JsonLines(str(path), **options)
    return dict(lines), lines.damage()


def test_only_lf_ends_a_line_and_mailed_forms_are_no_damage(tmp_path):
    data = codecs.BOM_UTF8 + '{"a":"x\u2028y"}\r\n\r\n  \n{"b":"\\ud83d"}'.encode()
    entries, damage = read(tmp_path, data)
    assert entries == {1: {"a": "x\u2028y"}, 4: {"b": "\ud83d"}}
    assert damage.is_clean


def test_lines_are_read_as_node_reads_them(tmp_path):
    entries, damage = read(tmp_path, b'{"a":"\xff"}\n{"a":%b}\n{"a":NaN}\n[1]\n' % (b"9" * 5000))
    assert entries == {1: {"a": "\ufffd"}, 2: {"a": float("inf")}}
    assert damage.malformed.first == (3, 4)


def test_a_torn_last_line_is_told_from_a_malformed_one(tmp_path):
    entries, damage = read(tmp_path, b'{"a\n{}\n{"b')
    assert (entries, damage.malformed.first, damage.torn_line) == ({2: {}}, (1,), 3)


def test_the_list_of_damaged_lines_is_bounded(tmp_path):
    _, damage = read(tmp_path, b"x\n" * 1000)
    assert (damage.malformed.count, len(damage.malformed.first)) == (1000, 20)


@pytest.mark.parametrize(("depth", "is_read"), [(200, True), (201, False), (400_000, False)])
def test_the_limit_of_depth(tmp_path, depth, is_read):
    entries, damage = read(tmp_path, b'{"a":' * depth + b"1" + b"}" * depth + b"\n{}\n")
    assert list(entries) == ([1, 2] if is_read else [2])
    assert damage.too_deep.count == (not is_read)


@pytest.mark.parametrize("length", [MIB - 1, MIB, MIB + 1, 2 * MIB, 3 * MIB, 3 * MIB + 1])
def test_the_limit_of_length(tmp_path, monkeypatch, length):
    monkeypatch.setattr(session_log, "SESSION_LINE_BYTES", 3 * MIB)
    line = b'{"a":"%b"}\n' % (b"x" * (length - 9))
    entries, damage = read(tmp_path, line + b"{}\n" + line)
    assert list(entries) == ([1, 2, 3] if length <= 3 * MIB else [2])
    assert damage.too_long.first == (() if length <= 3 * MIB else (1, 3))


def test_an_unwanted_line_is_not_parsed(tmp_path):
    entries, damage = read(tmp_path, b'broken\n{"a":1}\n', wanted=lambda line: b'"a"' in line)
    assert (entries, damage.is_clean) == ({2: {"a": 1}}, True)


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda path: None])
def test_what_is_not_a_file_is_unreadable(tmp_path, make):
    make(tmp_path / "log")
    lines = JsonLines(str(tmp_path / "log"))
    assert list(lines) == []
    assert lines.damage().unreadable
