from collections.abc import Iterator, Mapping

from solpi_doctor.render.install_words import confinement_rows, mechanism_table, short_name
from solpi_doctor.render.view import Section, View
from solpi_doctor.render.views.check_config import config_rows
from solpi_doctor.report.doctor import DoctorReport, SolPiEntry, ToolEntry

_OWNERS = {"sol-pi": "SoL-Pi", "builtin": "Pi"}
_MOST_EXTENSIONS = 8


def view(report: DoctorReport) -> View:
    return View(
        _headline(report),
        [mechanism_table(report.mechanisms), Section("", list(_install_rows(report)))],
    )


def _headline(report: DoctorReport) -> str:
    on = [one for one in report.mechanisms.values() if one.enabled]
    reached = sum(bool(one.reachable) for one in on)
    if not any(copy.loads for copy in report.solpi):
        return "SoL-Pi does not load"
    if report.effective_config is None:
        return "The config is rejected, so every mechanism is off"
    if not on:
        return "SoL-Pi is installed, and no mechanism is on"
    if all(one.reachable is None for one in on):
        return f"{len(on)} of 4 mechanisms on, none verified"
    if not report.trials:
        return f"{len(on)} of 4 mechanisms on, {reached} reachable, none tried"
    working = sum(answers.works is True for answers in on)
    untried = sum(answers.works is None for answers in on)
    score = f"{len(on)} of 4 mechanisms on, {working} {'works' if working == 1 else 'work'}"
    return f"{score}, {untried} not tried" if untried else score


def _install_rows(report: DoctorReport) -> Iterator[tuple[str, str]]:
    several = sum(program.name == "pi" for program in report.toolchain) > 1
    for program in report.toolchain:
        mark = (" (runs)" if program.chosen else " (not used)") * (several and program.name == "pi")
        yield program.name, f"{program.version or 'unknown version'} {program.path}{mark}"
    for copy in report.solpi:
        yield "SoL-Pi", _identity(copy)
    yield from config_rows(report)
    if report.tools:
        yield "Tools", _owners(report.tools)
    loading = (one for one in report.extensions if one.enabled)
    names = [*dict.fromkeys(one.package or short_name(one.path) for one in loading)]
    if len(names) > _MOST_EXTENSIONS:
        names[_MOST_EXTENSIONS:] = [f"and {len(names) - _MOST_EXTENSIONS} more (see graph)"]
    if names:
        yield "Load order", ", ".join(names)
    yield from confinement_rows(report.probe)
    for note in report.notes:
        yield "Note", note


def _identity(copy: SolPiEntry) -> str:
    words = [copy.repository or copy.path]
    words += [f"at {copy.commit[:8]}"] if copy.commit else []
    words += [f"({copy.release})"] if copy.release else []
    words += [f"(fork: {copy.fork})"] if copy.fork else []
    words += [] if copy.loads else ["(not loaded)"]
    bugs = (
        f"; known bugs: {', '.join(copy.known_bugs.values())}"
        if copy.known_bugs and copy.loads
        else ""
    )
    return " ".join(words) + bugs


def _owners(tools: Mapping[str, ToolEntry]) -> str:
    by_owner: dict[str, list[str]] = {}
    for name, tool in tools.items():
        if tool.owner != "absent":
            label = f"{name} (not sent)" if tool.sent is False else name
            by_owner.setdefault(_OWNERS.get(tool.owner) or short_name(str(tool.path)), []).append(
                label
            )
    return "; ".join(f"{owner}: {', '.join(names)}" for owner, names in by_owner.items()) or "none"
