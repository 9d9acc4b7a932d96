"""The report as JUnit XML: a test case for the run, the view's own, and one for each finding.

It keeps to Jenkins's junit-10.xsd, which refuses any attribute that it does not name.
"""

import re
from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.render import wording
from solpi_doctor.render.view import Case, View
from solpi_doctor.report.base import Report
from solpi_doctor.system.text import printable

_FOLDERS = re.compile(r"(?<![\w.@:/\\~-])(?:~|[A-Za-z]:)?[/\\](?:[^,/\\]*+[/\\])*")


def render(report: Report, view: View) -> str:
    root = Element("testsuites")
    name = _clean(f"solpi-doctor.{report.command}")
    suite = SubElement(root, "testsuite", name=name)
    summary = _clean(wording.summary(report, view))
    run = SubElement(suite, "testcase", classname=name, name="completed")
    if report.is_complete():
        SubElement(run, "system-out").text = f"The command ran to its end. {summary}"
    else:
        SubElement(run, "error", message=summary, type="incomplete")
    seen: Counter[str] = Counter()

    def case(title: str) -> Element:
        # CI servers follow a case from runner to runner by its name, and merge those of one name.
        title = _clean(_FOLDERS.sub("", title))
        seen[title] += 1
        title += f" ({seen[title]})" if seen[title] > 1 else ""
        return SubElement(suite, "testcase", classname=name, name=title)

    by_id = {finding.id: finding for finding in report.findings}
    for own in view.cases:
        _fill_case(case(own.name), own, by_id.get(own.finding_id or ""), report)
    told = {own.finding_id for own in view.cases}
    for finding in report.findings:
        if finding.id not in told:
            _fill(case(f"{finding.code} {finding.subject}"), finding, report)
    for attribute, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
        root.set(attribute, _count(suite, tag))
        suite.set(attribute, _count(suite, tag))
    suite.set("skipped", _count(suite, "skipped"))
    indent(root)
    # ASCII with character references is right whatever the encoding of stdout.
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "us-ascii").decode()}\n'


def _fill_case(case: Element, own: Case, finding: Finding | None, report: Report) -> None:
    """A failed case carries its finding, so that one fault counts once and --ignore holds."""
    detail = _clean(own.detail)
    if finding:
        _fill(case, finding.but(message=own.detail or finding.message), report)
    elif own.result == "passed":
        SubElement(case, "system-out").text = detail
    else:
        SubElement(case, "failure" if own.result == "failed" else "skipped", message=detail)


def _fill(case: Element, finding: Finding, report: Report) -> None:
    heading = f"{finding.severity} {wording.marks(finding)}".strip()
    body = "\n".join([heading, *wording.plain_lines(finding)])
    if report.fails_on(finding):
        message, code = _clean(finding.message), _clean(finding.code)
        SubElement(case, "failure", message=message, type=code).text = body
        return
    if finding.ignored:
        SubElement(case, "skipped", message="Ignored with --ignore.")
    SubElement(case, "system-out").text = body


def _count(suite: Element, tag: str) -> str:
    return str(len(list(suite.iter(tag))))


def _clean(text: str) -> str:
    return wording.inert(printable(text))
