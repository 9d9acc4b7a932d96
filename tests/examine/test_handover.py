"""A running Pi's hand-over, through the command line. No Pi is started."""

import json
import os
from datetime import UTC, datetime

import pytest

from tests.support.install import ENTRY, SOUND_CONFIG, SOUND_PI, Install, write

REDUCER = "evidencePreservingReducer"


@pytest.fixture
def install(tmp_path):
    return Install(tmp_path, SOUND_PI)


def tools_of(install, **changed):
    solpis = {"owner": str(install.solpi / ENTRY), "active": True, "has_then_run": True}
    tools = dict.fromkeys(("edit", "write", "obs_recall", "update_plan"), solpis)
    tools["bash"] = solpis | {"owner": None}
    return [{"name": name, **tool, **changed.get(name, {})} for name, tool in tools.items()]


def document(install, **fields):
    usual = {"version": 1, "pid": 1, "loaded_at": datetime.now(UTC).isoformat(), "trusted": True}
    return json.dumps(
        usual | {"project": str(install.project), "tools": tools_of(install)} | fields
    )


def diagnosed(install, **fields):
    return install.json("doctor", "--hand-over", stdin=document(install, **fields))


def test_a_sound_pi_is_quiet_and_what_it_cannot_show_stays_unknown(install):
    result = diagnosed(install, a_later_key=1)
    assert not result.codes("error", "warning")
    assert result.finding("TOOL_SURFACE_UNVERIFIED")["severity"] == "info"
    on = [answers for answers in result.report["mechanisms"].values() if answers["enabled"]]
    assert [(answers["reachable"], answers["works"]) for answers in on] == [(None, None)] * 3
    assert {tool["sent"] for tool in result.report["tools"].values()} == {None}


@pytest.mark.parametrize(
    ("changed", "code", "mechanism"),
    [
        ({"edit": {"active": False}}, "FUSION_TOOL_INACTIVE", "actionFusion"),
        ({"edit": {"owner": None}}, "FUSION_TOOL_INACTIVE", "actionFusion"),
        ({"edit": {"owner": "/gone/rival.ts"}}, "FUSION_TOOL_SHADOWED", "actionFusion"),
        ({"write": {"has_then_run": False}}, "THEN_RUN_ARGUMENT_LOST", "actionFusion"),
        ({"obs_recall": {"active": False}}, "RECALL_UNAVAILABLE", "observationPack"),
    ],
)
def test_an_obstacle_is_observed(install, changed, code, mechanism):
    result = diagnosed(install, tools=tools_of(install, **changed))
    assert result.finding(code)["basis"] == "observed"
    assert result.report["mechanisms"][mechanism]["reachable"] is False


def test_a_solpi_that_the_settings_have_dropped_is_still_the_one_that_runs(install):
    install.settings(packages=[])
    result = diagnosed(install)
    assert not result.codes("error", "warning")
    assert result.report["tools"]["edit"]["owner"] == "sol-pi"


@pytest.mark.parametrize("trusted", [True, False])
def test_the_sessions_trust_chooses_the_config(install, trusted):
    install.trust_project(not trusted)
    write(install.project / ".pi/settings.json", {})
    write(install.project / ".pi/sol-pi.json", SOUND_CONFIG | {"actionFusion": False})
    report = diagnosed(install, trusted=trusted).report
    assert report["mechanisms"]["actionFusion"]["enabled"] is not trusted
    assert "this session" in report["trust"]["reason"]


def test_the_running_version_counts_and_not_the_one_on_disk(install):
    pi = {"path": str(install.modules / ".bin/pi"), "version": "1.10.0"}
    assert diagnosed(install, pi=pi).report["toolchain"][0]["version"] == "1.10.0"


def test_a_config_is_stale_only_if_it_was_saved_after_the_last_load(install):
    os.utime(install.agent / "sol-pi.json", (2e9, 2e9))
    before, after = (datetime.fromtimestamp(2e9 + step, UTC).isoformat() for step in (-1, 1))
    assert "CONFIG_RESTART_REQUIRED" in diagnosed(install, loaded_at=before).codes()
    assert "CONFIG_RESTART_REQUIRED" not in diagnosed(install, loaded_at=after).codes()


@pytest.mark.parametrize(
    ("providers", "lack"),
    [({"acme": ["small"]}, None), ({"acme": []}, "no credentials"), ({"acme": ["x"]}, "no model")],
)
def test_the_reducers_route_is_held_against_the_real_logins(install, providers, lack):
    install.config(**{REDUCER: True, f"{REDUCER}Provider": "acme", f"{REDUCER}Model": "small"})
    found = diagnosed(install, providers=providers).findings("REDUCER_ROUTE_UNAVAILABLE")
    assert [lack in finding["message"] for finding in found] == ([True] if lack else [])


@pytest.mark.parametrize(
    "fields",
    [
        {"version": 2},
        {"trusted": "SECRET"},
        {"project": "SECRET\0"},
        {"loaded_at": "2026-01-01T00:00:00"},
        {"loaded_at": "0001-01-01T00:00:00+23:00"},
        {"node": {"path": "node", "version": "SECRET"}},
        {"tools": [{"name": "SECRET"}]},
        {"flags": ["--tools"]},
        {"model": "SECRET" * 200_000},
    ],
    ids=lambda fields: str(fields)[:40],
)
def test_a_bad_field_is_wrong_usage_and_is_not_quoted(install, fields):
    result = diagnosed(install, **fields)
    assert result.status == 2
    assert "SECRET" not in result.stdout + result.stderr


@pytest.mark.parametrize("text", [b"", b"\xff", b"[" * 5000])
def test_what_is_no_json_is_wrong_usage(doctor, text):
    result = doctor.json("status", "--hand-over", stdin=text)
    assert result.status == 2
    assert "hand-over" in result.stderr
