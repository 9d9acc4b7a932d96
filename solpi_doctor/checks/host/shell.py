"""Whether the shells that bash and then_run would start can run, and obey the settings."""

from collections.abc import Iterator

from solpi_doctor.catalogue.finding import Finding, Location, Remedy
from solpi_doctor.catalogue.reasons.machine import SHELL_UNAVAILABLE
from solpi_doctor.catalogue.reasons.stage import BASH_IGNORES_SHELL_SETTINGS
from solpi_doctor.checks.common.naming import located, name_of, spelled
from solpi_doctor.checks.common.needs import BASH_CALL, START
from solpi_doctor.checks.common.references import culprit_of
from solpi_doctor.checks.common.remedies import give_up
from solpi_doctor.checks.common.tool_surface import surface_of
from solpi_doctor.checks.registry import check
from solpi_doctor.install.changes import RemoveKey
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.pi.settings import Place
from solpi_doctor.pi.shell import Shell
from solpi_doctor.solpi.config.file import FUSION
from solpi_doctor.solpi.known_bugs import IGNORES_SHELL

_STATES = {
    "missing": "does not exist",
    "not-a-program": "is not an executable file",
    "cannot-start": "cannot be started",
    "fails": "does not run `echo`",
}


@check("machine")
def check_shell(facts: InstallFacts) -> Iterator[Finding]:
    surface = surface_of(facts)
    users: dict[Shell, list[str]] = {}
    shell = _pis_shell(facts)
    if shell and surface.reaches_model("bash"):
        users[shell] = ["bash"]
    if shell := _then_runs_shell(facts):
        users.setdefault(shell, []).append("then_run")
    for shell, tools in users.items():
        if not shell.fault:
            continue
        # Another extension's bash may start a shell of its own, or none on this machine.
        is_foreign = tools == ["bash"] and surface.tools["bash"].owner is not None
        is_certain = _surely_fails(shell) and not is_foreign
        place = facts.settings.shell_path if shell == facts.machine.configured_shell else None
        verb = "fails" if is_certain else "may fail"
        yield SHELL_UNAVAILABLE.finding(
            "shellPath" if place else "bash",
            f"{_cause(shell, is_configured=bool(place))}, so every command in "
            f"{' and '.join(tools)} {verb}.",
            _remedy(facts, is_configured=bool(place)),
            basis="observed" if is_certain else "inferred",
            location=located(place) or (Location(path=shell.path) if shell.path else None),
        )


@check("machine", observes=(START, BASH_CALL))
def check_bash_wrapper(facts: InstallFacts) -> Iterator[Finding]:
    bash, settings = facts.probe.tool("bash"), shell_settings(facts)
    if bash and bash.owner and facts.probe.shells.get("bash") == "drops-settings":
        yield BASH_IGNORES_SHELL_SETTINGS.finding(
            ", ".join(settings),
            f"{name_of(facts, bash.owner)} owns bash, and starts its shell without all that "
            f"{' and '.join(settings)} set.",
            give_up(facts, bash.owner, ["bash"], "To go back to Pi's own bash"),
            location=located(next(iter(settings.values()), None)),
            culprits=[culprit_of(facts, bash.owner)],
        )


def shell_settings(facts: InstallFacts) -> dict[str, Place]:
    settings = facts.settings
    places = {"shellPath": settings.shell_path, "shellCommandPrefix": settings.shell_prefix}
    return {key: place for key, place in places.items() if place}


def bash_lacks_shell(facts: InstallFacts) -> bool:
    """On the stage, where a trial that needs bash would only repeat this finding."""
    shell = _pis_shell(facts)
    return bool(shell and shell.fault)


def then_run_lacks_shell(facts: InstallFacts) -> bool:
    shell = _then_runs_shell(facts)
    return bool(shell and _surely_fails(shell))


def _pis_shell(facts: InstallFacts) -> Shell | None:
    return facts.machine.configured_shell or facts.machine.default_shell


def _then_runs_shell(facts: InstallFacts) -> Shell | None:
    if not facts.solpi or not facts.is_on(FUSION):
        return None
    if facts.solpi.has(IGNORES_SHELL):
        return facts.machine.default_shell
    return _pis_shell(facts)


def _surely_fails(shell: Shell) -> bool:
    return shell.fault is not None and not (shell.fault == "fails" and shell.is_script)


def _cause(shell: Shell, *, is_configured: bool) -> str:
    if shell.path is None:
        return "Pi finds no bash"
    state = _STATES[shell.fault or "fails"]
    if not _surely_fails(shell):
        state += " on the stage"
    if is_configured and shell.fault == "missing":
        state += " (Pi does not search PATH)"
    return (
        f"shellPath names {shell.path}, which {state}" if is_configured else f"{shell.path} {state}"
    )


def _remedy(facts: InstallFacts, *, is_configured: bool) -> Remedy:
    place, default = facts.settings.shell_path, facts.machine.default_shell
    if not is_configured or not place:
        package = "Git for Windows" if facts.platform == "win32" else "bash"
        return Remedy(text=f'Install {package}, or name a bash with "shellPath" in settings.json.')
    text = f'Give "shellPath" at {spelled(place)} the absolute path of a bash'
    if not default or default.fault:
        return Remedy(text=f"{text}.")
    return Remedy(
        text=f"{text}, or delete it to use Pi's default.",
        changes=(RemoveKey(file=place.path, keys=("shellPath",)),),
    )
