"""From a complaint, a pasted error or a whole log to the codes that it points to."""

import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from solpi_doctor.catalogue.codes import CATALOGUE
from solpi_doctor.catalogue.error_texts import ERROR_TEXTS
from solpi_doctor.complaints.ignored_codes import only_ignored
from solpi_doctor.complaints.stacks import packages_in
from solpi_doctor.report.explain import Advice, CodeMatch, MatchedBy

if TYPE_CHECKING:
    from solpi_doctor.catalogue.symptoms import Symptom

# A longer text is a log, in which everyday words such as "test" and "not" mean nothing.
_COMPLAINT_CHARACTERS = 600
_COMPLAINT_LINES = 8
_MOST_TYPOS_TRIED = 500
_TYPO_LIKENESS = 0.9
_SIGN_OF_SOLPI = re.compile(r"sol-?pi\b|then_run|reducer|obs_recall|\bocc\b|check-pi-compat")
_COLOUR = re.compile(r"(?:\x1b|\\u001b)\[[0-9;]*[a-zA-Z]")
# Above a crash Node prints the file, the line of source and a caret. In a minified file that line
# holds many of Pi's error texts, of which none was raised.
_SOURCE_BELOW_FILE = re.compile(r"\.[cm]?js:\d+\r?\n.*")
_SOURCE_ABOVE_CARET = re.compile(r"^.*+\n[ \t]*+\^+\r?$", re.MULTILINE)


class Triage(NamedTuple):
    """`guesses` are the codes behind a vague symptom, which only a look at the install can sort."""

    matches: tuple[CodeMatch, ...] = ()
    guesses: tuple[CodeMatch, ...] = ()
    advice: tuple[Advice, ...] = ()
    packages: tuple[str, ...] = ()


def triage(text: str) -> Triage:
    """The codes that the text names, then those of its known errors; else those of its words."""
    text = _COLOUR.sub("", text)
    text = _SOURCE_ABOVE_CARET.sub("", _SOURCE_BELOW_FILE.sub("", text))
    flat, packages = _flattened(text), packages_in(text)
    if matches := _once([*_named_codes(flat), *_known_errors(flat)]):
        return Triage(_ignored_last(matches, text), packages=packages)
    if len(flat) > _COMPLAINT_CHARACTERS or text.strip().count("\n") >= _COMPLAINT_LINES:
        return Triage(packages=packages)
    return _by_words(flat.strip(" .\u3002"))._replace(packages=packages)


def _by_words(complaint: str) -> Triage:
    # Only a complaint pays for reading the symptoms: a code or a log does not.
    from solpi_doctor.catalogue.symptoms import CHINESE_TITLES, SYMPTOMS

    told = [it for it in SYMPTOMS if complaint in (it.title.lower(), it.chinese.lower())]
    titled = [
        _match(code, "symptom", reason.title)
        for code, reason in CATALOGUE.items()
        if complaint in (reason.title.lower(), CHINESE_TITLES.get(code, reason.title).lower())
    ]
    if not titled:
        told = told or [symptom for symptom in SYMPTOMS if symptom.is_told_in(complaint)]
    told.sort(key=lambda symptom: symptom.is_vague)
    sure = _codes_of(symptom for symptom in told if not symptom.is_vague)
    advice = [Advice(symptom=it.title, steps=it.advice) for it in told[:1] if it.advice]
    return Triage(_once([*titled, *sure]), _once(_codes_of(told)), tuple(advice))


def _codes_of(symptoms: Iterable["Symptom"]) -> list[CodeMatch]:
    return [_match(code, "symptom", it.title) for it in symptoms for code in it.codes]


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
    is_about_solpi = _SIGN_OF_SOLPI.search(flat) is not None
    for error in ERROR_TEXTS:
        if (is_about_solpi or not error.with_solpi) and re.search(error.pattern, flat):
            yield from (_match(code, "error_text", error.meaning) for code in error.codes.split())


def _match(code: str, source: MatchedBy, because: str) -> CodeMatch:
    return CodeMatch(code=code, source=source, because=because, confirm=CATALOGUE[code].confirm)
