from solpi_doctor.checks.diagnosis import diagnose
from solpi_doctor.checks.solpi.mechanisms import mechanisms_of
from tests.support.facts import an_install, codes, loose, packaged


def test_a_sound_install_has_no_finding():
    assert diagnose(an_install()) == []


def test_an_earlier_extension_takes_edit():
    facts = an_install(loose("rival.ts", "edit"))
    assert codes(diagnose(facts)) == ["FUSION_TOOL_SHADOWED"]
    assert mechanisms_of(facts)["actionFusion"].reachable is False


def test_a_later_extension_loses_it():
    assert codes(diagnose(an_install(after=[packaged("late", "edit")]))) == ["TOOL_TAKEN_BY_SOLPI"]


def test_an_id_tells_causes_apart_and_is_the_same_in_every_run():
    def ids(*extensions):
        return [finding.id for finding in diagnose(an_install(*extensions))]

    rival = packaged("rival", "edit")
    assert ids(rival) == ids(loose("bystander.ts"), rival) != ids(packaged("other", "edit"))
