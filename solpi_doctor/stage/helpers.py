"""The command lines of the stage's own small programs."""

import sys
from pathlib import Path

from solpi_doctor.stage.sandboxes import Rules


def helper_program(name: str) -> list[str]:
    """In a Python that reads nothing of the user's."""
    return [sys.executable, "-I", "-S", "-B", str(Path(__file__).with_name(name))]


def warden_for(rules: Rules, lifeline: int, held: int = -1) -> tuple[list[str], list[int]]:
    """The words that go ahead of a command, and the descriptors to pass."""
    descriptors = (lifeline, rules.descriptor, held)
    words = [*helper_program("warden.py"), *map(str, descriptors), rules.call_filter.hex()]
    return [*words, *rules.prefix], [descriptor for descriptor in descriptors if descriptor >= 0]
