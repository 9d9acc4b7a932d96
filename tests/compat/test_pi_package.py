"""The package that adds /sol, in real Pi."""

import json
import shutil
import threading
import time
from hashlib import sha256

import psutil
import pytest

from tests.support.inside_pi import (
    PACKAGE,
    WAIT_SECONDS,
    calls,
    loopback_model,
    put_doctor_on_path,
    rpc_pi,
    terminal_pi,
)
from tests.support.install import (
    NEWEST_PI,
    PI_VERSIONS,
    SOUND_PI,
    Install,
    at_start,
    on_pis,
    processes_under,
    snapshot,
    tool,
    write,
)
from tests.support.selection import full

OLDEST_AND_NEWEST = list(dict.fromkeys([PI_VERSIONS[0], PI_VERSIONS[-1]]))
on_both = pytest.mark.parametrize(
    "inside", on_pis(NEWEST_PI, among=OLDEST_AND_NEWEST), indirect=True
)
SOUND_LINE = "/sol: Fusion 0 · Pack 0 · Reducer off · OCC 0"
LOSES_THEN_RUN = """pi.on("tool_call", ({ input }) => {
  if (input.path?.startsWith("lost")) delete input.then_run;
});"""
# As SoL-Pi does, and its stand-in does not.
MARKS_BOUNDARY = """pi.on("tool_result", ({ toolName, input, details }) => {
  if (toolName !== "update_plan") return;
  return { details: { boundary: input.steps[0].status === "completed", ...details } };
});"""
PLAN_MODE = """pi.registerCommand("plan", {
  handler: async () => pi.setActiveTools(["read", "bash", "obs_recall", "update_plan"]),
});"""


@pytest.fixture
def inside(request, tmp_path):
    install = Install(tmp_path, getattr(request, "param", SOUND_PI))
    install.settings(packages=[str(install.solpi), str(PACKAGE)])
    install.runs = put_doctor_on_path(install)
    with loopback_model(install) as install.model:
        yield install


def fused(path, command="true"):
    return calls("write", path=path, content="text", then_run={"command": command})


def followers(install):
    running = processes_under(install.root)
    return [process for process in running if "--follow" in process.info["cmdline"]]


def test_the_text_is_the_bare_folder_and_pi_installs_it(one_install):
    one_install.env["COLUMNS"] = "10"
    folder = one_install.run("pi-package").stdout
    assert folder == f"{PACKAGE}\n" == one_install.json("pi-package").report["path"] + "\n"
    assert one_install.pi("install", folder.strip()).returncode == 0
    with rpc_pi(one_install) as pi:
        assert {"sol", "skill:solpi-doctor"} <= set(pi.commands())


@pytest.mark.parametrize("output_format", ["markdown", "junit", "github"])
def test_every_other_format_names_the_folder(doctor, output_format):
    result = doctor.run("pi-package", "--format", output_format)
    assert result.status == 0
    assert str(PACKAGE) in result.stdout


@on_both
def test_the_four_commands_are_about_this_session_and_start_no_second_pi(inside):
    starts = inside.root / "starts"
    inside.loose("count.ts", f'(await import("node:fs")).appendFileSync("{starts}", "x");')
    with rpc_pi(inside) as pi:
        assert pi.status_line("Fusion") == SOUND_LINE
        assert "no log until the first reply" in pi.command("/sol status")
        inside.model.replies += [fused("a"), calls("bash", command="seq 5000 6900; seq 1000 1090")]
        pi.prompt()
        own = pi.ask("get_state")["sessionId"]
        report = pi.command("/sol doctor")
        assert "3 of 4 mechanisms on, none blocked in this Pi, none tried" in report
        assert "SoL-Pi: edit, write, obs_recall, update_plan" in report
        assert "loopback/main" in report
        assert inside.version in report
        assert report.startswith("WARN" if inside.has_false_success else "OK")
        status = pi.command("/sol status")
        assert own in status
        assert "1 edit or write: 1 " in status
        assert "The bill: " in status
        assert "What each mechanism saved" in status
        assert own in pi.command("/sol evidence")
        assert "the running Pi named its tools" in pi.command("/sol explain --verbose")
        assert pi.command("/sol explain hash_mismatch").startswith("HASH_MISMATCH")
        assert "NO_SESSION" in pi.command("/sol explain --strict NO_SESSION")
        assert "/sol hud show" in pi.command("/sol --export x")
        assert pi.status_line("Fusion 1")
        assert not pi.notices("warning") + pi.notices("error")
    assert starts.read_text() == "x"


@on_both
def test_a_then_run_lost_after_the_tenth_turn_is_announced_once_before_the_next_prompt(inside):
    inside.loose("loser.ts", LOSES_THEN_RUN)
    with rpc_pi(inside) as pi:
        for turn in range(10):
            inside.model.replies.append(fused(f"kept{turn}"))
            pi.prompt()
        pi.status_line("Fusion 10")
        assert not pi.notices()
        inside.model.replies.append(fused("lost"))
        pi.prompt()
        pi.notice("THEN_RUN_ARGUMENT_LOST")
        inside.model.replies += [fused("lost again"), fused("kept")]
        pi.prompt()
        assert pi.status_line("Fusion 11").startswith("/sol: 1 error")
        assert len(pi.notices()) == 1


@pytest.mark.parametrize("inside", [NEWEST_PI], indirect=True)
def test_a_false_success_and_a_failed_recall_are_announced_even_at_the_very_start(inside):
    text = "".join(f"{number}\n" for number in range(100_000, 101_900))
    name = f"bash\0call_2\0{sha256(text.encode()).hexdigest()}"
    inside.model.replies += [
        fused("a", "exit 3"),
        calls("bash", command="seq 100000 101899"),
        calls("obs_recall", id=f"obs_{sha256(name.encode()).hexdigest()[:24]}"),
    ]
    with rpc_pi(inside, "--exclude-tools", "obs_recall") as pi:
        pi.prompt()
        pi.notice("RECALL_UNAVAILABLE")
        assert "Pack blocked" in pi.status_line("Fusion 1")
        assert inside.has_false_success == any("FALSE_SUCCESS" in told for told in pi.notices())


def reach_a_boundary(inside):
    def plan(status, **reply):
        steps = [{"id": "a", "goal": "A", "status": status}]
        steps.append({"id": "b", "goal": "B", "status": "pending"})
        return calls("update_plan", steps=steps, **reply)

    inside.config(cacheWriteReadRatio=1)
    inside.loose("boundary.ts", MARKS_BOUNDARY)
    inside.model.replies += [plan("in_progress", text="Filler to cut. " * 3300) for _ in range(3)]
    inside.model.replies.append(plan("completed", tokens=45_000))


@on_both
def test_a_run_that_occ_strands_is_announced_without_the_followers_long_wait(inside):
    reach_a_boundary(inside)
    inside.loose("strand.ts", 'pi.on("session_before_compact", () => ({ cancel: true }));')
    with rpc_pi(inside) as pi:
        pi.prompt()
        pi.notice("OCC_NOT_RESUMED")


@on_both
def test_a_slow_compaction_is_not_taken_for_a_stranded_run(inside):
    reach_a_boundary(inside)
    inside.model.summarise = lambda: threading.Event().wait(3) or "A summary."
    with rpc_pi(inside) as pi:
        pi.prompt()
        pi.status_line("OCC 1")
        assert not pi.notices("warning")


@on_both
def test_requests_and_the_log_are_the_same_with_and_without_the_package(inside):
    def requests_and_entries(is_installed):
        inside.settings(packages=[str(inside.solpi), *([str(PACKAGE)] if is_installed else [])])
        inside.model.requests.clear()
        inside.model.replies.append(fused("lost"))
        with rpc_pi(inside) as pi:
            pi.prompt()
            if is_installed:
                pi.notice("THEN_RUN_ARGUMENT_LOST")
                for use in ("doctor", "status", "explain", "evidence", "hud hide"):
                    pi.command(f"/sol {use}")
            pi.prompt()
            with open(pi.ask("get_state")["sessionFile"]) as log:
                return list(inside.model.requests), [json.loads(line)["type"] for line in log]

    inside.loose("loser.ts", LOSES_THEN_RUN)
    without = requests_and_entries(is_installed=False)
    assert len(without[0]) == 3
    assert requests_and_entries(is_installed=True) == without


def test_a_mode_that_was_switched_on_later_is_seen(inside):
    inside.loose("plan.ts", PLAN_MODE)
    with rpc_pi(inside) as pi:
        pi.status_line(SOUND_LINE)
        pi.command("/plan")
        report = pi.command("/sol doctor")
        assert "FUSION_TOOL_INACTIVE" in report
        assert "This session has switched off edit and write" in report
        pi.status_line("Fusion blocked")
        assert len(followers(inside)) == 1


def test_what_a_resumed_session_held_is_counted_and_is_no_news(inside):
    inside.loose("loser.ts", LOSES_THEN_RUN)
    inside.model.replies.append(fused("lost"))
    inside.pi("-p", "Go on.")
    with rpc_pi(inside, "--continue") as pi:
        pi.status_line("1 error")
        pi.ask("get_state")
        assert not pi.notices()


def test_the_skill_reaches_the_model_only_when_it_is_asked_for(inside):
    inside.pi("-p", "Go on.", "/skill:solpi-doctor Why?")
    assert [b"solpi-doctor status" in body for body in inside.model.requests] == [False, True]


def test_the_hand_over_holds_the_flags_and_the_owners_but_no_prompt_or_key(inside):
    rival = write(inside.root / "rival.js", f"export default (pi) => {{ {tool('edit')} }};")
    kept = inside.root / "handed.json"
    put_doctor_on_path(inside, f"cat > {kept}; echo OK")
    flags = ["--model", "loopback/main", "--api-key", "SECRET", "--system-prompt", "SECRET"]
    flags += ["-e", "../rival.js", "-xt", "bash", "/sol doctor"]
    assert "OK" in inside.pi("-p", *flags).stderr
    assert "SECRET" not in kept.read_text()
    assert json.loads(kept.read_text())["flags"] == ["-e", str(rival), "-xt", "bash"]
    result = inside.json("doctor", "--hand-over", stdin=kept.read_text())
    assert result.finding("FUSION_TOOL_SHADOWED")["location"]["path"] == str(rival)
    assert "--exclude-tools" in result.finding("EXECUTION_BACKEND_UNSUPPORTED")["message"]


@on_both
def test_another_extensions_sol_keeps_its_name_even_if_it_is_registered_late(inside):
    theirs = 'pi.registerCommand("sol", { handler: async (_, ctx) => ctx.ui.notify("theirs") });'
    later = inside.package("later", at_start(theirs))
    inside.settings(packages=[str(inside.solpi), str(PACKAGE), str(later)])
    with rpc_pi(inside) as pi:
        assert pi.command("/sol") == "theirs"
        assert "/sol-doctor status" in pi.command("/sol-doctor")
        assert pi.status_line("Fusion").startswith("/sol-doctor:")


def test_the_status_line_stays_hidden_in_a_new_session_and_one_follower_is_left(inside):
    with rpc_pi(inside) as pi:
        pi.status_line(SOUND_LINE)
        first = followers(inside)
        number = len(pi.events)
        pi.command("/sol hud hide")
        pi.ask("new_session")
        assert not psutil.wait_procs(first, WAIT_SECONDS)[1]
        inside.loose("loser.ts", LOSES_THEN_RUN)
        pi.ask("new_session")
        inside.model.replies.append(fused("lost"))
        pi.prompt()
        pi.notice("THEN_RUN_ARGUMENT_LOST")
        drawn = [event for event in pi.events[number:] if event.get("statusKey") == "solpi-doctor"]
        assert {event.get("statusText") for event in drawn} == {None}
        pi.command("/sol hud show")
        pi.status_line("1 error", number)
        (last,) = followers(inside)
    psutil.wait_procs([last], WAIT_SECONDS)
    assert not followers(inside)


def test_without_a_log_the_line_says_what_is_on_and_no_other_session_is_shown(inside):
    with rpc_pi(inside, "--no-session") as pi:
        assert "Fusion on" in pi.status_line("Fusion")
        assert pi.command("/sol evidence") == "This Pi keeps no log."
        assert "NO_SESSION" in pi.command("/sol status")


@pytest.mark.parametrize(
    ("script", "told"),
    [
        (None, "was not found on PATH"),
        ("echo 'ImportError: no pydantic' >&2; exit 1", "status 1: ImportError: no pydantic"),
        full("echo not json; exec sleep 60", "gave no report"),
        full("echo '{}'; exec sleep 60", "gave no report"),
    ],
)
@pytest.mark.sampled(2)
def test_a_missing_or_failing_command_is_told_once_and_pi_carries_on(inside, script, told):
    shutil.rmtree(inside.root / "bin")
    if script:
        put_doctor_on_path(inside, script)
    with rpc_pi(inside) as pi:
        pi.notice(told)
        pi.prompt()
        pi.ask("new_session")
        pi.prompt()
        # Long enough for a second notice to come.
        time.sleep(1)
        pi.prompt()
        assert len(pi.notices()) == 1
        put_doctor_on_path(inside)
        pi.command("/sol hud show")
        pi.status_line(SOUND_LINE)


def test_a_command_that_hangs_delays_no_turn_and_no_exit(inside):
    runs = put_doctor_on_path(inside, "exec sleep 600")
    with rpc_pi(inside) as pi:
        while not runs.read_text():
            pi.prompt()
        pi.prompt()
        assert not pi.notices()


def test_print_mode_starts_nothing(inside):
    inside.model.replies.append(calls("bash", command="sleep 0.5"))
    assert inside.pi("-p", "Go on.").stdout == "Done.\n"
    assert inside.runs.read_text() == ""


@on_both
def test_the_doctor_finds_no_fault_in_the_package_and_its_stage_starts_no_doctor(inside):
    before = snapshot(PACKAGE)
    result = inside.unconfined().json("doctor")
    assert result.codes("error", "warning") == inside.errors_anyway
    assert "pi_package" not in json.dumps(result.report["findings"])
    assert [copy["path"] for copy in result.report["solpi"]] == [str(inside.solpi)]
    assert inside.runs.read_text() == ""
    assert snapshot(PACKAGE) == before
    inside.settings(packages=[str(inside.solpi)])
    assert inside.json("preflight", PACKAGE).codes("error", "warning") <= inside.errors_anyway


@on_both
def test_in_a_terminal(inside):
    inside.loose("loser.ts", LOSES_THEN_RUN)
    inside.model.replies.append(fused("lost"))
    with terminal_pi(inside) as pi:
        pi.shows(SOUND_LINE)
        pi.type("/sol doctor")
        pi.shows("none blocked in this Pi")
        pi.type("Go on.")
        pi.shows("Warning: THEN_RUN_ARGUMENT_LOST")
        pi.shows("/sol: 1 error · Fusion")
        pi.type("/reload")
        pi.shows("Reloaded")
        pi.type("/sol status")
        pi.shows("1 edit or write")
        left = followers(inside)
    # Pi was killed, so the follower has to notice by itself.
    psutil.wait_procs(left, WAIT_SECONDS)
    assert not followers(inside)


def test_sol_runs_no_python_of_the_project(inside):
    ran = inside.root / "ran"
    write(inside.project / "random.py", f"open({str(ran)!r}, 'w')")
    inside.env["PYTHONPATH"] = ":/opt/lib"
    with rpc_pi(inside) as pi:
        assert "Action Fusion" in pi.command("/sol doctor")
    assert not ran.exists()
