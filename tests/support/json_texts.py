"""Hypothesis strategies for JSON, and for what is nearly JSON."""

from hypothesis import strategies as st

SPLINTERS = (
    *"{}[],:\"'\\ \t\r\n\f\0-+.e0#",
    *("//", "/*", "*/", "true", "True", "null", "NaN", "Infinity", "1e999", "\\u", "\\ud83d"),
    *("\ufeff", "\u00a0", "\u2028", "\u201c", "\u0663", "\U0001f600", "```", "9" * 30),
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**53), 2**53) | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=4), inner, max_size=4)
    ),
    max_leaves=12,
)


@st.composite
def damaged(draw, texts):
    """The text as bytes, after up to three insertions, cuts or bytes that are not UTF-8."""
    data = draw(texts).encode()
    pieces = st.sampled_from([b"", b"\xff", b"\xe2\x82", *map(str.encode, SPLINTERS)])
    for _ in range(draw(st.integers(0, 3))):
        start = draw(st.integers(0, len(data)))
        data = data[:start] + draw(pieces) + data[start + draw(st.integers(0, 2)) :]
    return data
