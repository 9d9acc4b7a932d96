"""A candidate's bash, under the shell settings that some of its users have."""

from solpi_doctor.examine.candidate import changed
from solpi_doctor.examine.depth import Depth
from solpi_doctor.examine.examine import examine_files
from solpi_doctor.examine.install_files import InstallFiles
from solpi_doctor.install.changes import SetKey
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.system.programs import find_program


def under_others_settings(files: InstallFiles, facts: InstallFacts, depth: Depth) -> InstallFacts:
    """It takes a start of its own, so that nothing else is judged by settings that nobody made."""
    bash = facts.probe.tool("bash")
    owner = facts.inventory.find(bash.owner) if bash and bash.owner else None
    if not owner or owner.real_path not in depth.candidate:
        return facts
    if facts.probe.shells.get("bash") != "same":
        return facts
    settings = files.setup.locations.settings_path("user")
    values = {"shellCommandPrefix": "export PAGER=cat", "shellPath": find_program("sh")}
    for key, value in values.items():
        if value:
            files = changed(files, SetKey(file=settings, keys=(key,), value=value))
    again = examine_files(files, Depth(allow_foreign_tools=depth.allow_foreign_tools))
    return facts.but(bash_for_others=again.probe.shells.get("bash"))
