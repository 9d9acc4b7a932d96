from collections.abc import Iterator

from solpi_doctor.render.install_words import ANSWERS, MECHANISM_NAMES
from solpi_doctor.render.view import Case, Section, View
from solpi_doctor.render.wording import unless_failing
from solpi_doctor.report.compat import CompatHost, CompatReport, PackageOnHost

_TRIALS = {True: "works", False: "fails", None: "not tried"}
_KEY = "It loads, its imports from Pi exist, and its peer range is met."


def view(report: CompatReport) -> View:
    headers = ("Pi", *(host.label for host in report.hosts))
    sections = [Section("", list(_table(report)), headers), Section("", list(_notes(report)))]
    return View(_headline(report), [*sections, _switch(report)], cases=list(_cases(report)))


def _headline(report: CompatReport) -> str:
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
    yield "Starts", *(ANSWERS[host.starts] for host in report.hosts)
    by_path = [{package.path: package for package in host.packages} for host in report.hosts]
    everywhere = {path: package for packages in by_path for path, package in packages.items()}
    for path, package in everywhere.items():
        row = [packages.get(path) for packages in by_path]
        yield _title(package), *(_cell(seen) if seen else "-" for seen in row)
        for key in dict.fromkeys(key for seen in row if seen for key in seen.trials):
            results = (_TRIALS[seen.trials.get(key)] if seen else "-" for seen in row)
            yield f"  {MECHANISM_NAMES[key]}", *results
    yield "Everything works", *(_verdict(host) for host in report.hosts)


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
