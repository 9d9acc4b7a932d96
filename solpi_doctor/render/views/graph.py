from collections.abc import Iterator

from solpi_doctor.render.install_words import short_name
from solpi_doctor.render.view import Section, View
from solpi_doctor.report.graph import GraphExtension, GraphReport
from solpi_doctor.system.text import counted

_ORIGINS = {"flag": "-e", "setting": "setting", "folder": "loose file", "package": "package"}


def view(report: GraphReport) -> View:
    guessed = "; claims are guessed from source text" if report.basis == "inferred" else ""
    headline = f"{counted(len(report.extensions), 'extension')}, in load order{guessed}"
    sections = [
        Section(f"{number}. {title_of(extension)}", _tree(list(_branches(report, extension))))
        for number, extension in enumerate(report.extensions, 1)
    ]
    return View(headline, sections, listing=True)


def title_of(extension: GraphExtension) -> str:
    name = "SoL-Pi" if extension.is_solpi else extension.package or short_name(extension.path)
    scope = "" if extension.origin == "flag" else f"{extension.scope} "
    return f"{name} ({scope}{_ORIGINS.get(extension.origin, extension.origin)})"


def _tree(branches: list[tuple[str, str]]) -> list[tuple[str, str]]:
    joints = ["|-"] * (len(branches) - 1) + ["`-"]
    return [(f"{joint} {name}", text) for joint, (name, text) in zip(joints, branches, strict=True)]


def _branches(report: GraphReport, extension: GraphExtension) -> Iterator[tuple[str, str]]:
    numbers = {other.path: f"#{number}" for number, other in enumerate(report.extensions, 1)}
    yield "file", extension.path
    for contest in report.tools:
        if contest.winner == extension.path:
            beaten = ", ".join(numbers.get(loser, "Pi's own") for loser in contest.losers)
            unsent = ", but is not sent" if contest.sent is False else ""
            yield contest.tool, (f"wins over {beaten}" if beaten else "owns") + unsent
        elif extension.path in contest.losers:
            yield contest.tool, f"LOSES to {numbers.get(contest.winner, contest.winner)}"
    if extension.hooks_shared_with_solpi:
        yield "hooks", f"{', '.join(extension.hooks_shared_with_solpi)} (shared with SoL-Pi)"
