import pytest
from hypothesis import given
from hypothesis import strategies as st

from solpi_doctor.system.excerpts import excerpt, json_excerpt

KNOWN = ("on", "ratio")


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ('{"on": "yes", "ratio": 12,5}', '{"on": "yes", "ratio": 12,5}'),
        ("{on: True, 'ratio': '1.5'}", "{on: True, 'ratio': '1.5'}"),
        ("\u201con\u201d: true", "\u201con\u201d: true"),
        ('"typo": true, "pin": 1234', '"typo": true, "pin": ...'),
        ('"on": "sesame", /* a */ # b', '"on": "...", /* ... # ...'),
        ('"on": me:sesame', '"on": ...:...'),
        ('"ratio": 123456789', '"ratio": ...'),
        ("<<<<<<< mine", "<<<<<<< ..."),
    ],
)
def test_json_shows_keys_and_the_harmless_values_of_known_keys(line, shown):
    assert json_excerpt(line, 1, 1, KNOWN) == (shown, 1)


@pytest.mark.faults
@given(
    st.lists(st.text("\"'\\/*#,:{}[] a", max_size=4), min_size=3, max_size=3), st.integers(1, 30)
)
def test_no_value_shows_however_its_line_is_broken(noise, column):
    before, inside, after = noise
    line = f'{before}"on": {inside.replace(",", "").replace("{", "")}sesame{after}'
    assert "sesame" not in json_excerpt(line, 1, column, KNOWN)[0]


def test_code_shows_modules_and_no_other_string_or_comment():
    line = 'const login = `sesame`; const x = require("absent"); // sesame'
    shown, column = excerpt(f"\n  {line}", 2, line.index("require") + 3)
    assert shown == 'const login = `...`; const x = require("absent"); // ...'
    assert shown[column - 1 :].startswith("require")
