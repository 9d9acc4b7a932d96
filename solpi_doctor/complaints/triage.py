"""From a complaint, a pasted error or a whole log to the codes that it points to."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import islice

from solpi_doctor.catalogue.codes import CATALOGUE
from solpi_doctor.catalogue.error_texts import ERROR_TEXTS
from solpi_doctor.complaints.ignored_codes import only_ignored
from solpi_doctor.report.explain import Advice, CodeMatch, MatchedBy

# A longer text is a log, in which everyday words such as "test" and "not" mean nothing.
_COMPLAINT_CHARACTERS = 600
_COMPLAINT_LINES = 8
_MOST_TYPOS_TRIED = 500
_TYPO_LIKENESS = 0.9
_COLOUR = re.compile(r"(?:\x1b|\\u001b)\[[0-9;]*[a-zA-Z]")
# Above a crash Node prints the file, the line of source and a caret. In a minified file that line
# holds many of Pi's error texts, of which none was raised.
_SOURCE_BELOW_FILE = re.compile(r"\.[cm]?js:\d+\r?\n.*")
_SOURCE_ABOVE_CARET = re.compile(r"^.*+\n[ \t]*+\^+\r?$", re.MULTILINE)


def triage(text: str) -> tuple[tuple[CodeMatch, ...], tuple[Advice, ...]]:
    """The codes that the text names, then those of its known errors; else those of its words."""
    text = _COLOUR.sub("", text)
    text = _SOURCE_ABOVE_CARET.sub("", _SOURCE_BELOW_FILE.sub("", text))
    flat = _flattened(text)
    if matches := _once([*_named_codes(flat), *_known_errors(flat)]):
        return _ignored_last(matches, text), ()
    if len(flat) > _COMPLAINT_CHARACTERS or text.strip().count("\n") >= _COMPLAINT_LINES:
        return (), ()
    return _by_symptom(flat)


def _by_symptom(complaint: str) -> tuple[tuple[CodeMatch, ...], tuple[Advice, ...]]:
    # Only a complaint pays for the search: a code or a log does not.
    from solpi_doctor.complaints.search import catalogue_search

    symptoms = catalogue_search().find(complaint)
    if not symptoms:
        return (), ()
    best = symptoms[0]
    advice = (Advice(symptom=best.title, steps=best.advice),) if best.advice else ()
    if not best.codes:
        return (), advice
    matches = [
        _match(code, "symptom", symptom.title) for symptom in symptoms for code in symptom.codes
    ]
    return _once(matches), advice


def _once(matches: list[CodeMatch]) -> tuple[CodeMatch, ...]:
    by_code: dict[str, CodeMatch] = {}
    for match in matches:
        by_code.setdefault(match.code, match)
    return tuple(by_code.values())


def _ignored_last(matches: tuple[CodeMatch, ...], log: str) -> tuple[CodeMatch, ...]:
    """A code that a log names only in order to ignore it is not what failed."""
    ignored = only_ignored(log)
    because = "The text names it, but as ignored."
    return (
        *(match for match in matches if match.code not in ignored),
        *(_match(match.code, "code", because) for match in matches if match.code in ignored),
    )


def _flattened(text: str) -> str:
    """One lower-case line, without what terminals, JSON and mail programs add."""
    text = text.lower()
    plain = {'\\"': '"', "\\n": " ", "\u201c": '"', "\u201d": '"', "\u2018": "'", "\u2019": "'"}
    for spelling, character in plain.items():
        text = text.replace(spelling, character)
    return re.sub(r"\s*\n[\s>]*|\s\s+|[^\S ]", " ", text)


def _named_codes(flat: str) -> Iterator[CodeMatch]:
    words = dict.fromkeys(word.upper() for word in re.findall(r"\b[a-z]++_[a-z_]++\b", flat))
    yield from (_match(word, "code", "The text names it.") for word in words if word in CATALOGUE)
    for word in islice((word for word in words if word not in CATALOGUE), _MOST_TYPOS_TRIED):
        for code in get_close_matches(word, CATALOGUE, n=1, cutoff=_TYPO_LIKENESS):
            yield _match(code, "code", "The text has a word that is nearly this code.")


def _known_errors(flat: str) -> Iterator[CodeMatch]:
    for error in ERROR_TEXTS:
        if re.search(error.pattern, flat):
            yield from (_match(code, "error_text", error.meaning) for code in error.codes.split())


def _match(code: str, source: MatchedBy, because: str) -> CodeMatch:
    return CodeMatch(code=code, source=source, because=because, confirm=CATALOGUE[code].confirm)
