"""`explain` for a code, a symptom or a pasted log. None of these looks at the machine."""

import json
import re
from typing import BinaryIO

from solpi_doctor.checks.triage import triage
from solpi_doctor.report.catalogue import CATALOGUE, look_up, nearest_code
from solpi_doctor.report.explain import ExplainReport, page
from solpi_doctor.report.reasons.inputs import INPUT_TOO_LARGE
from solpi_doctor.system.files import read_limited
from solpi_doctor.system.limits import MIB, TooLargeError

PASTED_BYTES = 16 * MIB


def list_codes() -> ExplainReport:
    return ExplainReport(asked="list", pages=tuple(map(page, CATALOGUE)))


def explain(text: str) -> ExplainReport:
    """A code's page, or what the text points to. Raises UsageError for an unknown code."""
    word = text.strip().strip("\"'`[]:.,")
    code = re.sub(r"[- ]", "_", word.upper())
    if code in CATALOGUE:
        return ExplainReport(asked="code", pages=(page(code),))
    report = explain_text(text)
    is_one_word = re.fullmatch(r"[\w-]{1,80}", word) is not None
    is_understood = report.advice or any(match.source != "code" for match in report.matches)
    if is_one_word and not is_understood and (word.isupper() or "_" in word or nearest_code(code)):
        look_up(word)
    return report


def explain_text(text: str) -> ExplainReport:
    matches, advice = triage(text)
    pages = tuple(page(match.code) for match in matches)
    return ExplainReport(asked="text", matches=matches, advice=advice, pages=pages)


def explain_stream(stream: BinaryIO) -> ExplainReport:
    try:
        data = read_limited(stream, PASTED_BYTES)
    except TooLargeError as error:
        fix = "Pass the end of the log:\n  tail -c 16000000 FILE | solpi-doctor explain -"
        finding = INPUT_TOO_LARGE.finding("standard input", f"The text is {error}.", fix)
        return ExplainReport(asked="text", findings=(finding,))
    return explain_text(data.decode(json.detect_encoding(data), "replace"))
