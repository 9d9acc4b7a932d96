"""What `doctor --from` shows of several bundles besides the causes."""

from collections import defaultdict

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.render.view import Section, View
from solpi_doctor.report.many_bundles import BundleEntry, ManyBundlesReport
from solpi_doctor.system.text import counted


def view(report: ManyBundlesReport) -> View:
    faults: defaultdict[str, list[Finding]] = defaultdict(list)
    for finding in report.findings:
        if finding.severity != "info" and not finding.ignored:
            for name in finding.evidence:
                faults[name].append(finding)
    read = [entry for entry in report.bundles if entry.problem is None]
    at_fault = sum(bool(faults[entry.name]) for entry in read)
    headline = (
        f"{counted(len(read), 'bundle')}: {at_fault} with faults, {len(read) - at_fault} sound"
    )
    if unread := len(report.bundles) - len(read):
        headline += f"; {unread} more not read"
    rows = [_row(entry, faults[entry.name]) for entry in report.bundles]
    return View(headline, [Section("", rows, ("Bundle", "Pi", "SoL-Pi", "Faults"))])


def _row(entry: BundleEntry, faults: list[Finding]) -> tuple[str, ...]:
    if entry.problem is not None:
        return entry.name, "-", "-", "not read"
    codes = ", ".join(dict.fromkeys(finding.code for finding in faults))
    return entry.name, entry.pi_version or "-", entry.solpi_version or "-", codes or "none"
