"""Slash commands that nothing answered, so that Pi sent them to the model as a prompt."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from solpi_doctor.history.facts import UnknownCommand
from solpi_doctor.history.owners import Owners
from solpi_doctor.history.steps import Step, streak_of

_COMMAND = re.compile(r"/([a-z][a-z0-9:-]{1,40})(?:\s|$)")
_MOST_COMMANDS = 3


def unknown_commands(steps: Sequence[Step], owners: Owners) -> Iterator[UnknownCommand]:
    """A typo is ordinary life: it is not typed again, and the user goes on."""
    prompts = [step for step in steps if step.kind == "prompt"]
    typed: defaultdict[str, list[Step]] = defaultdict(list)
    for prompt in prompts:
        if (command := _COMMAND.match(prompt.text)) and not os.path.exists(f"/{command[1]}"):
            typed[command[1]].append(prompt)
    for name, tries in list(typed.items())[-_MOST_COMMANDS:]:
        is_last_word = tries[-1] is prompts[-1] and tries[-1].text.strip() == f"/{name}"
        if len(tries) > 1 or is_last_word:
            owner = owners.of_command(name)
            # Any other word is the user's own, and a finding without it would say nothing.
            if owner or owners.quote(name) == name:
                sender = owners.of_code(f"/{name}", beside="sendUserMessage")
                yield UnknownCommand(
                    streak=streak_of(tries),
                    name=name,
                    owner=owner,
                    is_sent_by_owner=owner is not None and sender == owner,
                )
