"""Checking diagrams with Mermaid's own parser."""

import json
import subprocess
from pathlib import Path

from tests.support.paths import CACHE, NODE

# Mermaid parses a longer diagram, and then refuses to draw it.
_MOST_CHARACTERS = 50_000


def parse_diagrams(*diagrams):
    """For each: `labels` and `classes` by node, and `edges`. Fails on one that Mermaid rejects."""
    process = subprocess.run(
        [NODE, Path(__file__).with_name("parse_mermaid.mjs"), CACHE / "mermaid"],
        input=json.dumps(diagrams).encode(),
        stdout=subprocess.PIPE,
        check=True,
        timeout=120,
    )
    answers = json.loads(process.stdout)
    for diagram, answer in zip(diagrams, answers, strict=True):
        assert "error" not in answer, f"{answer['error']}\n{diagram}"
        assert len(diagram) <= _MOST_CHARACTERS
    return answers
