"""From a setup to its facts: files first, then the staged Pi."""

from dataclasses import replace

from solpi_doctor.examine.depth import Depth
from solpi_doctor.examine.install_files import (
    InstallFiles,
    read_install,
    read_more_files,
    with_suspicions,
)
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.setup import Setup


def examine(setup: Setup) -> InstallFacts:
    """Runs the user's extensions on a stage, unless the target is static."""
    return examine_files(read_install(setup))


def examine_files(files: InstallFiles, depth: Depth | None = None) -> InstallFacts:
    facts = files.facts
    if hand_over := files.setup.target.hand_over:
        from solpi_doctor.examine.handover import as_handed_over

        return read_more_files(files)(as_handed_over(files, hand_over))
    if files.setup.target.static or facts.toolchain.reason_not_to_run:
        return read_more_files(files)(with_suspicions(facts))
    facts = _past_refused_flags(files, depth or Depth())
    if not depth or not depth.has_long_day:
        return facts
    from solpi_doctor.examine.replay_without_culprits import replay_without_culprits

    again = replace(depth, is_long=False, also_without_session=False)
    return replay_without_culprits(
        files.setup, facts, lambda setup: _past_refused_flags(read_install(setup), again)
    )


def _past_refused_flags(files: InstallFiles, depth: Depth) -> InstallFacts:
    """A flag that Pi exits on would hide every other fault, so Pi starts again without it."""
    from solpi_doctor.examine.on_stage import on_stage

    facts, target = on_stage(files, depth), files.setup.target
    refusals = facts.probe.refused_flags
    refused = {flag for refusal in refusals for flag in refusal.flags}
    if refused <= set(target.refused_flags):
        return facts
    target = replace(target, refused_flags=(*target.refused_flags, *refused))
    facts = _past_refused_flags(replace(files, setup=replace(files.setup, target=target)), depth)
    return facts.but(probe=facts.probe.but(refused_flags=(*refusals, *facts.probe.refused_flags)))
