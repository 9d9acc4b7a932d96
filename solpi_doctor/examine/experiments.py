"""What a series of experiments shares: no install is started twice, and none gains trust."""

import threading
from collections.abc import Callable, Hashable
from typing import TypeVar

from solpi_doctor.install.changes import SetFlags
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.setup import Setup, apply

Answer = TypeVar("Answer")


def once_each(experiment: Callable[[Setup], Answer]) -> Callable[[Setup], Answer]:
    """Threads that ask about the same install wait for one answer."""
    answers: dict[Hashable, Answer] = {}
    locks: dict[Hashable, threading.Lock] = {}

    def remembered(setup: Setup) -> Answer:
        install = (setup.target, frozenset(setup.drafts.by_path.items()))
        with locks.setdefault(install, threading.Lock()):
            if install not in answers:
                answers[install] = experiment(setup)
            return answers[install]

    return remembered


def with_trust_kept(setup: Setup, facts: InstallFacts) -> Setup:
    """The project's code must not run because the extension that distrusts it was turned off."""
    if facts.trust.ground == "extension" and not facts.trust.headless:
        return apply(setup, [SetFlags(add=("--no-approve",))])
    return setup
