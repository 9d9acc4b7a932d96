"""`--no-session`: the doctor's prediction, held against what the mechanisms really do."""


def test_doctor_says_which_mechanisms_lose_their_storage(install):
    install.config(evidencePreservingReducer=True, evidencePreservingReducerProvider="openai")
    install.env["OPENAI_API_KEY"] = "a-key-for-this-test"
    result = install.untouched("doctor", "--", "--no-session")
    assert result.codes("error") == install.errors_anyway
    assert "EXTENSION_RUNTIME_ERROR" not in result.codes()
    assert "packs nothing" in result.finding("NO_SESSION")["message"]
    predicted = {key: one["reachable"] for key, one in result.report["mechanisms"].items()}
    assert predicted == {
        "actionFusion": True,
        "observationPack": False,
        "evidencePreservingReducer": False,
        "onlineContextCompact": True,
    }
    tried = install.untouched("selftest", "--", "--no-session")
    works = predicted | {"actionFusion": not install.has_false_success}
    for report in (result.report, tried.report):
        assert {key: answers["works"] for key, answers in report["mechanisms"].items()} == works
    assert tried.status == 1


def test_fusion_alone_needs_no_session(one_install):
    one_install.config(observationPack=False, onlineContextCompact=False)
    assert one_install.json("doctor", "--strict", "--", "--no-session").status == 0
