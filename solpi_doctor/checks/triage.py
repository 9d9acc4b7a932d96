"""From a complaint, a pasted error or a whole log to the codes that it points to."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import islice

from solpi_doctor.catalogue.codes import CATALOGUE
from solpi_doctor.catalogue.error_texts import ERROR_TEXTS
from solpi_doctor.catalogue.symptoms import SYMPTOMS, Symptom
from solpi_doctor.report.explain import Advice, CodeMatch, MatchedBy

# A longer text is a log, in which everyday words such as "test" and "not" mean nothing.
_COMPLAINT_CHARACTERS = 400
_COMPLAINT_LINES = 4
_MOST_SYMPTOMS = 2
_MOST_TYPOS_TRIED = 500
_TYPO_LIKENESS = 0.9
_COLOUR = re.compile(r"(?:\x1b|\\u001b)\[[0-9;]*[a-zA-Z]")


def triage(text: str) -> tuple[tuple[CodeMatch, ...], tuple[Advice, ...]]:
    """Codes that the text names come first, then those of known errors, then those of symptoms."""
    flat = _flattened(text)
    matches = [*_named_codes(flat), *_known_errors(flat)]
    is_complaint = (
        len(flat) <= _COMPLAINT_CHARACTERS and text.strip().count("\n") < _COMPLAINT_LINES
    )
    symptoms = _symptoms(flat) if is_complaint and not matches else []
    for symptom in symptoms:
        matches += (_match(code, "symptom", symptom.title) for code in symptom.codes.split())
    first_of_each: dict[str, CodeMatch] = {}
    for match in matches:
        first_of_each.setdefault(match.code, match)
    advice = (Advice(symptom=each.title, steps=each.advice) for each in symptoms if each.advice)
    return tuple(first_of_each.values()), tuple(advice)


def _flattened(text: str) -> str:
    """One lower-case line, without what terminals, JSON and mail programs add."""
    text = _COLOUR.sub("", text).lower()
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


def _symptoms(flat: str) -> list[Symptom]:
    fitting = (each for each in SYMPTOMS if all(re.search(cue, flat) for cue in each.cues))
    return list(islice(fitting, _MOST_SYMPTOMS))


def _match(code: str, source: MatchedBy, because: str) -> CodeMatch:
    return CodeMatch(code=code, source=source, because=because, confirm=CATALOGUE[code].confirm)
