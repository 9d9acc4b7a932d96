import os
import subprocess

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from solpi_doctor.system.pasting import shell_word
from solpi_doctor.system.text import printable

_PIECES = [*" '\"\\$`!*?[]{}()<>|&;#~/=,-\n\r\t\x1b\x7faé😀\u202e\udcff", "$(echo x)", "~/", "41"]
words = st.lists(st.sampled_from(_PIECES), max_size=8).map("".join)


@pytest.mark.faults
@given(st.lists(words, min_size=1, max_size=10))
@example(["", "~", "~/", "~/~/a", "~root", "a=~/b", "\x1b41"])
def test_bash_reads_a_shell_word_as_the_text_that_it_stands_for(texts):
    line = "printf '%s\\0' " + " ".join(map(shell_word, texts))
    assert printable(line) == line
    printed = subprocess.check_output(["/bin/bash", "-c", line], env={"HOME": "/my home"})
    expected = ["/my home" + text[1:] if text.startswith("~/") else text for text in texts]
    assert printed.split(b"\0")[:-1] == list(map(os.fsencode, expected))
