import pytest

from solpi_doctor.commands.doctor import doctor_report
from solpi_doctor.planning.cheapest_cure import Limits
from solpi_doctor.planning.keeping import limits_in
from tests.support.facts import AGENT, an_install, loose, packaged
from tests.support.install import write


def two_rivals():
    return an_install(loose("mine.ts", "write"), packaged("@some/rival", "edit", entry="tools.ts"))


@pytest.mark.parametrize(
    ("name", "tools"),
    [
        ("npm:@some/rival", ["edit"]),
        ("npm:@some/rival@2.1.0", ["edit"]),
        ("@some/rival", ["edit"]),
        ("rival", ["edit"]),
        ("RIVAL", ["edit"]),
        ("tools.ts", ["edit"]),
        (f"{AGENT}/npm/node_modules/@some/rival", ["edit"]),
        ("mine.ts", ["write"]),
        ("Mine", ["write"]),
        (f"{AGENT}/extensions/mine.ts", ["write"]),
        ("riv", []),
    ],
)
def test_ignore_and_keep_mean_the_same_extension_by_a_name(name, tools):
    facts = two_rivals()
    judged = doctor_report(facts).judged(ignore={f"FUSION_TOOL_SHADOWED:{name}"})
    ignored = [finding for finding in judged.findings if finding.ignored]
    assert [finding.subject for finding in ignored] == tools
    assert not judged.ok
    kept = limits_in(facts, [name], Limits()).kept & {one.path for one in facts.inventory.loading}
    assert kept == {culprit.path for finding in ignored for culprit in finding.culprits}


def test_one_file_of_a_package_is_named_as_its_findings_id_names_it():
    facts = an_install(packaged("kit", "edit", entry="a.ts"), packaged("kit", entry="b.ts"))
    (finding,) = doctor_report(facts).judged(ignore={"FUSION_TOOL_SHADOWED:kit/a.ts"}).findings
    assert (finding.id, finding.ignored) == ("FUSION_TOOL_SHADOWED:edit@kit/a.ts", True)
    assert doctor_report(facts).judged(ignore={"FUSION_TOOL_SHADOWED:kit/b.ts"}).exit_status == 1
    assert limits_in(facts, ["kit/a.ts"], Limits()).kept == {finding.culprits[0].path}


def test_a_typo_is_refused_alike_and_a_like_name_is_no_typo(doctor):
    for name in ("tool-display", "tool-displays"):
        write(doctor.agent / f"extensions/{name}.ts", "")
    typo = "TOOL_CONFLICT:tool-dsplay"
    for words in (
        ("fix-plan", "--keep", "tool-dsplay"),
        ("fix-plan", "--ignore", typo),
        *((command, "--static", "--ignore", typo) for command in ("doctor", "status", "preflight")),
    ):
        result = doctor.json(*words)
        assert result.status == 2
        assert result.report["error"]["message"].endswith("Did you mean tool-display?")
    # A job's list may also name what is installed elsewhere.
    ignoring = "PI_NOT_FOUND,NODE_NOT_FOUND,TOOL_CONFLICT:tool-displays,TOOL_CONFLICT:absent"
    doctor.env["SOLPI_DOCTOR_IGNORE"] = typo
    assert doctor.json("doctor", "--static", "--ignore", ignoring).status == 0


def test_a_variable_holds_a_list(doctor):
    doctor.env["SOLPI_DOCTOR_IGNORE"] = "pi_not_found, NODE_NOT_FOUND,TOOL_CONFLICT:other,"
    assert doctor.json("doctor", "--with-solpi").status == 1
    assert doctor.json("doctor", "--with-solpi", "--ignore", "SOLPI_NOT_INSTALLED").status == 0
    doctor.env["SOLPI_DOCTOR_IGNORE"] = "NO_SUCH_CODE"
    assert doctor.json("doctor").status == 2
