"""What `compare` shows after the findings that came."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.render.install_words import MECHANISM_NAMES
from solpi_doctor.render.view import Section, View
from solpi_doctor.report.compare import ComparedSide, CompareReport, InstallDifference
from solpi_doctor.system.text import counted

_UNKNOWN_TOPICS = {
    "mechanism": "the state of",
    "program": "the version of",
    "package": "the version of",
}
_UNKNOWN_AS_A_WHOLE = {"tool": "who owns the tools", "setting": "most settings"}


def view(report: CompareReport) -> View:
    faults = {finding.id for finding in _faults(report.findings)}
    behind = [row for row in report.differences if faults.intersection(row.explains)]
    others = [row for row in report.differences if row not in behind]
    return View(
        _headline(report),
        [
            _differences("Differences that go with what broke", behind),
            _differences("Other differences" if behind else "Differences", others),
            _findings("Gone", report.gone),
            _findings("Not tried again, so not known to be gone", report.unconfirmed),
            _findings("On both sides", report.unchanged),
            Section("", _sides(report)),
            Section("Unknown, so not compared", list(_unknown(report.unknown))),
        ],
    )


def _headline(report: CompareReport) -> str:
    groups = (report.findings, report.gone, report.unconfirmed, report.unchanged)
    new, gone, untried, old = (len(_faults(group)) for group in groups)
    none = "No new fault in what was tried" if report.after.not_tried else "No new fault"
    parts = [counted(new, "new fault") if new else none]
    broken = [
        _name(row) for row in report.differences if row.explains and row.before == "reachable"
    ]
    if broken:
        parts[0] = f"{' and '.join(broken)} broke: {parts[0]}"
    if gone:
        parts.append(f"{gone} gone")
    if untried:
        parts.append(f"{untried} not tried again")
    if old:
        parts.append(f"{old} on both sides")
    count = len(report.differences)
    return f"{', '.join(parts)}; {counted(count, 'difference') if count else 'no known difference'}"


def _faults(findings: Sequence[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity != "info"]


def _differences(title: str, rows: Sequence[InstallDifference]) -> Section:
    return Section(title, [(_label(row), row.as_arrow()) for row in rows])


def _label(row: InstallDifference) -> str:
    return _name(row) if row.topic in ("mechanism", "program") else f"{row.topic} {row.name}"


def _name(row: InstallDifference) -> str:
    return MECHANISM_NAMES.get(row.name, row.name) if row.topic == "mechanism" else row.name


def _findings(title: str, findings: Sequence[Finding]) -> Section:
    rows = [(f"{found.severity} {found.code}", found.subject) for found in _faults(findings)]
    return Section(title, rows)


def _sides(report: CompareReport) -> list[tuple[str, str]]:
    with_project = report.before.project != report.after.project
    return [
        ("Before", _side(report.before, with_project=with_project)),
        ("After", _side(report.after, with_project=with_project)),
    ]


def _side(side: ComparedSide, *, with_project: bool) -> str:
    words = [f"{side.bundle}, made {side.created[:10]}" if side.bundle else "this machine"]
    if with_project:
        words.append(f"project {side.project}")
    if side.session is None:
        words.append("no session")
    if side.format_version == 1:
        words.append("format 1, with fewer facts to check")
    if not side.verified:
        words.append("not verified by a running Pi")
    elif side.not_tried:
        words.append(f"not tried: {'; '.join(side.not_tried)}")
    return "; ".join(words)


def _unknown(rows: Sequence[InstallDifference]) -> Iterator[tuple[str, str]]:
    names: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for row in rows:
        side = "after" if row.before else "before" if row.after else "both"
        names[side, row.topic].append(_name(row))
    for (side, topic), named in sorted(names.items()):
        whole = _UNKNOWN_AS_A_WHOLE.get(topic)
        yield side, whole or f"{_UNKNOWN_TOPICS.get(topic, topic)} {', '.join(named)}"
