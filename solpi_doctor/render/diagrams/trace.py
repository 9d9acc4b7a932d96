"""A run as a flowchart: tool calls down the middle, and what was archived of them at the side."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from solpi_doctor.render.diagrams import FAILURE_STYLE, label
from solpi_doctor.render.event_words import outcome_words, short_object
from solpi_doctor.report.trace import TraceEvent, TraceReport
from solpi_doctor.solpi.activity.outcome import Outcome
from solpi_doctor.system.text import counted

# Mermaid draws at most 500 edges and 50,000 characters.
_MOST_NODES = 150
_MOST_CHARACTERS = 40_000


@dataclass(eq=False)
class _Node:
    name: str
    event: TraceEvent
    after: "_Node | None"
    repeats: int = 1
    side: list[TraceEvent] = field(default_factory=list)


def diagram(report: TraceReport) -> Iterator[str]:
    yield "flowchart TD"
    yield f"  classDef failed {FAILURE_STYLE}"
    yield "  classDef left stroke-dasharray:4 4"
    for number, finding in enumerate(report.findings):
        yield f"  f{number}[{label(finding.code, finding.message)}]:::failed"
    nodes = _nodes(report.events)
    drawn = _last_that_fit(nodes)
    if len(drawn) < len(nodes):
        omitted = counted(len(nodes) - len(drawn), "earlier step")
        yield f"  earlier([{label(f'{omitted} not drawn', 'narrow the trace with --type')}])"
    elif not nodes and not report.findings:
        yield f"  empty([{label('no events')}])"
    objects: dict[str, str] = {}
    for node in drawn:
        yield from _shapes(node)
        if node.after:
            yield f"  {node.after.name if node.after in drawn else 'earlier'} --> {node.name}"
        if node.event.type == "recall" and node.event.object in objects:
            yield f"  {objects[node.event.object]} -. recall .-> {node.name}"
        objects |= {
            side.object: f"{node.name}s{number}"
            for number, side in enumerate(node.side)
            if side.object
        }


def _nodes(events: Sequence[TraceEvent]) -> list[_Node]:
    """Answered requests are left out, and a row of plain calls to one tool is one node."""
    with_side = {event.tool_call_id for event in events if _is_side(event)}
    nodes: list[_Node] = []
    node_at: list[_Node | None] = []
    waiting: dict[str | None, list[TraceEvent]] = {}
    for event in events:
        node = after = None if event.follows is None else node_at[event.follows]
        is_plain = event.outcome == Outcome.OK and event.tool_call_id not in with_side
        if _is_side(event):
            if after and after.event.tool_call_id == event.tool_call_id:
                after.side.append(event)
            else:
                # The reducer's journal comes before the result that it is about.
                waiting.setdefault(event.tool_call_id, []).append(event)
        elif is_plain and after and after is nodes[-1] and _absorbs(after, event):
            after.repeats += 1
        elif event.outcome != Outcome.ANSWERED:
            node = _Node(f"n{len(nodes)}", event, after, side=waiting.pop(event.tool_call_id, []))
            nodes.append(node)
        node_at.append(node)
    for event in (event for alone in waiting.values() for event in alone):
        nodes.append(_Node(f"n{len(nodes)}", event, None))
    return nodes


def _is_side(event: TraceEvent) -> bool:
    return event.type in ("pack", "reducer") and event.tool_call_id is not None


def _absorbs(node: _Node, event: TraceEvent) -> bool:
    earlier = (node.event.outcome, node.event.tool, node.event.active)
    return not node.side and earlier == (Outcome.OK, event.tool, event.active)


def _last_that_fit(nodes: list[_Node]) -> list[_Node]:
    characters = 0
    for kept, node in enumerate(reversed(nodes)):
        characters += sum(map(len, _shapes(node))) + len("  n100 --> n101\n") * 3
        if kept == _MOST_NODES or characters > _MOST_CHARACTERS:
            return nodes[len(nodes) - kept :]
    return nodes


def _shapes(node: _Node) -> Iterator[str]:
    event = node.event
    title = event.tool or event.type
    if node.repeats > 1:
        text = label(title, counted(node.repeats, "call"))
    else:
        words = ("then_run: " if event.type == "then_run" else "") + outcome_words(event)
        text = label(f"{title} {event.tool_call_id or ''}".strip(), words, event.code)
    shape = f"[{text}]" if event.tool_call_id else f"([{text}])"
    yield f"  {node.name}{shape}{_style(event)}"
    for number, side in enumerate(node.side):
        name = short_object(side.object) if side.object else None
        text = label(f"{side.type}: {outcome_words(side)}", name, side.code)
        yield f"  {node.name} -.- {node.name}s{number}[/{text}/]{_style(side)}"


def _style(event: TraceEvent) -> str:
    if event.failed:
        return ":::failed"
    return "" if event.active else ":::left"
