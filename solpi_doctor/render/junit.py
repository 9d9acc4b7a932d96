"""The report as JUnit XML: one test case for the run, and one for each finding."""

from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from solpi_doctor.render import wording
from solpi_doctor.render.views import view_of
from solpi_doctor.report.base import Report
from solpi_doctor.report.finding import Finding
from solpi_doctor.system.text import printable


def render(report: Report) -> str:
    root = Element("testsuites")
    name = _clean(f"solpi-doctor.{report.command}")
    suite = SubElement(root, "testsuite", name=name)
    summary = _clean(wording.summary(report, view_of(report)))
    run = SubElement(suite, "testcase", classname=name, name="completed")
    if report.is_complete():
        SubElement(run, "system-out").text = f"{wording.verdict(report)}  {summary}"
    else:
        SubElement(run, "error", message=summary, type="incomplete")
    seen: Counter[str] = Counter()
    for finding in report.findings:
        # CI servers merge test cases of one name.
        title = _clean(f"{finding.code} {finding.subject}")
        seen[title] += 1
        title += f" ({seen[title]})" if seen[title] > 1 else ""
        _fill(SubElement(suite, "testcase", classname=name, name=title), finding, report)
    counts = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    for attribute, tag in counts.items():
        for element in (root, suite):
            element.set(attribute, str(len(list(suite.iter(tag)))))
    indent(root)
    # ASCII with character references is right whatever the encoding of stdout.
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "us-ascii").decode()}\n'


def _fill(case: Element, finding: Finding, report: Report) -> None:
    if finding.location:
        case.set("file", _clean(finding.location.path))
        if finding.location.line:
            case.set("line", str(finding.location.line))
    heading = f"{finding.severity} {wording.marks(finding)}".strip()
    body = "\n".join([heading, *wording.plain_lines(finding)])
    if report.fails_on(finding):
        message, code = _clean(finding.message), _clean(finding.code)
        SubElement(case, "failure", message=message, type=code).text = body
        return
    if finding.ignored:
        SubElement(case, "skipped", message="Ignored with --ignore.")
    SubElement(case, "system-out").text = body


def _clean(text: str) -> str:
    return wording.inert(printable(text))
