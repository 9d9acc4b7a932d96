import pytest

from solpi_doctor.commands.trace import trace
from solpi_doctor.pi.target import Target
from solpi_doctor.render.diagrams import label
from solpi_doctor.render.formats import Format
from solpi_doctor.system.text import printable
from tests.support.drawing import render
from tests.support.mermaid import parse_diagrams
from tests.support.session_logs import RECORDED_LOGS, Log, recorded_log

HOSTILE = [
    *('"] --> x["', "%%{init: {'theme':'dark'}}%%", "<img src=x onerror=alert(1)>", "`**b**`"),
    *("a\nclick n0 call alert()", "#quot; &amp;", "$$x^2$$ fa:fa-car", "end", "_a_ \\n 错😀\ud83d"),
    *("style: a;", "classDef x fill:#f00;", "direction LR", "\x1b[31m\0", "1. item", "- item"),
]


def diagram_of(path, **options):
    return render(trace(Target(), session=str(path), **options), Format.MERMAID)


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    """Node starts once for all the diagrams."""
    folder = tmp_path_factory.mktemp("logs")
    long, branched = Log(folder, "long"), Log(folder, "branched")
    for number in range(600):
        long.failing(f"{number}" + "<" * 200 * (number % 2))
    fork = branched.prompt()
    branched.bash("left", "ls")
    branched.leaf = fork
    for name in ("one", "two", "three"):
        branched.bash(name, "ls")
    labels = (f"  n{number}[{label(text)}]" for number, text in enumerate(HOSTILE))
    diagrams = {
        **{log: diagram_of(log) for log in (*RECORDED_LOGS, long.path)},
        "branched": diagram_of(branched.path),
        "absent": diagram_of(folder / "absent"),
        "empty": diagram_of(branched.path, types=["recall"]),
        "sides only": diagram_of(recorded_log("1.10.0/reducer"), types=["reducer"]),
        "hostile": "\n".join(["flowchart TD", *labels]),
    }
    return dict(zip(diagrams, parse_diagrams(*diagrams.values()), strict=True))


def test_every_diagram_parses_and_every_node_has_a_label(parsed):
    for answer in parsed.values():
        assert answer["labels"]
        assert all(name != text for name, text in answer["labels"].items())


def test_failures_are_marked_on_their_nodes(parsed):
    answer = parsed[recorded_log("1.10.0/fusion-shadowed")]
    (failed,) = (name for name, classes in answer["classes"].items() if "failed" in classes)
    assert answer["labels"][failed].split("\n") == [
        *("edit call_edit", "then_run: lost, not in the schema", "THEN_RUN_ARGUMENT_LOST"),
    ]


def test_branches_fork_and_plain_calls_fold(parsed):
    assert parsed["branched"]["edges"] == [["n0", "n1"], ["n0", "n2"]]
    assert parsed["branched"]["labels"]["n2"] == "bash\n3 calls"


def test_a_label_is_only_text(parsed):
    labels = parsed["hostile"]["labels"].values()
    assert [text.replace("\u200b", "") for text in labels] == list(map(printable, HOSTILE))
    assert not any("$$" in text or "\\n" in text for text in labels)
    assert parsed["hostile"]["edges"] == []


def test_the_parser_really_rejects():
    with pytest.raises(AssertionError, match="Parse error"):
        parse_diagrams('flowchart TD\n  a["x"y"] -->')
