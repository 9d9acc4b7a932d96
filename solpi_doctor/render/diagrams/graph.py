"""Extensions on the left, in load order, and the tools that they claim on the right."""

from collections.abc import Iterator

from solpi_doctor.render.diagrams import FAILURE_STYLE, label
from solpi_doctor.render.views.graph import title_of
from solpi_doctor.report.graph import GraphReport


def diagram(report: GraphReport) -> Iterator[str]:
    yield "flowchart LR"
    yield f"  classDef failed {FAILURE_STYLE}"
    nodes = {found.path: f"e{number}" for number, found in enumerate(report.extensions, 1)}
    if not nodes:
        yield f"  empty([{label('no extensions')}])"
    for number, extension in enumerate(report.extensions, 1):
        yield f"  e{number}[{label(f'{number}. {title_of(extension)}')}]"
        if shared := ", ".join(extension.hooks_shared_with_solpi):
            yield f"  e{number} -.- h{number}[/{label('hooks shared with SoL-Pi', shared)}/]"
    wins = "wins" if report.basis == "observed" else "may win"
    for number, contest in enumerate(report.tools):
        losers = [nodes[path] for path in contest.losers if path in nodes]
        is_unsent = contest.sent is False
        mark = ":::failed" if losers or is_unsent else ""
        note = "not sent" if is_unsent else ""
        yield f"  t{number}([{label(contest.tool, note)}]){mark}"
        if contest.winner in nodes:
            yield f"  {nodes[contest.winner]} ===>|{wins}| t{number}"
        yield from (f"  {loser} -..->|loses| t{number}" for loser in losers)
