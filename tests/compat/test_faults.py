import os

import pytest

from tests.compat.all_faults import FAULTS
from tests.support.bundles import bundled
from tests.support.cli import Doctor
from tests.support.recorded import SOUND, compact, recording, seeded
from tests.support.selection import full

# Files decide these, or another live test takes their way through the probe. So scripts/test
# judges them on their recordings, in tests/checks/test_recorded_faults.py.
ONLY_RECORDED = """
    a_project_that_pins_an_old_node bash_that_only_draws_differently
    bash_wrapper_that_drops_the_prefix comment_in_settings config_as_notepad_left_it
    context_hooks_that_change_nothing default_tools_joined_from_two_files default_tools_without_edit
    empty_result_discards_a_summary errors_turned_into_successes extension_that_ends_pi
    extension_that_lists_the_projects_extensions_as_it_loads extension_that_throws filtered_package
    foreign_recall_and_plan git_package_without_its_dependencies handler_for_a_removed_event
    hook_that_adds_to_each_result impostor_with_the_name_and_the_tools loaded_by_a_wrapper
    loaded_by_a_wrapper_that_computes_the_path local_read_ahead_of_a_late_remote_one
    missing_program_after_each_answer mistyped_project_config no_config no_session
    node_options_that_require_a_missing_file one_file_of_a_package_takes_edit
    one_of_solpis_exports_was_renamed one_of_solpis_files_is_empty one_skill_in_both_global_folders
    only_in_an_untrusted_project package_not_on_disk package_path_one_level_too_deep
    package_path_one_level_too_high package_that_also_lies_in_extensions partial_project_config
    pis_ssh_example project_config_that_turns_the_reducer_on prompts_as_an_object
    reducer_on_a_provider_that_lists_its_models_online reducer_with_an_unknown_model
    reducer_with_no_login restored_dotfiles results_cut_inside_a_character rival_as_a_later_package
    rival_as_an_earlier_package rival_by_a_relative_path rival_given_with_a_flag
    rival_in_a_trusted_project rival_switched_on_by_a_file_in_home
    rival_switched_on_by_a_file_that_is_withheld rival_that_is_a_bare_folder
    rival_with_a_switch_of_its_own run_aborted_at_each_result sessions_behind_a_dangling_link
    shell_path_that_names_no_file space_in_a_tools_name status_line_that_never_rests
    three_claims_at_load_time three_packages_claim_bash tool_dropped_from_the_payload
    tool_hidden_as_a_turn_ends tool_hidden_as_the_run_ends tool_hidden_by_the_models_api
    tool_hidden_from_the_users_model_alone tool_without_parameters tools_flag
    trailing_comma_among_the_logins two_copies two_extensions_with_one_flag untrusted_project_config
    worktree_of_an_installed_package write_among_the_excluded_tools
""".split()  # noqa: SIM905
OWN_PIS = [
    full(name, fault.own_pi)
    if name in ONLY_RECORDED and "PI_VERSIONS" not in os.environ
    else (name, fault.own_pi)
    for name, fault in FAULTS.items()
]
# Pi 1.10.0 is too like the newest to earn a run of every fault, unless it is named.
OTHER_PIS = [
    (name, version) if "PI_VERSIONS" in os.environ else full(name, version)
    for name, fault in FAULTS.items()
    for version in fault.pis
    if version != fault.own_pi and (version != "1.10.0" or "PI_VERSIONS" in os.environ)
]


def test_a_sound_install_is_quiet_and_fits_one_screen(install):
    result = install.untouched("doctor")
    assert result.status == install.has_false_success
    assert result.codes("error", "warning") == install.errors_anyway
    works = [answers["works"] for answers in result.report["mechanisms"].values()]
    assert works == [not install.has_false_success, True, False, True]
    states = {
        key: (one["enabled"], one["reachable"]) for key, one in result.report["mechanisms"].items()
    }
    assert states == {
        "actionFusion": (True, True),
        "observationPack": (True, True),
        "evidencePreservingReducer": (False, False),
        "onlineContextCompact": (True, True),
    }
    owners = {name: tool["owner"] for name, tool in result.report["tools"].items()}
    assert owners == dict.fromkeys(("edit", "write", "obs_recall", "update_plan"), "sol-pi") | {
        "bash": "builtin"
    }
    if not install.has_false_success:
        lines = install.run().stdout.splitlines()
        assert lines[0].startswith("OK")
        assert len(lines) <= 23


@pytest.mark.parametrize(("name", "version"), [*OWN_PIS, *OTHER_PIS])
def test_a_seeded_fault_gets_its_code_and_no_other(name, version, tmp_path):
    install, flags = seeded(name, tmp_path, version)
    result, facts = install.examined(*flags)
    FAULTS[name].assert_earned(result, install.errors_anyway)
    assert "solpi-doctor-" not in result.stdout
    bundle = bundled(tmp_path / "bundle.json", facts)
    remote = Doctor(tmp_path / "support").json("doctor", "--from", bundle)
    assert verdicts(remote) == verdicts(result)
    assert remote.report["mechanisms"] == result.report["mechanisms"]


@pytest.mark.full
@pytest.mark.skipif("SOLPI_CHECKOUT" in os.environ, reason="The recordings are of the stand-in")
@pytest.mark.parametrize("name", [SOUND, *FAULTS])
def test_a_recording_is_what_real_pi_gives_today(name, tmp_path):
    install, flags = seeded(name, tmp_path)
    _, facts = install.examined(*flags)
    assert compact(facts, install) == recording(name), "Run python -m scripts.record_facts"


def verdicts(result):
    return [(one["code"], one["severity"], one["basis"]) for one in result.report["findings"]]
