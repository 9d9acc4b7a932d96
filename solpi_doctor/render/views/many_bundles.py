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
    in_doubt = [entry for entry in read if entry.not_tried and not faults[entry.name]]
    sound = len(read) - at_fault - len(in_doubt)
    headline = f"{counted(len(read), 'bundle')}: {at_fault} with faults, {sound} sound"
    if in_doubt:
        headline += f", {len(in_doubt)} not tried in full"
    if unread := len(report.bundles) - len(read):
        headline += f"; {unread} more not read"
    rows = [_row(entry, faults[entry.name]) for entry in report.bundles]
    table = Section("", rows, ("Bundle", "Pi", "SoL-Pi", "Faults"))
    untried = [(entry.name, "; ".join(entry.not_tried)) for entry in in_doubt]
    return View(headline, [table, Section("Not tried", untried)])


def _row(entry: BundleEntry, faults: list[Finding]) -> tuple[str, ...]:
    if entry.problem is not None:
        return entry.name, "-", "-", "not read"
    codes = ", ".join(dict.fromkeys(finding.code for finding in faults))
    codes = codes or ("none seen" if entry.not_tried else "none")
    return entry.name, entry.pi_version or "-", entry.solpi_version or "-", codes
