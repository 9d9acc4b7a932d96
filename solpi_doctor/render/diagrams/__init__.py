"""Mermaid diagrams: one module per command, whose `diagram(report)` gives the lines."""

import re

from solpi_doctor.system.text import printable, shortened

FAILURE_STYLE = "fill:#fde2e1,stroke:#c0271d,stroke-width:2px,color:#1a1a1a"

_LONGEST_LINE = 120
# Quotes, brackets, HTML, Markdown, `%%` directives and `fa:` icons all act in a label,
# and "direction LR" makes a statement of any line that holds it.
_SYNTAX = re.compile(r"[^A-Za-z0-9 ,./()@=+?'-]|(?<=direction) ")
# `$$` and `\n` act even when written as entities, so a zero-width space has to part them.
_INSIDE_A_PAIR = re.compile(r"(?<=\$)(?=\$)|(?<=\\)(?=n)")


def label(*lines: str | None) -> str:
    """A quoted label of the lines that are not empty, in which no character is syntax."""
    shown = (shortened(printable(line), _LONGEST_LINE) for line in lines if line)
    parted = (_INSIDE_A_PAIR.sub("\u200b", line) for line in shown)
    return '"' + ("<br>".join(_SYNTAX.sub(_entity, line) for line in parted) or " ") + '"'


def _entity(match: re.Match[str]) -> str:
    text, at = match.string, match.start()
    before, after = text[at - 1 : at], text[at + 1 : at + 2]
    # These two are harmless where names and sentences have them, and keep the source readable.
    is_plain = before.isalnum() and {"_": after.isalnum(), ":": after == " "}.get(match[0])
    return match[0] if is_plain else f"#{ord(match[0])};"
