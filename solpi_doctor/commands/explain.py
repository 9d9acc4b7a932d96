"""`explain` for a code, a symptom or a pasted log. None of these looks at the machine."""

import json
import re
from typing import BinaryIO

from solpi_doctor.catalogue.codes import CATALOGUE, look_up, nearest_code
from solpi_doctor.catalogue.finding import run_this
from solpi_doctor.catalogue.reasons.inputs import INPUT_TOO_LARGE
from solpi_doctor.complaints.triage import triage
from solpi_doctor.pi.actions import CommandTarget, InShell
from solpi_doctor.report.explain import Advice, CodeMatch, ExplainReport, page
from solpi_doctor.system.errors import UsageError
from solpi_doctor.system.files import read_limited
from solpi_doctor.system.limits import MIB, TooLargeError

__all__ = ["explain"]

PASTED_BYTES = 16 * MIB
MOST_CODES = 3


def list_codes() -> ExplainReport:
    return ExplainReport(asked="list", pages=tuple(map(page, CATALOGUE)))


def explain(text: str, most: int | None = MOST_CODES) -> ExplainReport:
    """A code's page, or what the text points to. Raises UsageError for an unknown code."""
    word = text.strip().strip("\"'`[]:.,")
    code = re.sub(r"[- ]", "_", word.upper())
    if code in CATALOGUE:
        return ExplainReport(asked="code", pages=(page(code),))
    report = explain_text(text, most)
    is_one_word = re.fullmatch(r"[\w-]{1,80}", word) is not None
    is_understood = report.advice or any(match.source != "code" for match in report.matches)
    if is_one_word and not is_understood and (word.isupper() or "_" in word or nearest_code(code)):
        look_up(word)
    return report


def explain_text(text: str, most: int | None = MOST_CODES) -> ExplainReport:
    """Without `most`, also the codes that the text makes possible and does not show."""
    found = triage(text)
    matches = found.matches[:most]
    if most is None:
        matches += tuple(guess for guess in found.guesses if guess not in found.matches)
    pages = tuple(page(match.code) for match in matches)
    return ExplainReport(
        asked="text", matches=matches, advice=found.advice, pages=pages, packages=found.packages
    )


def narrowed(found: ExplainReport, question: ExplainReport) -> ExplainReport:
    """`found`, with the pages of the findings that answer `question` first."""
    asked = question.matches or [
        CodeMatch(code=named.code, source="code", because="You named it.", confirm=named.confirm)
        for named in question.pages
    ]
    present = {finding.code for finding in found.findings}
    unresolved = [reason.code for reason in found.pages]
    fitting = (match for match in asked if match.code in present)
    matches = sorted(fitting, key=lambda match: match.code not in unresolved)
    codes = dict.fromkeys([*(match.code for match in matches), *unresolved])
    no_answer = Advice(symptom="What you asked", steps=("No finding here matches it.",))
    return ExplainReport(
        findings=(*found.findings, *question.findings),
        pages=tuple(map(page, codes)),
        matches=tuple(matches),
        advice=question.advice if matches else (no_answer, *question.advice),
        packages=question.packages,
    )


def explain_stream(stream: BinaryIO, most: int | None = MOST_CODES) -> ExplainReport:
    try:
        data = read_limited(stream, PASTED_BYTES)
    except TooLargeError as error:
        fix = run_this("Pass the end of the log:", InShell("explain_end", ("FILE",)))
        finding = INPUT_TOO_LARGE.finding("standard input", f"The text is {error}.", fix)
        return ExplainReport(asked="text", findings=(finding.rendered(CommandTarget()),))
    text = data.decode(json.detect_encoding(data), "replace")
    if not text.strip():
        raise UsageError("Standard input was empty. To pipe in a program's errors, add 2>&1.")
    return explain_text(text, most)
