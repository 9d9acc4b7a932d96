"""Whether a command that failed, or never ran, really succeeded later."""

from array import array
from collections import defaultdict

from solpi_doctor.pi.sessions.tree import NodeSet, SessionTree
from solpi_doctor.solpi.activity.event import Event
from solpi_doctor.solpi.activity.outcome import Outcome

# A loss that comes from the install stays one, whatever ran later.
RESOLVABLE = frozenset(
    (
        Outcome.FAILED,
        Outcome.TIMED_OUT,
        Outcome.MUTATION_FAILED,
        Outcome.WORKSPACE_CHANGED,
        Outcome.SKIPPED,
        Outcome.INVALID,
        Outcome.UNCONFIRMED,
        Outcome.NO_RESULT,
    )
)


class Successes:
    """Each command that exited with 0, and the node at which it was asked for."""

    def __init__(self) -> None:
        self._commands = array("q")
        self._nodes = array("i")

    def add(self, command: int | None, node: int) -> None:
        if command:
            self._commands.append(command)
            self._nodes.append(node)

    def resolve(self, events: list[Event], tree: SessionTree) -> None:
        """Mark each failure that has a success of its command below it in the tree."""
        failures: defaultdict[int, list[Event]] = defaultdict(list)
        for event in events:
            is_resolvable = event.type == "then_run" and event.outcome in RESOLVABLE
            if is_resolvable and event.call and event.call.command:
                failures[event.call.command].append(event)
        successes: defaultdict[int, list[int]] = defaultdict(list)
        for command, node in zip(self._commands, self._nodes, strict=True):
            if command in failures:
                successes[command].append(node)
        for command, nodes in successes.items():
            anywhere = NodeSet(tree, nodes)
            on_active_branch = NodeSet(tree, filter(tree.is_active, nodes))
            for failure in failures[command]:
                # A failure on the branch that Pi would resume needs its success there too.
                eligible = on_active_branch if tree.is_active(failure.at.node) else anywhere
                failure.is_resolved = eligible.has_one_below(failure.at.node)
