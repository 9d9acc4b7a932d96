"""Tools that cannot work, whatever they are called with."""

from collections.abc import Iterator

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.catalogue.reasons.history import TOOL_KEEPS_FAILING
from solpi_doctor.checks.common.naming import name_of, source_of
from solpi_doctor.checks.common.needs import START, WHOLE_RUN
from solpi_doctor.checks.common.references import culprit_of
from solpi_doctor.checks.common.remedies import turn_off
from solpi_doctor.checks.registry import check
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.system.phrases import listed
from solpi_doctor.system.text import printable


def _is_its_history(dead: Finding, other: Finding) -> bool:
    return other.code == dead.code and other.culprits == dead.culprits


@check("packages", observes=(START,), explains=(_is_its_history,))
def check_dead_tools(facts: InstallFacts) -> Iterator[Finding]:
    for loaded in facts.probe.extensions or ():
        if names := loaded.tools_without_code:
            yield TOOL_KEEPS_FAILING.finding(
                ", ".join(names),
                f"{name_of(facts, loaded.path)} registers {printable(listed(names))} with no "
                "`execute` function, so every call fails.",
                turn_off(
                    facts,
                    loaded.path,
                    "Give each tool that function. To turn it off",
                    mend="give each tool that function",
                ),
                severity="error",
                location=source_of(facts, loaded.path),
                culprits=[culprit_of(facts, loaded.path)],
                about="execute",
            )


@check("packages", observes=(WHOLE_RUN,), explains=(_is_its_history,))
def check_ordinary_calls(facts: InstallFacts) -> Iterator[Finding]:
    # A failed trial already names the hook behind it.
    told = {trial.culprit for trial in facts.trials if trial.result == "failed"}
    calls = [call for call in facts.losses.failed_calls if call.handler not in told]
    for handler, last in {call.handler: call for call in calls}.items():
        tools = [call.tool for call in calls if call.handler == handler]
        yield TOOL_KEEPS_FAILING.finding(
            ", ".join(tools),
            f"An ordinary call of {listed(tools)} fails, because of the {handler.event} handler "
            f"of {name_of(facts, handler.path)}: {last.said}",
            turn_off(facts, handler.path, "Supply what it lacks, or update it. To turn it off"),
            severity="error",
            location=source_of(facts, handler.path),
            culprits=[culprit_of(facts, handler.path)],
            about=handler.event,
        )
