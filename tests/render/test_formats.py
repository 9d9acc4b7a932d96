"""Every format gives the same verdict, and in each the users' text stays text."""

import json
import os
import pty
import re
import subprocess
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st
from junitparser import JUnitXml
from markdown_it import MarkdownIt

from solpi_doctor.catalogue.finding import Finding, Location, Remedy
from solpi_doctor.checks.diagnosis import diagnose
from solpi_doctor.install.trial import Trial
from solpi_doctor.render import markdown, text, wording
from solpi_doctor.render.formats import Format
from solpi_doctor.render.view import Section, View
from solpi_doctor.report.base import Failure, FailureReport
from solpi_doctor.report.explain import ExplainReport
from solpi_doctor.report.selftest import SelftestReport
from solpi_doctor.system.pasting import shell_word
from solpi_doctor.system.text import printable
from tests.support.cli import COMMAND
from tests.support.drawing import render
from tests.support.facts import an_install

PIECES = [
    *"\n\r\0\x1b\x85\u2028\u202e\ud800\uffff`*_|\\<>&%,: #-[]()!~$\u6f22x1.",
    *("\x1b[31m", "::error::", "##[error]", "##vso[task.x]", "[/bold]", "```", "<img src=x>"),
    *("[a](b)", "&amp;", "]]>", "%0A", "https://a.test", "a long run of words " * 3),
]
HOSTILE = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


class UnfinishedGate(ExplainReport):
    def is_complete(self):
        return False


def finding(severity="error", **fields):
    plain = {
        "code": "A_CODE",
        "basis": "observed",
        "subject": "it",
        "message": "Bad.",
        "remedies": [Remedy(text="Do.")],
    }
    fields = plain | fields
    return Finding(id=f"{fields['code']}:{fields['subject']}", severity=severity, **fields)


def report_of(*findings, **fields):
    return ExplainReport(findings=findings, **fields)


def hostile_report(words):
    location = Location(path=words, line=1, column=1, excerpt=words, excerpt_column=2)
    fields = {
        "subject": words,
        "message": words,
        "remedies": [Remedy(text=words, commands=(words,))],
        "evidence": [words],
    }
    return report_of(*(finding(kind, location=location, **fields) for kind in ("error", "info")))


def annotations(report):
    lines = render(report, Format.GITHUB).splitlines()
    return [re.fullmatch(r"::(\w+) (.*?)::(.*)", line).groups() for line in lines[:-1]]


def junit_suite(report):
    (suite,) = JUnitXml.fromstring(render(report, Format.JUNIT).encode())
    return suite


@pytest.mark.parametrize(
    ("report", "verdict", "levels", "junit"),
    [
        (report_of(), "OK", [], (0, 0, 0)),
        (report_of(finding("info")), "OK", ["notice"], (0, 0, 0)),
        (report_of(finding("warning")), "WARN", ["warning"], (0, 0, 0)),
        (report_of(finding("warning"), strict=True), "FAIL", ["error"], (1, 0, 0)),
        (report_of(finding(), finding()), "FAIL", ["error", "error"], (2, 0, 0)),
        (report_of(finding(ignored=True), strict=True), "OK", ["notice"], (0, 0, 1)),
        (UnfinishedGate(findings=[finding(ignored=True)]), "FAIL", ["error", "notice"], (0, 1, 1)),
        (
            FailureReport(command="doctor", error=Failure(kind="usage", message="No.")),
            "FAIL",
            ["error"],
            (0, 1, 0),
        ),
    ],
)
def test_one_verdict_in_every_format(report, verdict, levels, junit):
    assert render(report, Format.TEXT).startswith(f"{verdict}  ")
    assert render(report, Format.MARKDOWN).split("\n")[0].endswith(f": {verdict}")
    assert [level for level, _, _ in annotations(report)] == levels
    suite = junit_suite(report)
    assert (suite.failures, suite.errors, suite.skipped) == junit
    assert len({case.name for case in suite}) == suite.tests == len(report.findings) + 1


@pytest.mark.faults
@given(HOSTILE)
def test_no_text_steers_a_terminal_or_a_runner(words):
    report = hostile_report(words)
    view = View(words, [Section(words, [(words, words)], verbatim=flag) for flag in (True, False)])
    formats = (Format.TEXT, Format.JSON, Format.MARKDOWN, Format.JUNIT)
    for output in (text.Screen(40).draw(report, view), *(render(report, one) for one in formats)):
        for line in output.split("\n"):
            assert printable(line) == line
            assert not re.search(r"^\s*::|##\w*\[", line)
    assert json.loads(render(report, Format.JSON))["findings"][0]["message"] == words
    assert junit_suite(report).failures == 1
    assert [level for level, _, _ in annotations(report)] == ["error", "notice"]
    assert "##[" not in render(report, Format.GITHUB)


@pytest.mark.faults
@given(HOSTILE)
def test_no_text_becomes_markdown(words):
    blocks = MARKDOWN.parse(render(hostile_report(words), Format.MARKDOWN))
    assert [block.tag for block in blocks if block.type == "heading_open"] == ["h2", "h3", "h3"]
    assert {block.tag for block in blocks} <= {"h2", "h3", "p", "code", ""}
    assert not any(block.type in ("html_block", "code_block") for block in blocks)
    spans = [span for block in blocks for span in block.children or ()]
    assert {span.type for span in spans} <= {"text", "code_inline", "strong_open", "strong_close"}
    assert sum(span.type == "strong_open" for span in spans) == 4
    cells = MARKDOWN.parse(markdown.grid(["a", "b"], [[markdown.escaped(words), "end"]]))
    shown = [
        "".join(span.content for span in cell.children) for cell in cells if cell.type == "inline"
    ]
    assert shown[2:] == [printable(words).strip(), "end"]


@pytest.mark.parametrize("path", ["/a/##[error]b", "/a/##vso[x]\n'b"])
def test_a_pasteable_line_means_the_same_once_inert(path):
    line = wording.inert_command(f"printf %s {shell_word(path)}")
    assert "##" not in line
    assert subprocess.run(["bash", "-c", line], capture_output=True).stdout.decode() == path


def test_annotations_are_relative_to_the_workspace(monkeypatch):
    monkeypatch.setenv("GITHUB_WORKSPACE", "/runner/repo")
    places = (
        Location(path=f"/runner/{at}/a,b:100%.json", line=3, column=5) for at in ("repo", "repo2")
    )
    inside, outside = annotations(report_of(*(finding(location=place) for place in places)))
    assert inside[1] == "file=a%2Cb%3A100%25.json,line=3,col=5,title=A_CODE it"
    assert outside[1] == "title=A_CODE it"
    assert unquote(outside[2]) == "Bad.\nAt /runner/repo2/a,b:100%.json:3:5\nFix: Do."


def test_the_text_report(monkeypatch):
    monkeypatch.setenv("HOME", "/home/user")
    path = "/home/user/My Long Projects/one that is deep/.pi/sol-pi.json"
    location = Location(path=path, line=12, column=9, excerpt='"\u6f22\u5b57": 1', excerpt_column=7)
    report = report_of(
        finding("info", subject="/home/username", message="A note."),
        finding(
            message=f"There is a fault in {path} and so nothing runs.",
            basis="inferred",
            location=location,
            evidence=list("abcdef"),
            remedies=[Remedy(text="Move it:", commands=(f"mv {shell_word(path)} /tmp",))],
        ),
    )
    rows = [("\u6f22\u5b57", "7", "wide"), ("b", "1,200", "words that go on past the edge of it")]
    view = View("It is broken", [Section("Facts", rows, headers=("name", "count", "note"))])
    assert text.Screen(44, verbose=True).draw(report, view).split("\n") == [
        "FAIL  It is broken (1 error)",
        "",
        "error A_CODE  it (inferred)",
        "  There is a fault in",
        "  ~/My Long Projects/one that is deep/.pi/sol-pi.json",
        "  and so nothing runs.",
        "  ~/My Long Projects/one that is deep/.pi/sol-pi.json:12:9",
        '    12 | "\u6f22\u5b57": 1',
        "       |         ^",
        "  Evidence: a, b, c, d and 2 more (see",
        "    --json)",
        "  Fix: Move it:",
        f"    mv '{path}' /tmp",
        "",
        "info A_CODE  /home/username: A note.",
        "",
        "Facts",
        "  name  count  note",
        "  \u6f22\u5b57      7  wide",
        "  b     1,200  words that go on past the",
        "               edge of it",
        "",
    ]


def test_what_one_flag_causes_is_told_together_with_one_fix():
    facts = an_install(
        flags=["--tools", "*"], config={"onlineContextCompact": True}, probe={"tools": None}
    )
    findings = [found for found in diagnose(facts) if "--tools" in found.message]
    drawn = text.Screen(100).draw(report_of(*findings), View("It is broken"))
    assert len(findings) == 4
    assert all(found.code in drawn for found in findings)
    assert drawn.count("Fix:") == drawn.count("pi --tools") == 1


@pytest.mark.parametrize(("env", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_on_a_terminal(doctor, env, coloured):
    reader, terminal = pty.openpty()
    subprocess.run([*COMMAND, "explain", "NO_SESSION"], stdout=terminal, env=doctor.env | env)
    shown = os.read(reader, 4096)
    os.close(terminal)
    os.close(reader)
    assert b"NO_SESSION" in shown
    assert (b"\x1b[" in shown) == coloured


def selftest_report(notes=("A note.",), detail="seen"):
    results = {"runs": "passed", "fails": "failed", "waits": "not-run"}
    return SelftestReport(
        complete=True,
        pi_version="1.0.0",
        mechanisms={},
        trials=[
            Trial(mechanism="actionFusion", name=name, result=result, detail=detail)
            for name, result in results.items()
        ],
        without_session=(),
        notes=notes,
        findings=[finding(subject="actionFusion", evidence=["fails"])],
    )


def test_junit_has_a_case_for_each_trial_and_counts_a_fault_once():
    suite = junit_suite(selftest_report())
    assert {case.name: [type(one).__name__ for one in case.result] for case in suite} == {
        "completed": [],
        "actionFusion: runs": [],
        "actionFusion: fails": ["Failure"],
        "actionFusion: waits": ["Skipped"],
    }
    assert "FAIL" not in next(iter(suite)).system_out
    ignoring = junit_suite(selftest_report().judged(ignore=["A_CODE"]))
    assert (ignoring.failures, ignoring.skipped) == (0, 2)


@pytest.mark.parametrize(
    ("subject", "shown"),
    [
        ("/runner 7/work/a.ts", "a.ts"),
        ("/r/a.ts, ~/r/b.ts", "a.ts, b.ts"),
        ("C:\\r\\a.ts", "a.ts"),
        ("npm:@scope/name", "npm:@scope/name"),
        ("src/a.ts", "src/a.ts"),
    ],
)
def test_a_case_has_the_same_name_on_every_runner(subject, shown):
    _, case = junit_suite(report_of(finding(subject=subject)))
    assert case.name == f"A_CODE {shown}"


def test_markdown_has_no_table_without_headers():
    document = render(selftest_report(), Format.MARKDOWN)
    assert "|" not in document
    assert "\n- **Action Fusion:** runs - pass - seen\n" in document
    assert document.endswith("\n\nA note.\n")


@pytest.mark.faults
@given(HOSTILE)
def test_no_text_becomes_markdown_in_a_list_or_a_note(words):
    blocks = MARKDOWN.parse(render(selftest_report([words], words), Format.MARKDOWN))
    assert {block.tag for block in blocks} <= {"h2", "h3", "p", "ul", "li", ""}
    assert sum(block.type == "list_item_open" for block in blocks) == 3
    spans = {span.type for block in blocks for span in block.children or ()}
    assert spans <= {"text", "code_inline", "strong_open", "strong_close"}
