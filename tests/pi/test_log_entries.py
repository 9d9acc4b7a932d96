import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solpi_doctor.pi.sessions.entries import LogEntries
from solpi_doctor.pi.sessions.log import parse_entry

AROUND = b'{"id":"a","message":{"role":"user","%b":%b},"type":"message"}'
FIELDS = [b"unknown", b"details", b"usage", b"content", b"model", b"exitCode"]
ODD_VALUES = [
    *(b'"\\ud83d"', b'"\xff"', b'"\xed\xa0\x80"', b"1e999", b"-0", b"9" * 5000, b"null"),
    *(b'{"\\udc00":1e-999}', b'[1,{"text":2}]', b'"%b"' % (b"x" * 2000), b"[" * 198 + b"]" * 198),
]


@pytest.mark.parametrize("field", FIELDS)
def test_what_node_reads_is_read_and_an_odd_field_costs_only_itself(field):
    for value in ODD_VALUES:
        entry = LogEntries.parse(AROUND % (field, value))
        assert (entry.type, entry.id, entry.message.role) == ("message", "a", "user"), value


def is_read(parse, line):
    try:
        parse(line)
    except ValueError:
        return False
    return True


@given(st.sampled_from(FIELDS), st.text('"\\u0d8aeE-+.1[]{},: \t\x01tNn', max_size=7))
def test_the_typed_decoder_refuses_what_the_plain_one_does(field, value):
    for spelling in (value, f'"{value}"'):
        line = AROUND % (field, spelling.encode())
        assert is_read(LogEntries.parse, line) == is_read(parse_entry, line)


def test_a_long_id_is_cut_and_the_last_of_two_keys_wins():
    assert LogEntries.parse(json.dumps({"id": "x" * 5000}).encode()).id == "x" * 1000
    assert LogEntries.parse(b'{"id":1,"id":"b"}').id == "b"
