"""From the starts of one Pi to its column of `compat`'s table, and from columns to a report."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.catalogue.reasons import toolchain
from solpi_doctor.catalogue.reasons.gates import GATE_INCOMPLETE
from solpi_doctor.catalogue.reasons.install import EXTENSION_RUNTIME_ERROR
from solpi_doctor.checks.common.needs import trials_passed
from solpi_doctor.checks.common.references import culprit_of
from solpi_doctor.checks.diagnosis import Diagnosis, diagnose, run_checks
from solpi_doctor.checks.extensions.claims import loaded_files
from solpi_doctor.checks.extensions.package_fit import imports_fit, unmet_ranges
from solpi_doctor.checks.gates.compat import TableGaps
from solpi_doctor.checks.gates.policies import for_compat, threw_at_start
from solpi_doctor.checks.gates.upgrade import Today
from solpi_doctor.checks.host.fidelity import is_verified
from solpi_doctor.checks.host.toolchain import upgrade_pi
from solpi_doctor.checks.policies import STOPS
from solpi_doctor.checks.search_result import SearchResult
from solpi_doctor.checks.solpi.mechanisms import mechanisms_of
from solpi_doctor.examine.upgrade import changes_behind, newly_broken, newly_fixed
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.shipment import Shipment
from solpi_doctor.install.turning_off import package_of
from solpi_doctor.pi.changelog import ChangelogEntry
from solpi_doctor.pi.source.candidate import Candidate
from solpi_doctor.pi.toolchain import Toolchain
from solpi_doctor.report.compat import CompatHost, CompatReport, PackageOnHost
from solpi_doctor.solpi.config.file import MECHANISMS
from solpi_doctor.system.files import is_within


class Start(NamedTuple):
    """`stops` are the findings about what kept this start from its end."""

    facts: InstallFacts
    stops: Sequence[Finding]

    @property
    def stoppers(self) -> list[str]:
        """Of two extensions that clash, the later is the one that Pi refuses."""
        return [finding.culprits[-1].path for finding in self.stops if finding.culprits]


class Column(NamedTuple):
    host: CompatHost
    findings: Sequence[Finding]
    diagnosis: Diagnosis | None = None


class _Row(NamedTuple):
    """A package, or a loose extension, with the entry points that Pi would load."""

    name: str
    path: str
    version: str | None
    entry_points: tuple[str, ...]


def stops_of(facts: InstallFacts, *searched: SearchResult) -> list[Finding]:
    return diagnose(facts, *searched, policy=STOPS)


def not_found(asked: str) -> Column:
    message = f"{asked} is no Pi that can be run, and no whole version such as 1.11.0."
    finding = toolchain.PI_NOT_FOUND.finding(asked, message, "Correct it, or give `latest`.")
    return Column(CompatHost(asked=asked, label=asked), [finding])


def not_fetched(asked: str, why: str, *, is_unknown_version: bool) -> Column:
    reason = toolchain.PI_FETCH_FAILED
    fix = reason.steps[0] if is_unknown_version else " ".join(reason.steps)
    finding = reason.finding("pi", f"That Pi could not be fetched. {why}", fix)
    return Column(CompatHost(asked=asked, label=asked), [finding])


def as_if_installed(facts: InstallFacts, users: Toolchain) -> InstallFacts:
    """Advice is for the user's own Pi once it is this version: a fetched copy may be deleted."""
    pi = facts.toolchain.pi
    assert pi
    own = users.pi or pi.but(path="pi", package_dir=None, is_dependency=False)
    pi = pi.but(path=own.path, package_dir=own.package_dir, is_dependency=own.is_dependency)
    return facts.but(toolchain=facts.toolchain.but(pi=pi, pi_asked_for=users.pi_asked_for))


def column_of(
    asked: str,
    starts: Sequence[Start],
    candidate: Candidate | None,
    shipment: Shipment | None,
    users: Toolchain,
    *,
    is_fetched: bool,
    today: Diagnosis | None = None,
    changes: Sequence[ChangelogEntry] = (),
) -> Column:
    """`today` is the diagnosis on the installed Pi, and `changes` are those since that Pi."""
    first, last = starts[0].facts, starts[-1].facts
    stops = [finding for start in starts for finding in start.stops]
    known = {finding.id for finding in today.findings} if today else None
    policy = for_compat(last, loaded_files(first, candidate) if candidate else (), known)
    then = Today(today.facts[0].machine.model_choice, changes) if today else None
    # A candidate that was set aside has had its calls in an earlier start.
    last = (
        last if candidate is None or loaded_files(last, candidate) else last.but(calls=first.calls)
    )
    diagnosis = run_checks(last, candidate, shipment, then, *stops, policy=policy)
    findings = diagnosis.findings
    packages = [_on_host(row, starts, findings, candidate) for row in _rows(first)]
    gaps = _gaps(last, packages, candidate, findings)
    pi, version = first.toolchain.pi, first.toolchain.pi_version
    switch = upgrade_pi(users, version) if version and version != users.pi_version else ()
    # `pi update` and its kind would go to the newest, which may be the one that fails.
    names_version = switch != upgrade_pi(users, "latest")
    choice = last.machine.model_choice
    host = CompatHost(
        asked=asked,
        label=version or asked,
        version=version,
        path=pi.path if pi and not is_fetched else None,
        starts=_starts(last),
        complete=not gaps,
        not_tried=diagnosis.not_tried,
        packages=tuple(packages),
        switch=tuple(step.line(last.command_target) for step in switch if names_version),
        model=choice.picked.name if choice and choice.picked else None,
        logins=choice.logins if choice else None,
        settings_ok=_settings_ok(last, diagnosis),
        calls=last.calls,
        formats=last.probe.day.formats if last.probe.day else (),
    )
    diagnosis = run_checks(*diagnosis.facts, TableGaps(gaps), policy=policy)
    if today:
        new = newly_broken(diagnosis.findings, today.findings)
        set_aside = [path for start in starts for path in start.stoppers]
        fixed = newly_fixed(diagnosis, today, set_aside) if host.starts else []
        host = host.but(
            new=tuple(finding.id for finding in new),
            fixed=tuple(finding.id for finding in fixed),
            changes=tuple(changes_behind(new, changes)),
        )
    return Column(host, diagnosis.findings, diagnosis)


def _settings_ok(facts: InstallFacts, diagnosis: Diagnosis) -> bool | None:
    made = diagnosis.made_by.items()
    if any(maker.subject == "settings" and found.severity != "info" for found, maker in made):
        return False
    return facts.probe.has_started or None


def _starts(facts: InstallFacts) -> bool | None:
    if facts.probe.has_started:
        return True
    return False if facts.probe.failed_to_start else None


def _rows(facts: InstallFacts) -> Iterator[_Row]:
    by_path: dict[str, list[str]] = {}
    versions = {}
    for extension in facts.inventory.loading:
        package = package_of(extension, facts.inventory)
        path = package.path if package else extension.path
        by_path.setdefault(path, []).append(extension.path)
        versions[path] = package.version if package else None
    for path, entry_points in by_path.items():
        name = culprit_of(facts, entry_points[0]).name
        yield _Row(name, path, versions[path], tuple(entry_points))
    for package in facts.inventory.packages:
        if package.state != "installed":
            yield _Row(package.source, package.path, None, ())


def _on_host(
    row: _Row, starts: Sequence[Start], findings: Sequence[Finding], candidate: Candidate | None
) -> PackageOnHost:
    last = starts[-1].facts
    is_solpi = last.solpi is not None and last.solpi.extension.path in row.entry_points
    own = [finding for finding in findings if _is_about(finding, row, is_solpi)]
    trials = {key: _works(last, key) for key in last.mechanisms_on if is_solpi}
    loads = _loads(row, starts, own)
    imports, peer_range = _fit(row, starts[0].facts)
    answers = [loads, *trials.values()]
    ok = None if None in answers else True
    if False in answers or any(finding.severity == "error" for finding in own):
        ok = False
    return PackageOnHost(
        name=row.name,
        path=row.path,
        version=row.version,
        is_candidate=candidate is not None and candidate.directory == row.path,
        ok=ok,
        loads=loads,
        imports=imports,
        peer_range=peer_range,
        throws=any(
            found.code == EXTENSION_RUNTIME_ERROR.code and found.severity != "info" for found in own
        ),
        trials=trials,
        finding_ids=tuple(finding.id for finding in own),
    )


def _works(facts: InstallFacts, mechanism: str) -> bool | None:
    """One that is on only for this run may lack a login, as in CI. That is no fault of a Pi."""
    passed = trials_passed(facts, mechanism)
    if facts.is_assumed_on(mechanism) and passed and is_verified(facts):
        return True
    return mechanisms_of(facts)[mechanism].works


def _is_about(finding: Finding, row: _Row, is_solpi: bool) -> bool:
    if is_solpi and finding.subject in MECHANISMS:
        return True
    paths = [culprit.path for culprit in finding.culprits]
    if not paths and finding.location:
        paths.append(finding.location.path)
    return any(path in row.entry_points or is_within(path, row.path) for path in paths)


def _loads(row: _Row, starts: Sequence[Start], own: Sequence[Finding]) -> bool | None:
    for start in starts:
        if set(start.stoppers) & set(row.entry_points):
            return start.facts.probe.has_started
    if any(map(threw_at_start, own)):
        return False
    last = starts[-1].facts
    loaded = {extension.path for extension in last.inventory.loading} - last.probe.suspects
    has_loaded = last.probe.has_started and row.entry_points
    return True if has_loaded and loaded.issuperset(row.entry_points) else None


def _fit(row: _Row, facts: InstallFacts) -> tuple[bool | None, bool | None]:
    """Whether Pi has what the package imports, and whether its peer range admits that Pi."""
    extension = facts.inventory.find(row.entry_points[0]) if row.entry_points else None
    code = facts.sources.code_of(extension) if extension else None
    if code is None:
        return None, None
    version = facts.toolchain.pi_version
    return imports_fit(code), not unmet_ranges(code, None, version) if version else None


def _gaps(
    facts: InstallFacts,
    packages: Sequence[PackageOnHost],
    candidate: Candidate | None,
    findings: Sequence[Finding],
) -> list[str]:
    if not is_verified(facts):
        return ["what the model is sent is not verified"]
    gaps = [f"{package.name} was not tried in full" for package in packages if package.ok is None]
    if not any(finding.severity == "error" for finding in findings):
        gaps += [f"{package.name} does not work" for package in packages if package.ok is False]
    gaps += [
        f"{one.subject} was not tried in full"
        for one in findings
        if one.code == GATE_INCOMPLETE.code
    ]
    if candidate and not any(package.is_candidate for package in packages):
        gaps.append(f"Pi loads nothing from {os.path.basename(candidate.directory)}")
    return gaps


def report_of(columns: Sequence[Column], today: Column | None) -> CompatReport:
    """A finding that several Pis share is told once, with their names."""
    is_extra = today is not None and not any(column is today for column in columns)
    shown = [*columns, today] if today and is_extra else list(columns)
    taken = Counter(column.host.label for column in shown)
    labels = [one.host.label if taken[one.host.label] == 1 else one.host.asked for one in shown]
    sharers: dict[Finding, list[str]] = {}
    for label, column in zip(labels[: len(columns)], columns, strict=True):
        for finding in column.findings:
            sharers.setdefault(finding, []).append(label)
    told = {finding: _on_pis(finding, names) for finding, names in sharers.items()}
    todays = today.findings if today else ()
    only_today = {found: _on_pis(found, labels[-1:]) for found in todays if found not in told}
    named = told | only_today
    todays_ids = {finding.id: named[finding].id for finding in todays}
    hosts = [
        _renamed(
            column.host, {found.id: named[found].id for found in column.findings}, todays_ids
        ).but(label=label)
        for label, column in zip(labels, shown, strict=True)
    ]
    return CompatReport(
        hosts=tuple(hosts[: len(columns)]),
        findings=tuple(told.values()),
        today=next((host for host, one in zip(hosts, shown, strict=True) if one is today), None),
        only_today=tuple(only_today.values()),
    )


def _renamed(host: CompatHost, ids: dict[str, str], todays_ids: dict[str, str]) -> CompatHost:
    packages = (
        package.but(finding_ids=tuple(ids[old] for old in package.finding_ids))
        for package in host.packages
    )
    return host.but(
        packages=tuple(packages),
        finding_ids=tuple(ids.values()),
        new=host.new and tuple(ids[old] for old in host.new),
        fixed=host.fixed and tuple(todays_ids[old] for old in host.fixed),
        changes=tuple(change.but(finding_id=ids[change.finding_id]) for change in host.changes),
    )


def _on_pis(finding: Finding, labels: Sequence[str]) -> Finding:
    pis = ", ".join(labels)
    subject = finding.subject
    if subject != pis:
        subject = f"Pi {pis}" if subject == "pi" else f"{subject} on Pi {pis}"
    return finding.but(id=f"{finding.id} on {pis}", subject=subject)
