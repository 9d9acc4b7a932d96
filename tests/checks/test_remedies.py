import pytest

from solpi_doctor.checks.common.naming import name_of
from solpi_doctor.checks.common.remedies import at_once, turn_off, update_solpi
from solpi_doctor.checks.diagnosis import diagnose
from solpi_doctor.checks.solpi.tools import check_tools
from solpi_doctor.pi.actions import FindCulprit
from solpi_doctor.pi.merged_settings import Settings
from solpi_doctor.pi.settings import Place
from solpi_doctor.planning.cheapest_cure import Limits, cheapest_cure
from tests.support.facts import AGENT, an_install, loose, packaged


def costs(finding):
    return [remedy.cost for remedy in finding.remedies]


@pytest.mark.parametrize(
    ("rivals", "expected"),
    [
        ([packaged("rival", "edit")], ["reorder", "filter-package"]),
        ([loose("rival.ts", "edit")], ["reorder", "filter-file"]),
        ([packaged("box", "edit", entry="a.ts"), packaged("box", entry="b.ts")], ["filter-file"]),
        ([packaged("pi-tool-display", "write")], ["own-switch", "filter-package"]),
        ([packaged("ssh", "edit", "bash")], ["filter-package"]),
    ],
)
def test_the_cheapest_remedy_comes_first_and_none_uninstalls(rivals, expected):
    (finding,) = check_tools(an_install(*rivals))
    assert costs(finding) == [*expected, "mechanism-off"]


def test_all_who_stand_before_solpi_are_in_one_finding():
    facts = an_install(packaged("pi-tool-display", "write"), loose("late.ts", "write"))
    (finding,) = check_tools(facts)
    assert [culprit.name for culprit in finding.culprits] == ["pi-tool-display", "late.ts"]
    assert {change.kind for change in finding.remedies[0].changes} == {
        "set-key",
        "disable-extension",
    }


def test_one_package_that_takes_two_tools_in_two_files_is_one_finding():
    files = [packaged("box", "edit", entry="a.ts"), packaged("box", "write", entry="b.ts")]
    (finding,) = check_tools(an_install(*files))
    assert finding.id == "FUSION_TOOL_SHADOWED:edit, write@box/a.ts@box/b.ts"
    assert [change.entry for change in finding.remedies[0].changes] == ["a.ts", "b.ts"]


def test_a_package_is_named_once_and_briefly():
    files = [packaged("box", entry="a.ts"), packaged("box", entry="b.ts"), packaged("@me/solo")]
    facts = an_install(*files)
    names = [name_of(facts, extension.path) for extension, _ in files]
    assert names == ["box (a.ts)", "box (b.ts)", "@me/solo"]


def test_remedies_that_work_only_together_cost_what_the_dearest_does():
    rivals = [loose("a.ts", "bash"), packaged("b", "bash")]
    facts = an_install(*rivals)
    both = at_once([turn_off(facts, extension.path) for extension, _ in rivals], "To do so")
    assert (both.cost, len(both.changes), len(both.takes_from)) == ("filter-package", 2, 2)


@pytest.mark.parametrize(
    ("kind", "source", "expected"),
    [
        ("git", "git:github.com/NVlabs/SoL-Pi", "pi update git:github.com/NVlabs/SoL-Pi"),
        ("git", "git:github.com/NVlabs/SoL-Pi@a/b", "pi install git:github.com/NVlabs/SoL-Pi"),
        ("git", "git:git@github.com:me/SoL-Pi", "pi update git:git@github.com:me/SoL-Pi"),
        ("git", "https://github.com/me/SoL-Pi#v1", "pi install https://github.com/me/SoL-Pi"),
        ("npm", "npm:@me/sol-pi@0.1.0", "pi install npm:@me/sol-pi"),
    ],
)
def test_an_update_drops_the_pin(kind, source, expected):
    facts = an_install()
    package = facts.inventory.packages[0].but(kind=kind, source=source)
    facts = facts.but(inventory=facts.inventory.but(packages=(package,)))
    assert update_solpi(facts).rendered(facts.command_target).commands == (expected,)


def test_the_doctors_own_command_carries_the_profile_and_the_flags():
    facts = an_install(flags=["-a"])
    facts = facts.but(locations=facts.locations.but(agent_dir=f"{AGENT} 2"))
    expected = f"solpi-doctor fix-plan --agent-dir '{AGENT} 2' -- --approve"
    assert FindCulprit().line(facts.command_target) == expected


def errors_of(facts):
    return [finding for finding in diagnose(facts) if finding.severity == "error"]


def test_one_remedy_serves_all_the_findings_that_it_clears():
    facts = an_install(loose("ssh.ts", "edit", "bash"), probe={"shells": {"bash": "different"}})
    (choice,) = cheapest_cure(errors_of(facts), Limits())
    assert (choice.remedy.cost, len(choice.clears)) == ("filter-file", 2)


def test_a_remedy_that_failed_gives_way_to_the_next():
    (finding,) = errors_of(an_install(packaged("rival", "edit")))
    (choice,) = cheapest_cure([finding], Limits(), {(finding.id, finding.remedies[0].changes)})
    assert choice.remedy.cost == "filter-package"


def test_no_reordering_overtakes_a_package_that_is_kept():
    first, kept = packaged("first", "edit"), packaged("kept", "write")
    limits = Limits(kept=frozenset({kept[0].path, "actionFusion"}))
    (choice,) = cheapest_cure(errors_of(an_install(first, kept)), limits)
    assert choice.remedy.loses == "first no longer loads"


@pytest.mark.parametrize(
    ("pi", "given", "expected"),
    [
        ("0.85.1", "read,edit", "read,edit,bash,write,obs_recall"),
        ("0.85.1", "*", "read,bash,edit,write,obs_recall"),
        ("0.85.1", "+grep,-read", "bash,edit,write,grep,obs_recall"),
        ("1.10.0", "+grep,-write", "+grep"),
    ],
)
def test_a_tools_flag_is_mended_in_a_form_that_this_pi_reads(pi, given, expected):
    facts = an_install(pi=pi, flags=["--tools", given], probe={"tools": None})
    remedies = {
        found.rendered(facts.command_target).remedies[0].commands for found in check_tools(facts)
    }
    assert remedies == {(f"pi --tools {expected}",)}


@pytest.mark.parametrize(
    ("pi", "listed", "expected"),
    [
        ("0.85.1", ["read", "write"], ("read", "write", "bash", "edit")),
        ("0.85.1", ["+grep"], ("read", "bash", "edit", "write", "grep")),
        ("1.10.0", ["-write"], ("+write",)),
    ],
)
def test_default_tools_are_mended_likewise(pi, listed, expected):
    settings = Settings(default_tools=listed, default_tools_at=Place(path="settings.json"))
    (finding,) = check_tools(an_install(pi=pi, settings=settings, probe={"tools": None}))
    assert finding.remedies[0].changes[0].value == expected
