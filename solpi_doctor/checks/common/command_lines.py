"""Commands to paste, which act on the Pi, the folders and the trust that were diagnosed."""

from pathlib import PurePath

from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.system.pasting import shell_of


def pi_command(facts: InstallFacts, *words: str, in_project: bool = False) -> str:
    """A command for the Pi and the profile that were diagnosed, from whatever folder."""
    locations, pi = facts.locations, facts.toolchain.pi
    program = pi.path if pi and facts.toolchain.pi_asked_for else "pi"
    shell = shell_of(facts.platform)
    command = shell.run(program, *words)
    if _has_own_profile(facts):
        command = shell.with_variable(locations.agent_dir_variable, locations.agent_dir, command)
    return shell.in_folder(locations.project, command) if in_project else command


def package_command(facts: InstallFacts, verb: str, source: str, scope: str) -> str:
    """Pi resolves a relative path in a command from the current folder, not from its settings."""
    for package in facts.inventory.packages:
        if (package.source, package.scope, package.kind) == (source, scope, "local"):
            source = package.path
    words = [verb, source]
    if scope == "project" and verb != "update":
        words.append("-l")
    if scope == "project" and facts.flags.approve:
        words.append("--approve")
    return pi_command(facts, *words, in_project=scope == "project")


def doctor_command(facts: InstallFacts, *words: str) -> str:
    """One of the doctor's own commands, about the install that was diagnosed."""
    options = ["--project", facts.locations.project] if facts.locations.project_named else []
    if _has_own_profile(facts):
        options += ["--agent-dir", facts.locations.agent_dir]
    if facts.toolchain.pi and facts.toolchain.pi_asked_for:
        options += ["--pi", facts.toolchain.pi.path]
    flags = facts.flags.forwarded()
    for package in facts.inventory.packages:
        if package.scope == "temporary":
            flags += ["-e", package.source]
    if flags:
        options += ["--", *flags]
    return shell_of(facts.platform).run("solpi-doctor", *words, *options)


def _has_own_profile(facts: InstallFacts) -> bool:
    locations = facts.locations
    default = PurePath(locations.home, locations.config_dir_name, "agent")
    return locations.agent_dir_named or PurePath(locations.agent_dir) != default
