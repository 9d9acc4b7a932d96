"""`graph`: the extensions in load order, and who wins each tool."""

from solpi_doctor.checks.common.references import references_in
from solpi_doctor.checks.diagnosis import diagnose
from solpi_doctor.checks.extensions.claims import claims_of, contests
from solpi_doctor.checks.policies import for_graph
from solpi_doctor.examine.examine import examine
from solpi_doctor.examine.reading import read
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.probe import Loaded
from solpi_doctor.pi.target import Target
from solpi_doctor.report.graph import GraphExtension, GraphReport

__all__ = ["graph"]


def graph(target: Target) -> GraphReport:
    """Runs the user's extensions on a stage, unless `target.static`."""
    return graph_report(examine(read(target)))


def graph_report(facts: InstallFacts) -> GraphReport:
    """Reads nothing, so it serves a bundle too."""
    by_path = {loaded.path: loaded for loaded in claims_of(facts)}
    solpis = {hook for path in filter(facts.is_solpi, by_path) for hook in by_path[path].hooks}
    extensions = []
    for extension in facts.inventory.loading:
        loaded = by_path.get(extension.path, Loaded(path=extension.path))
        is_solpi = facts.is_solpi(extension.path)
        extensions.append(
            GraphExtension(
                **extension.model_dump(include={"path", "package", "scope", "origin"}),
                is_solpi=is_solpi,
                claims=loaded.tools,
                hooks=loaded.hooks,
                hooks_shared_with_solpi=tuple(
                    hook for hook in loaded.hooks if hook in solpis and not is_solpi
                ),
            )
        )
    return GraphReport(
        findings=tuple(diagnose(facts, policy=for_graph(facts))),
        examined=references_in(facts),
        basis="inferred" if facts.probe.extensions is None else "observed",
        extensions=tuple(extensions),
        tools=tuple(contests(facts)),
    )
