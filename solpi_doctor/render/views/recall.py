"""What `recall` shows besides its findings. As text, the page itself goes out apart from this."""

from solpi_doctor.render.view import Section, View
from solpi_doctor.report.archive import RecallReport


def view(report: RecallReport) -> View:
    page = report.page
    if page is None:
        return View("Nothing was recalled")
    headline = f"Recalled {page.bytes:,} bytes of {page.id} from offset {page.offset}"
    lines = [(line,) for line in page.text.split("\n")] if page.text else []
    return View(headline, [Section("Page", lines, verbatim=True)])
