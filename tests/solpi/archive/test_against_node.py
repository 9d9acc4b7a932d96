"""Counts, hashes and quotes, held against JavaScript's own."""

import json
import subprocess

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from solpi_doctor.solpi.archive.measure import measure_chunks
from solpi_doctor.solpi.archive.quotes import QuoteFinder
from solpi_doctor.solpi.observation import count_lines, text_sha256, utf8, utf16_length
from solpi_doctor.solpi.receipt import Quote
from tests.support.paths import NODE

pytestmark = pytest.mark.faults

SERVER = r"""
const sha = (data) => require("crypto").createHash("sha256").update(data).digest("hex");
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const asked = JSON.parse(line);
  const data = "hex" in asked ? Buffer.from(asked.hex, "hex") : Buffer.from(asked.text);
  const text = asked.text ?? data.toString();
  const parts = text ? text.split("\n") : [];
  const quote = text.slice(asked.from, asked.to);
  console.log(JSON.stringify({
    sha256: sha(data), bytes: data.length, chars: text.length, decoded: text,
    lines: parts.length - (parts.at(-1) === ""), reducerLines: parts.length,
    quote, quoteSha: sha(quote), quoteLine: text.slice(0, text.indexOf(quote)).split("\n").length,
  }));
});
"""
AWKWARD = "a\n\r\0\x85\u2028\ufeffé三😀😁\U0010ffff"
TEXTS = st.text(st.sampled_from([*AWKWARD, "\ud83d", "\ude00"]) | st.characters(), max_size=30)
BYTES = st.lists(
    st.sampled_from([*AWKWARD.encode(), 0xC0, 0xE0, 0xED, 0xA0, 0xF4, 0x90, 0xFF]), max_size=30
).map(bytes)
CHUNK_SIZES = st.integers(1, 8)


@pytest.fixture(scope="module")
def node():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([NODE, "-e", SERVER], **pipes) as process:

        def ask(**question):
            process.stdin.write(json.dumps(question).encode() + b"\n")
            process.stdin.flush()
            return json.loads(process.stdout.readline())

        yield ask


def chunks(data, size):
    return [data[start : start + size] for start in range(0, len(data), size)]


@given(data=BYTES | TEXTS.map(utf8), size=CHUNK_SIZES)
@example(b"", 1)
@example(b"\xf0\x9fabcd\x98\x80", 2)
def test_a_file_is_counted_as_node_counts_it_however_it_is_split(node, data, size):
    truth = node(hex=data.hex())
    same = truth["sha256"], truth["bytes"], truth["chars"]
    assert measure_chunks(chunks(data, size), False) == (*same, truth["lines"])
    assert measure_chunks(chunks(data, size), True) == (*same, truth["reducerLines"])
    assert data.decode(errors="replace") == truth["decoded"]


@given(text=TEXTS)
@example("\ud83d\ud83d\ude00a\ude00\ud83d")
def test_a_string_is_counted_as_node_counts_it(node, text):
    truth = node(text=text)
    assert (text_sha256(text), len(utf8(text))) == (truth["sha256"], truth["bytes"])
    assert (utf16_length(text), count_lines(utf8(text))) == (truth["chars"], truth["lines"])


@given(text=TEXTS, start=st.integers(0, 9), length=st.integers(1, 9), size=CHUNK_SIZES)
@example("a\n😁a\n😀a", 6, 2, 1)
def test_a_quote_that_javascript_found_is_confirmed(node, text, start, length, size):
    truth = node(text=text + "0123456789", **{"from": start, "to": start + length})
    quote = Quote("summary", truth["quoteLine"], truth["quoteSha"], truth["quote"])
    absent = Quote("summary", 1, text_sha256("not there"), "not there")
    finder = QuoteFinder([quote, absent])
    for chunk in chunks(utf8(truth["decoded"]), size):
        finder(chunk)
    assert finder.confirms(quote)
    assert not finder.confirms(quote._replace(line=0))
    assert not finder.confirms(absent)
