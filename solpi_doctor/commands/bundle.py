"""`bundle`: one redacted file for support."""

from solpi_doctor.bundle.facts import BundleFacts
from solpi_doctor.bundle.reading import FORMAT_VERSION
from solpi_doctor.bundle.thinning import thinned
from solpi_doctor.bundle.writing import write_bundle
from solpi_doctor.checks.diagnosis import Diagnosis, run_checks
from solpi_doctor.checks.policies import OBJECTS, SESSION, for_doctor
from solpi_doctor.commands.status import enabled_in, gather_status
from solpi_doctor.pi.target import Target
from solpi_doctor.report.bundle_written import BundleReport
from solpi_doctor.solpi.archive.facts import ArchiveFacts
from solpi_doctor.system.errors import UsageError
from solpi_doctor.system.limits import TooLargeError
from solpi_doctor.system.text import counted
from solpi_doctor.system.writable import new_file

__all__ = ["bundle"]

_LEFT_OUT = (
    "prompts, commands, tool output and file contents",
    "credentials and the values of environment variables",
)


def bundle(
    target: Target, out: str, session: str | None = None, all_projects: bool = False
) -> BundleReport:
    """Writes `out`, which must not exist. Runs the user's extensions, unless `target.static`."""
    path = new_file(out)
    facts = gather_bundle(target, session, all_projects)
    try:
        size = write_bundle(facts, path)
    except OSError as error:
        raise UsageError(f"No bundle was written: {path}: {error.strerror}.") from None
    except TooLargeError as error:
        raise UsageError(
            f"No bundle was written: it would be {error}. Choose a shorter session with --session."
        ) from None
    activity = facts.session.activity
    return BundleReport(
        findings=tuple(diagnosis_of(facts).findings),
        path=path,
        bytes=size,
        format_version=FORMAT_VERSION,
        session=activity.session.id if activity else None,
        holds=_contents(facts),
        leaves_out=_LEFT_OUT,
    )


def gather_bundle(target: Target, session: str | None, all_projects: bool) -> BundleFacts:
    found, install, archive = gather_status(target, session, all_projects, verify=True)
    return BundleFacts(install=install, session=found, archive=thinned(archive or ArchiveFacts()))


def diagnosis_of(facts: BundleFacts, *, with_session: bool = True) -> Diagnosis:
    install = facts.install
    return run_checks(
        install,
        *((facts.session, enabled_in(install), facts.archive) if with_session else ()),
        policy=for_doctor(install) + OBJECTS + SESSION,
    )


def _contents(facts: BundleFacts) -> tuple[str, ...]:
    extensions = counted(len(facts.install.inventory.extensions), "extension")
    contents = [
        "the versions and paths of Node, npm and Pi, with your home folder as ~",
        f"{extensions}, with sources, versions, tools, hooks and scrubbed error messages",
        "the trust decision, SoL-Pi's config, and the config lines that are at fault",
        "recent crashes and failures: times, models, tools' names and scrubbed error messages",
    ]
    if facts.session.activity:
        objects = counted(facts.archive.total, "archived object")
        contents.append(
            f"one session's counts, costs, model and ids, and the verdicts on {objects}"
        )
    else:
        contents.append("no session")
    if facts.session.earlier:
        earlier = counted(len(facts.session.earlier), "earlier session")
        contents.append(f"the ids, models and counts of losses of {earlier}")
    return tuple(contents)
