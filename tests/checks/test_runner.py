"""What the runner does once for every check, and what adding a check takes."""

import subprocess
import sys
from importlib import import_module
from typing import get_args

import pytest

from solpi_doctor.bundle.facts import BundleFacts
from solpi_doctor.catalogue.finding import Reason, run_this
from solpi_doctor.checks import registry
from solpi_doctor.checks.common.references import culprit_of
from solpi_doctor.checks.diagnosis import diagnose, run_checks
from solpi_doctor.checks.gates.compat import TableGaps
from solpi_doctor.checks.gates.policies import BEFORE_SOLPI, for_candidate, for_compat, for_selftest
from solpi_doctor.checks.policies import Policy
from solpi_doctor.checks.registry import Subject, checks_of, folders_of
from solpi_doctor.checks.search_result import SearchResult
from solpi_doctor.commands.bundle import diagnosis_of
from solpi_doctor.commands.doctor import doctor_report
from solpi_doctor.commands.graph import graph_report
from solpi_doctor.commands.profile import profile_report
from solpi_doctor.commands.status import status_report
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.probe import ExtensionError, Handler, Probe, Unfinished
from solpi_doctor.install.trial import Trial
from solpi_doctor.pi.actions import RunDoctor
from solpi_doctor.solpi.activity.session_facts import SessionFacts
from solpi_doctor.solpi.archive.facts import ArchiveFacts
from tests.support.facts import an_install, codes, loose

NEW_CHECK = """
from solpi_doctor.catalogue.reasons.inputs import EARLIER_SESSION_FAILED
from solpi_doctor.checks.registry import check
from solpi_doctor.install.facts import InstallFacts

@check({subject!r})
def check_new(facts: InstallFacts):
    yield EARLIER_SESSION_FAILED.finding("new", "It is new.")
"""


@pytest.fixture
def own_registry(monkeypatch):
    monkeypatch.setattr(registry, "_CHECKS", checks_of(get_args(Subject)))


def findings_by_command(facts):
    session = SessionFacts(locations=facts.locations)
    bundle = BundleFacts(install=facts, session=session, archive=ArchiveFacts())
    return {
        "doctor": doctor_report(facts).findings,
        "status": status_report(session, facts, None).findings,
        "graph": graph_report(facts).findings,
        "profile": profile_report(facts).findings,
        "bundle": diagnosis_of(bundle).findings,
        "selftest": diagnose(facts, policy=for_selftest(facts)),
        "compat": diagnose(facts, policy=for_compat(facts)),
        "preflight of SoL-Pi": diagnose(facts, policy=BEFORE_SOLPI),
        "preflight of another": diagnose(facts, policy=for_candidate(facts, ())),
    }


@pytest.mark.parametrize(
    ("subject", "not_in"), [("startup", []), ("machine", ["profile", "preflight of another"])]
)
def test_a_new_file_is_all_that_a_new_check_needs(
    own_registry, monkeypatch, tmp_path, subject, not_in
):
    (tmp_path / f"new_{subject}.py").write_text(NEW_CHECK.format(subject=subject))
    folder = import_module("solpi_doctor.checks.host")
    monkeypatch.setattr(folder, "__path__", [*folder.__path__, str(tmp_path)])
    registry._import_all.cache_clear()
    reports = findings_by_command(an_install())
    lacking = [name for name, found in reports.items() if "new" not in {f.subject for f in found}]
    assert lacking == not_in


def test_each_check_lies_where_its_subject_is_looked_for():
    astray = [
        check.name
        for check in checks_of(set(get_args(Subject)) - {"given"})
        if check.run.__module__.split(".")[2] not in folders_of(check.subject)
    ]
    assert astray == []


def test_reading_logs_loads_no_check_of_an_install():
    program = (
        "import sys; from solpi_doctor.checks import diagnosis, policies;"
        "diagnosis.diagnose(policy=policies.SESSION + policies.ARCHIVE);"
        "print(*{name.split('.')[2] for name in sys.modules if 'doctor.checks.' in name})"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert {"sessions", "archive"} <= set(loaded)
    assert {"host", "extensions", "solpi", "gates"}.isdisjoint(loaded)


def test_a_cause_hides_what_it_explains():
    broken = loose("broken.ts")
    error = ExtensionError(handler=Handler(path=broken[0].path), message="boom")
    failed = Probe(outcome="failed", why="Pi exited")
    assert "PI_START_FAILED" in codes(diagnose(an_install(broken).but(probe=failed)))
    found = codes(diagnose(an_install(broken).but(probe=failed.but(errors=(error,)))))
    assert "EXTENSION_LOAD_FAILED" in found
    assert "PI_START_FAILED" not in found


def test_a_check_without_its_facts_is_not_run_and_says_so():
    failed = an_install(loose("rival.ts", "edit")).but(probe=Probe(outcome="failed"))
    assert "check_tools" in [check.name for check in run_checks(failed).not_run]
    assert "check_tools" not in [check.name for check in run_checks(an_install()).not_run]


def test_a_trial_that_did_not_run_has_not_tried_an_earlier_failure():
    def after(result):
        trial = Trial(mechanism="actionFusion", name="passing", result=result, detail="why")
        return run_checks(an_install(trials=(trial,)))

    before = after("failed")
    (failure,) = before.findings
    assert after("passed").has_tried(failure, before)
    assert run_checks(an_install(config={"actionFusion": False})).has_tried(failure, before)
    assert not after("not-run").has_tried(failure, before)
    assert not run_checks(an_install()).has_tried(failure, before)


def test_a_last_resort_speaks_only_when_nothing_else_fails(own_registry):
    texts = dict.fromkeys(("title", "meaning", "impact", "detection", "confirm"), "")
    reason = Reason(code="LAST", severity="error", steps=("Mend it.",), **texts)

    @registry.check("exit", last_resort=True)
    def check_last(facts: InstallFacts):
        yield reason.finding("pi", "Something failed.")

    assert codes(diagnose(an_install())) == ["LAST"]
    assert codes(diagnose(an_install(loose("rival.ts", "edit")))) == ["FUSION_TOOL_SHADOWED"]


def test_a_culprit_that_was_searched_for_is_rated_and_rendered_by_the_runner():
    rival = loose("rival.ts")
    facts = an_install(rival, probe={"unfinished": Unfinished(how="exited")})
    (symptom,) = diagnose(facts)
    culprit, remedy = culprit_of(facts, rival[0].path), run_this("See:", RunDoctor("graph"))
    result = SearchResult(symptom.id, "The cause is rival.ts.", [remedy], [culprit])
    only_blamed = Policy(("startup",), (lambda _, found: "warning" if found.culprits else None,))
    (found,) = diagnose(facts, result, policy=only_blamed)
    assert (found.id, found.severity) == ("PI_CRASHED:pi@rival.ts", "warning")
    assert found.message.endswith(result.cause)
    assert [remedy.commands for remedy in found.remedies] == [("solpi-doctor graph",)]
    assert diagnose(facts, found) == [found]


def test_a_gap_in_compats_table_is_told_only_where_no_error_is():
    gaps = TableGaps(["kit was not tried in full"])
    sound, failing = an_install(), an_install(loose("rival.ts", "edit"))
    assert codes(diagnose(sound, gaps, policy=for_compat(sound))) == ["GATE_INCOMPLETE"]
    assert codes(diagnose(failing, gaps, policy=for_compat(failing))) == ["FUSION_TOOL_SHADOWED"]
