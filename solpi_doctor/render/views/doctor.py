from collections.abc import Iterator
from pathlib import PurePath

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.catalogue.reasons import history
from solpi_doctor.catalogue.reasons.stage import EXTENSION_HANGS, PI_CRASHED
from solpi_doctor.catalogue.reasons.toolchain import NODE_NOT_FOUND, NODE_TOO_OLD
from solpi_doctor.pi.versions import NODE_FLOOR
from solpi_doctor.render.day_words import day_rows
from solpi_doctor.render.install_words import confinement_rows, mechanism_table, short_name
from solpi_doctor.render.session_words import local_time
from solpi_doctor.render.view import Section, View
from solpi_doctor.render.views.check_config import config_rows, why_no_config_applies
from solpi_doctor.render.wording import unless_failing
from solpi_doctor.report.doctor import DoctorReport, Mechanism, SolPiEntry
from solpi_doctor.system.text import counted

_OWNERS = {"sol-pi": "SoL-Pi", "builtin": "Pi"}
_MOST_EXTENSIONS = 6
_LONGEST_IN_A_SENTENCE = 40
_BAD_ENDS = {
    PI_CRASHED.code: "Pi starts, and then crashes",
    EXTENSION_HANGS.code: "Pi starts, and then hangs",
}
_LATELY = {
    history.PI_CRASHED_RECENTLY.code: "Pi crashed recently",
    history.REQUESTS_FAILING.code: "real requests fail",
    history.TOOL_KEEPS_FAILING.code: "a tool keeps failing",
    history.SESSION_LOOPS.code: "a session loops",
    history.SESSION_NOT_RESUMABLE.code: "a session is broken",
}


def view(report: DoctorReport) -> View:
    sections = [mechanism_table(report.mechanisms), Section("", list(_install_rows(report)))]
    step, command = _next_step(report)
    return View(
        _headline(report), sections, findings_last=True, next_step=step, next_command=command
    )


def _next_step(report: DoctorReport) -> tuple[str, str]:
    """The words, and a command to paste where they do not hold all of it."""
    failing = list(filter(report.fails_on, report.findings))
    if all(program.name != "pi" for program in report.toolchain):
        return _how_to_get_pi(failing), ""
    if not any(remedy.changes for finding in failing for remedy in finding.remedies):
        return "", ""
    command, purpose = report.fix_plan_command, "finds a cure, and tries it"
    if len(command) <= _LONGEST_IN_A_SENTENCE:
        return f"{command} {purpose}", ""
    return f"solpi-doctor fix-plan {purpose}:", command


def _how_to_get_pi(failing: list[Finding]) -> str:
    needs_node = any(found.code in (NODE_NOT_FOUND.code, NODE_TOO_OLD.code) for found in failing)
    step = f"install Node {NODE_FLOOR} or later, and then Pi" if needs_node else "install Pi"
    example = "solpi-doctor status --static --session examples/failing-tests.jsonl"
    return f"{step}. To see the doctor at work without it, run this in its clone: `{example}`"


def _headline(report: DoctorReport) -> str:
    for finding in filter(report.fails_on, report.findings):
        if finding.code in _BAD_ENDS:
            return _BAD_ENDS[finding.code]
    headline = _of_extensions(report) if report.without_solpi else _of_mechanisms(report)
    for finding in report.findings if report.ok else ():
        if finding.code in _LATELY and finding.severity == "warning" and not finding.ignored:
            return f"{headline}, but {_LATELY[finding.code]}"
    return headline


def _of_extensions(report: DoctorReport) -> str:
    if not any(program.name == "pi" and program.chosen for program in report.toolchain):
        return "Pi was not found"
    extensions = counted(sum(extension.enabled for extension in report.extensions), "extension")
    if report.probe.day and report.probe.day.model and report.probe.day.model.is_login_lent:
        return unless_failing(report, f"Pi starts, with {extensions}, and sees no login")
    if report.probe.outcome == "answered":
        return unless_failing(report, f"Pi starts and answers, with {extensions}")
    if report.probe.failed_to_start:
        return f"Pi does not start with its {extensions}"
    return unless_failing(report, f"Pi has {extensions}, not verified")


def _of_mechanisms(report: DoctorReport) -> str:
    on = [answers for answers in report.mechanisms.values() if answers.enabled]
    if report.probe.failed_to_start:
        return "Pi does not start"
    if not any(copy.loads for copy in report.solpi):
        return "SoL-Pi does not load"
    if report.effective_config is None:
        return why_no_config_applies(report.config, report.findings)
    if not on:
        return unless_failing(report, "SoL-Pi is installed, and no mechanism is on")
    has_failed = any(False in (answers.reachable, answers.works) for answers in on)
    score = _score(report, on)
    return score if has_failed else unless_failing(report, score)


def _score(report: DoctorReport, on: list[Mechanism]) -> str:
    lead = f"{len(on)} of 4 mechanisms on"
    if report.probe.outcome == "handed-over":
        blocked = sum(answers.reachable is False for answers in on)
        return f"{lead}, {blocked or 'none'} blocked in this Pi, none tried"
    if all(answers.reachable is None and answers.works is None for answers in on):
        return f"{lead}, none verified"
    if not report.trials:
        return f"{lead}, {sum(bool(answers.reachable) for answers in on)} reachable, none tried"
    working = sum(answers.works is True for answers in on)
    unknown = sum(answers.works is None for answers in on)
    score = f"{lead}, {working} {'works' if working == 1 else 'work'}"
    return f"{score}, {unknown} unproved" if unknown else score


def _install_rows(report: DoctorReport) -> Iterator[tuple[str, str]]:
    has_several_pis = sum(program.name == "pi" for program in report.toolchain) > 1
    for program in report.toolchain:
        line = f"{program.version or 'unknown version'} {program.path}"
        if has_several_pis and program.name == "pi":
            line += " (runs)" if program.chosen else " (not used)"
        yield program.name, line
    for copy in report.solpi:
        yield "SoL-Pi", _identity(copy)
    if not report.without_solpi:
        yield from config_rows(report)
    if report.tools:
        yield "Tools", _owners(report)
    loading = (extension.path for extension in report.extensions if extension.enabled)
    names = list(dict.fromkeys(_name(report, path) for path in loading))
    if len(names) > _MOST_EXTENSIONS:
        names[_MOST_EXTENSIONS:] = [f"and {len(names) - _MOST_EXTENSIONS} more (see graph)"]
    if names:
        yield "Load order", ", ".join(names)
    yield from day_rows(report.probe.day)
    if (read := report.history) and read.sessions:
        amounts = f"{counted(read.sessions, 'session')}, {counted(read.requests, 'request')}"
        yield "History", f"{amounts}, since {local_time(read.since)}"
    yield from confinement_rows(report.probe)
    for note in report.notes:
        yield "Note", note


def _name(report: DoctorReport, path: str) -> str:
    for extension in report.extensions:
        if extension.path == path and extension.package:
            is_npm = extension.package.startswith("npm:")
            return extension.package[4:] if is_npm else PurePath(extension.package).name
    return short_name(path)


def _identity(copy: SolPiEntry) -> str:
    words = [copy.repository or copy.path]
    if copy.commit:
        words.append(f"at {copy.commit[:8]}")
    if copy.release:
        words.append(f"({copy.release})")
    if copy.fork:
        words.append(f"(fork: {copy.fork})")
    if not copy.loads:
        words.append("(not loaded)")
    identity = " ".join(words)
    if copy.known_bugs and copy.loads:
        identity += f"; known bugs: {', '.join(copy.known_bugs.values())}"
    return identity


def _owners(report: DoctorReport) -> str:
    by_owner: dict[str, list[str]] = {}
    for name, tool in report.tools.items():
        if tool.owner != "absent":
            owner = _OWNERS.get(tool.owner) or _name(report, str(tool.path))
            label = f"{name} (not sent)" if tool.sent is False else name
            by_owner.setdefault(owner, []).append(label)
    owned = "; ".join(f"{owner}: {', '.join(names)}" for owner, names in by_owner.items())
    return owned or f"none of {', '.join(report.tools)}"
