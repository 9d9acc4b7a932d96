"""What Pi and its extensions warn of, passed on."""

import re
from collections.abc import Iterator

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.catalogue.reasons.clashes import PI_WARNING
from solpi_doctor.checks.common.naming import name_of, source_of
from solpi_doctor.checks.common.needs import START
from solpi_doctor.checks.common.references import culprit_of
from solpi_doctor.checks.common.remedies import turn_off
from solpi_doctor.checks.host.model import check_model, providers_may_be_missing
from solpi_doctor.checks.host.model_files import check_model_files
from solpi_doctor.checks.registry import check
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.losses import Complaint
from solpi_doctor.install.scenes import WHEN
from solpi_doctor.install.turning_off import package_of

_ABOUT_A_MODEL = re.compile(r'(?:No models match pattern|Model) "(.+?)"')


@check("clashes", observes=(START,))
def check_pi_warnings(facts: InstallFacts) -> Iterator[Finding]:
    on_screen = (said.text for said in facts.losses.complaints if said.path is None)
    failures = (said for said in facts.losses.complaints if said.is_a_failure)
    errors = {said.text for said in failures if said.level == "error"}
    for warning in dict.fromkeys((*facts.claims.warnings, *on_screen)):
        if _is_explained(facts, warning):
            continue
        message, blamed = _with_names(facts, warning)
        may_be_the_stages = _ABOUT_A_MODEL.match(warning) and providers_may_be_missing(facts)
        yield PI_WARNING.finding(
            "Pi",
            f"Pi warns: {message}",
            basis="inferred" if may_be_the_stages else "observed",
            severity="warning" if warning in errors else None,
            culprits=[culprit_of(facts, path) for path in blamed],
            evidence=blamed,
            about=message.replace(",", ""),
        )


@check("clashes", observes=(START,))
def check_extensions_complaints(facts: InstallFacts) -> Iterator[Finding]:
    """The worst of each extension. A line that is printed in a turn garbles the screen."""

    def is_grave(said: Complaint) -> bool:
        return said.is_a_failure or (said.level == "print" and said.scene.endswith("-prompt"))

    worst_first = sorted(facts.losses.complaints, key=is_grave, reverse=True)
    for path in dict.fromkeys(said.path for said in worst_first if said.path):
        said = next(said for said in worst_first if said.path == path)
        if said.level == "print" and not is_grave(said):
            continue
        does = f"shows this {said.level}"
        advice = "Supply what it asks for, or update it. To turn it off"
        if said.level == "print":
            does = "prints this past Pi's screen"
        if not said.is_a_failure:
            advice = "Update it: it should use ctx.ui.notify, not the console. To turn it off"
        if not is_grave(said) and any(one.handler.path == path for one in facts.probe.shortfalls):
            does = f"lacked something on the stage, and there {does}"
        yield PI_WARNING.finding(
            path,
            f"{name_of(facts, path)} {does} {WHEN[said.scene]}: {said.text}",
            turn_off(facts, path, advice).but(needs_consent=True) if is_grave(said) else None,
            severity="warning" if is_grave(said) else None,
            basis="inferred",
            location=source_of(facts, path),
            culprits=[culprit_of(facts, path)],
            about="notice",
        )


def _is_explained(facts: InstallFacts, warning: str) -> bool:
    if warning.startswith("models.json error"):
        return any(check_model_files(facts))
    if "No models available" in warning:
        # The report says so beside the model that the doctor assumed.
        return True
    if model := _ABOUT_A_MODEL.match(warning):
        findings = check_model(facts)
        return any(found.subject == "login" or model[1] in found.subject for found in findings)
    return False


def _with_names(facts: InstallFacts, warning: str) -> tuple[str, list[str]]:
    """The warning with names for the paths of extensions and manifests, and those extensions."""
    blamed = []
    for extension in facts.inventory.loading:
        named = warning.replace(extension.path, name_of(facts, extension.path))
        if package := package_of(extension, facts.inventory):
            name = culprit_of(facts, extension.path).name
            named = named.replace(f"{package.path}/package.json", name)
        if named != warning or extension.path in warning:
            blamed.append(extension.path)
        warning = named
    return warning, blamed
