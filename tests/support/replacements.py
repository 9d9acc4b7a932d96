"""All that the stage replaces, each beside the check of the real thing.

A fault in any of these cannot show on the stage. A test fills a stage,
and fails when it differs from the real install in a way that is not listed here.
"""

from collections.abc import Callable
from dataclasses import dataclass

from solpi_doctor.checks.host.confinement import check_confinement
from solpi_doctor.checks.host.fidelity import check_fidelity
from solpi_doctor.checks.host.missing_packages import check_missing_packages
from solpi_doctor.checks.host.model import check_model
from solpi_doctor.checks.host.model_files import check_model_files
from solpi_doctor.checks.host.pi_settings import check_compaction_settings, check_pi_settings
from solpi_doctor.checks.host.session_folder import check_session_folder
from solpi_doctor.checks.host.shell import check_shell
from solpi_doctor.checks.host.toolchain import check_environment


@dataclass(frozen=True)
class Replacement:
    what: str
    check: Callable
    # Keys of settings.json, files of Pi's and flags of Pi's that the staged Pi does not get as is.
    settings: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()


REPLACEMENTS = (
    Replacement(
        "The session folder",
        check_session_folder,
        settings=("sessionDir",),
        files=("sessions",),
        flags=("--session-dir",),
    ),
    Replacement(
        "Logins, providers and MCP servers",
        check_model_files,
        files=("auth.json", "models.json", "mcp.json"),
    ),
    Replacement(
        "The model",
        check_model,
        settings=("apiKeys",),
        files=("oauth.json",),
        flags=("--api-key",),
    ),
    Replacement(
        "Settings and trust",
        check_pi_settings,
        settings=("extensions", "skills", "prompts", "themes", "httpProxy", "npmCommand"),
        files=("settings.json", "trust.json"),
    ),
    Replacement("The shell", check_shell, settings=("shellPath",)),
    Replacement("Compaction settings", check_compaction_settings, settings=("compaction",)),
    Replacement("Installing packages", check_missing_packages, settings=("packages",)),
    Replacement("Environment variables", check_environment),
    # A file that an extension looks for is lent to it. This reports what could not be.
    Replacement("Home, the project and the network", check_confinement, files=("mcp-auth.json",)),
    # Nothing stands in for these, so the report lists them as not applied.
    Replacement("Pi's other flags", check_fidelity),
)
