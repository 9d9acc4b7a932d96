from solpi_doctor.render.view import Section, View
from solpi_doctor.report.bundle_written import BundleReport


def view(report: BundleReport) -> View:
    return View(
        f"Wrote {report.path}, {report.bytes:,} bytes",
        [
            Section("It holds", [("-", line) for line in report.holds]),
            Section("It leaves out", [("-", line) for line in report.leaves_out]),
            Section("", [("Read it before you send it. Support opens it with --from FILE.",)]),
        ],
        listing=True,
    )
