"""No command says gone, sound or "everything works" about what did not run."""

from typing import get_args

import pytest

from solpi_doctor.commands.compare import compare_bundles
from solpi_doctor.commands.many_bundles import many_bundles
from solpi_doctor.examine.compat_table import Start, column_of, report_of
from solpi_doctor.install.losses import Losses, McpFailure
from solpi_doctor.install.probe import ExtensionError, Handler, McpServer, Probe, Unfinished
from solpi_doctor.install.scenes import NO_SESSION_YET, Day, Scene, SceneName
from solpi_doctor.install.trial import Trial
from solpi_doctor.pi.settings import Place
from solpi_doctor.render.formats import Format
from solpi_doctor.render.views.many_bundles import view
from tests.compat.all_faults import FAULTS
from tests.support.bundles import bundled
from tests.support.drawing import render
from tests.support.facts import an_install, codes, loose
from tests.support.recorded import recorded

THROWER = loose("thrower.ts")
GLANCE = ("start", "first-prompt", "exit")
TOO_LARGE = "the latest session is over 4 MiB"
THREW = "EXTENSION_RUNTIME_ERROR"


def a_day(names=None, **skipped):
    scenes = (
        Scene(name=name, result="skipped" if why else "played", why=why)
        for name, why in (dict.fromkeys(names or get_args(SceneName), "") | skipped).items()
    )
    return Day(scenes=tuple(scenes), in_terminal=True)


def played(day, *, fusion="passed", extensions=(THROWER,), **probe):
    results = {"actionFusion": fusion, "observationPack": "passed"} if fusion else {}
    trials = [
        Trial(mechanism=key, name="one", result=result, detail="why")
        for key, result in results.items()
    ]
    return an_install(*extensions, probe={"day": day, **probe}, trials=tuple(trials))


def throwing(scene):
    handler = Handler(path=THROWER[0].path, event="session_start")
    return played(a_day(), errors=[ExtensionError(handler=handler, message="x", scene=scene)])


def said(report):
    return " ".join(render(report, Format.TEXT).split())


@pytest.fixture
def compared(tmp_path):
    return lambda before, after: compare_bundles(
        bundled(tmp_path / "before", before), bundled(tmp_path / "after", after)
    )


@pytest.mark.parametrize("fusion", ["not-run", None])
def test_a_failed_trial_that_did_not_run_again_is_not_gone(compared, fusion):
    report = compared(played(a_day(), fusion="failed"), played(a_day(), fusion=fusion))
    assert (codes(report.gone), codes(report.unconfirmed)) == ([], ["SELFTEST_FAILED"])
    assert "No new fault in what was tried, 1 not tried again" in said(report)
    assert "not tried: the trials of actionFusion" in said(report)


def test_a_failed_trial_that_passes_now_is_gone(compared):
    report = compared(played(a_day(), fusion="failed"), played(a_day(resume=NO_SESSION_YET)))
    assert codes(report.gone) == ["SELFTEST_FAILED"]
    assert "No new fault, 1 gone" in said(report)


@pytest.mark.parametrize(
    ("scene", "after", "is_gone"),
    [
        ("resume", played(a_day()), True),
        ("resume", played(a_day(resume=NO_SESSION_YET)), False),
        ("resume", played(a_day(resume=TOO_LARGE), extensions=()), True),
        ("resume", played(None), False),
        ("resume", played(a_day().but(set_aside=(THROWER[0].path,))), False),
        ("compaction", played(a_day(resume=NO_SESSION_YET)), True),
        ("compaction", played(a_day(GLANCE), fusion=None), False),
        ("first-prompt", played(a_day(), fusion="not-run"), False),
        ("start", played(a_day(GLANCE), fusion=None), True),
    ],
)
def test_an_error_is_gone_only_if_its_scene_was_played_again(compared, scene, after, is_gone):
    report = compared(throwing(scene), after)
    assert (codes(report.gone), codes(report.unconfirmed)) == (
        ([THREW], []) if is_gone else ([], [THREW])
    )


def test_a_crash_in_a_scene_that_was_left_out_is_not_gone(compared):
    scenes = (*a_day(GLANCE[:2]).scenes, Scene(name="compaction", result="cut-short"))
    crash = Unfinished(how="exited", scene="compaction")
    before = played(Day(scenes=scenes, in_terminal=True), unfinished=crash)
    assert codes(compared(before, played(a_day(GLANCE))).unconfirmed) == ["PI_CRASHED"]


@pytest.mark.parametrize("not_started", [None, "no sandbox would confine it"])
def test_a_failed_handshake_is_gone_only_if_the_server_started(compared, not_started):
    place = Place(path="/home/user/.pi/agent/mcp.json")
    failure = McpFailure(name="notes", cause="handshake", why="it exited", place=place)
    server = McpServer(name="notes", path=place.path, not_started=not_started)
    before = played(a_day()).but(losses=Losses(mcp_failures=(failure,)))
    report = compared(before, played(a_day(), mcp_servers=(server,)))
    assert codes(report.unconfirmed if not_started else report.gone) == ["MCP_SERVER_FAILED"]
    assert report.after.not_tried == (("the MCP tools of notes",) if not_started else ())


@pytest.mark.parametrize("name", FAULTS)
def test_no_seeded_fault_is_cured_by_not_starting_pi(compared, name):
    before = recorded(name)
    static = before.but(probe=Probe(outcome="static", why="--static was given"), trials=())
    assert [found.code for found in compared(before, static).gone] == []


def test_a_bundle_is_sound_only_if_all_of_it_was_tried(tmp_path):
    installs = {
        "glance": played(a_day(GLANCE), fusion=None),
        "guarded": played(a_day(), fusion="not-run"),
        "large": played(a_day(resume=TOO_LARGE)),
        "new": played(a_day(resume=NO_SESSION_YET)),
    }
    report = many_bundles([bundled(tmp_path / name, facts) for name, facts in installs.items()])
    assert {entry.name: entry.not_tried for entry in report.bundles} == {
        "glance": (
            "the scenes after the first prompt",
            "the trials of actionFusion and observationPack",
        ),
        "guarded": ("the trials of actionFusion",),
        "large": ("the scene resume",),
        "new": (),
    }
    assert view(report).headline == "4 bundles: 0 with faults, 1 sound, 3 not tried in full"


@pytest.mark.parametrize(
    ("facts", "headline"),
    [
        (played(a_day()), "Everything works on Pi 0.85.1"),
        (played(a_day(resume=TOO_LARGE)), "All that was tried works on Pi 0.85.1"),
        (played(a_day(), fusion="not-run"), "No Pi was seen on which everything works"),
    ],
)
def test_everything_works_only_if_everything_was_tried(facts, headline):
    column = column_of("0.85.1", [Start(facts, ())], None, None, facts.toolchain, is_fetched=False)
    assert headline in said(report_of([column], None).judged())
