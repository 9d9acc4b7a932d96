from collections.abc import Iterable, Iterator

from solpi_doctor.install.scenes import FORMATS
from solpi_doctor.render.candidate_words import TRIED_AS, calls_made
from solpi_doctor.render.install_words import ANSWERS, MECHANISM_NAMES
from solpi_doctor.render.view import Case, Section, View
from solpi_doctor.render.wording import unless_failing
from solpi_doctor.report.compat import ChangeOfPi, CompatHost, CompatReport, PackageOnHost

_TRIALS = {True: "works", False: "fails", None: "not tried"}
_SETTINGS = {True: "ok", False: "faulty", None: "-"}
_KEY = "It loads, its imports from Pi exist, and its peer range is met."


def view(report: CompatReport) -> View:
    headers = ("Pi", *(_heading(report, host) for host in _columns(report)))
    table = [Section("", list(_table(report)), headers), Section("", list(_notes(report)))]
    sections = [*_differences(report), *table, _switch(report)]
    return View(_headline(report), sections, cases=list(_cases(report)))


def _others(report: CompatReport) -> list[CompatHost]:
    return [host for host in report.hosts if not report.today or host.label != report.today.label]


def _columns(report: CompatReport) -> list[CompatHost]:
    is_extra = len(_others(report)) == len(report.hosts)
    return [report.today, *report.hosts] if report.today and is_extra else list(report.hosts)


def _heading(report: CompatReport, host: CompatHost) -> str:
    is_today = report.today and host.label == report.today.label
    return f"{host.label} (today)" if is_today else host.label


def _differences(report: CompatReport) -> Iterator[Section]:
    findings = (*report.findings, *report.only_today)
    by_id = {found.id: found for found in findings if found.severity != "info"}

    def rows(ids: Iterable[str], changes: Iterable[ChangeOfPi] = ()) -> list[tuple[str, str]]:
        told: list[tuple[str, str]] = []
        for found in filter(None, map(by_id.get, dict.fromkeys(ids))):
            names = ", ".join(culprit.label for culprit in found.culprits)
            told.append(
                (found.severity, f"{found.code} {names or found.subject.partition(' on Pi ')[0]}")
            )
            for change in (change for change in changes if change.finding_id == found.id):
                told.append(("", f"Changelog of {change.version}: {change.text}"))
                if change.renamed_to:
                    told.append(("", f"Fix: rename {change.renamed_from} to {change.renamed_to}."))
        return told

    compared = [host for host in _others(report) if host.new is not None]
    for host in compared:
        broken = rows(host.new or (), host.changes)
        yield Section(f"Newly broken on Pi {host.label}", broken, leads=True)
    for host in compared:
        yield Section(f"Newly fixed on Pi {host.label}", rows(host.fixed or ()), leads=True)
    old = (one for host in compared for one in host.finding_ids if one not in (host.new or ()))
    yield Section("Already broken today", rows(old), leads=True)


def _headline(report: CompatReport) -> str:
    if report.newest_ok is None and len(report.hosts) == 1 and _others(report):
        (host,) = report.hosts
        failing = sum(
            report.fails_on(found) for found in report.findings if found.id in (host.new or ())
        )
        if failing:
            return f"Pi {host.label} breaks what works today"
        if host.new is not None and host.complete:
            return f"Pi {host.label} fails only where the installed Pi does"
    if report.newest_ok is None:
        return "No Pi was seen on which everything works"
    is_partial = any(host.ok and host.not_tried for host in report.hosts)
    works = "all that was tried works" if is_partial else "everything works"
    if len(report.hosts) == 1:
        return unless_failing(report, f"{works.capitalize()} on Pi {report.newest_ok}")
    if all(host.ok for host in report.hosts):
        good_news = f"{works.capitalize()} on each of these Pis, up to {report.newest_ok}"
        return unless_failing(report, good_news)
    return f"Pi {report.newest_ok} is the newest on which {works}"


def _table(report: CompatReport) -> Iterator[tuple[str, ...]]:
    hosts = _columns(report)
    yield "Starts", *(ANSWERS[host.starts] for host in hosts)
    yield "Model", *(host.model or ("-" if host.logins is None else "none") for host in hosts)
    yield "Logins", *("-" if host.logins is None else str(len(host.logins)) for host in hosts)
    yield "Settings", *(_SETTINGS[host.settings_ok] for host in hosts)
    by_path = [{package.path: package for package in host.packages} for host in hosts]
    everywhere = {path: package for packages in by_path for path, package in packages.items()}
    for path, package in everywhere.items():
        row = [packages.get(path) for packages in by_path]
        yield _title(package), *(_cell(seen) if seen else "-" for seen in row)
        for key in dict.fromkeys(key for seen in row if seen for key in seen.trials):
            results = (_TRIALS[seen.trials.get(key)] if seen else "-" for seen in row)
            yield f"  {MECHANISM_NAMES[key]}", *results
        if package.is_candidate:
            yield "  Formats", *(f"{len(host.formats)} of {len(FORMATS)}" for host in hosts)
        if package.is_candidate and any(host.calls for host in hosts):
            yield "  Calls", *(calls_made(host.calls) if host.calls else "-" for host in hosts)
    yield "Everything works", *(_verdict(host) for host in hosts)


def _verdict(host: CompatHost) -> str:
    if host.ok and host.not_tried:
        return "as far as tried"
    is_known = host.complete or host.starts is False
    has_failure = any(package.ok is False for package in host.packages)
    return ANSWERS[host.ok if is_known or has_failure else None]


def _title(package: PackageOnHost) -> str:
    title = " ".join(filter(None, (package.name, package.version)))
    return f"{title} (candidate)" if package.is_candidate else title


def _cell(package: PackageOnHost) -> str:
    if package.loads is False:
        return "does not load"
    if package.imports is False:
        return "lacks an import" if package.ok is False else "may lack an API"
    if package.throws:
        return "throws"
    if package.ok is False:
        return "fails"
    if package.loads is None:
        return "unknown"
    if package.peer_range is False:
        return "outside its range"
    return "ok" if package.ok and package.imports else "loads"


def _notes(report: CompatReport) -> Iterator[tuple[str, str]]:
    if any(_cell(package) == "ok" for host in report.hosts for package in host.packages):
        yield "ok", _KEY
    if report.tried_as:
        yield "Tried as", TRIED_AS[report.tried_as]
        if not any(host.calls for host in report.hosts):
            yield "Calls", calls_made(())
    started = [host for host in report.hosts if host.starts]
    for host in started:
        if host.not_tried:
            yield "Not tried", f"On Pi {host.label}: {'; '.join(host.not_tried)}."
    if started and not any(host.packages for host in started):
        yield "Note", "No extension is installed, so only Pi itself was tried."


def _switch(report: CompatReport) -> Section:
    newest = (host for host in report.hosts if host.label == report.newest_ok)
    commands = [(command,) for host in newest for command in host.switch if not report.candidate]
    return Section(f"To move to Pi {report.newest_ok}", commands, verbatim=True)


def _cases(report: CompatReport) -> Iterator[Case]:
    errors = [found for found in report.findings if found.severity == "error"]
    for host in report.hosts:
        if host.starts:
            yield Case(f"Pi {host.label} starts", "passed")
        for package in host.packages:
            name = f"{package.name} on Pi {host.label}"
            error = next((found for found in errors if found.id in package.finding_ids), None)
            if error:
                yield Case(name, "failed", error.message, error.id)
            else:
                yield Case(name, "passed" if package.ok else "not-run", _cell(package))
