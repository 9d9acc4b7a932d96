"""Commands to paste, which act on the Pi, the folders and the trust that were diagnosed."""

from solpi_doctor.checks.common.aim import Aim
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.system.pasting import shell_of


def aim_of(facts: InstallFacts) -> Aim:
    pi = facts.toolchain.pi if facts.toolchain.pi_asked_for else None
    flags = facts.flags.forwarded()
    for package in facts.inventory.packages:
        if package.scope == "temporary":
            flags += ["-e", package.source]
    return Aim(
        facts.locations, facts.platform, pi.path if pi else None, tuple(flags), facts.with_solpi
    )


def pi_command(facts: InstallFacts, *words: str, in_project: bool = False) -> str:
    """A command for the Pi and the profile that were diagnosed, from whatever folder."""
    shell = shell_of(facts.platform)
    command = aim_of(facts).command(shell.run("pi", *words))
    return shell.in_folder(facts.locations.project, command) if in_project else command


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
    return aim_of(facts).command(shell_of(facts.platform).run("solpi-doctor", *words))
