"""The one reference to an extension: in a finding, in its id, and after --keep and --ignore."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from solpi_doctor.system.errors import UsageError
from solpi_doctor.system.model import Frozen

# At difflib's usual 0.6, any two names that start with "pi-" are alike.
_TYPO_LIKENESS = 0.8


class Culprit(Frozen):
    """An extension that a finding blames. `name` is its package's, or else its file's."""

    name: str
    path: str
    version: str | None = None
    # Its file within the package, if the package has several.
    entry: str | None = None
    # What else people call it, such as its package's source or its file's stem.
    aliases: SkipJsonSchema[tuple[str, ...]] = Field(default=(), exclude=True)

    @property
    def label(self) -> str:
        """No other extension of the install has the same."""
        return f"{self.name}/{self.entry}" if self.entry else self.name

    @property
    def spellings(self) -> tuple[str, ...]:
        return (self.name, self.label, self.path, *self.aliases)

    def answers_to(self, typed: str) -> bool:
        return _plain(typed) in map(_plain, self.spellings)


def named_by(typed: str, known: Iterable[Culprit]) -> list[Culprit]:
    return [extension for extension in known if extension.answers_to(typed)]


def refuse_typo(
    option: str, typed: str, known: Sequence[Culprit], others: Sequence[str] = ()
) -> None:
    """Raises UsageError for what is nearly one of these extensions, or one of the other names."""
    spellings = [*others, *(spelling for extension in known for spelling in extension.spellings)]
    by_plain = {_plain(spelling): spelling for spelling in reversed(spellings)}
    nearest = get_close_matches(_plain(typed), by_plain, n=1, cutoff=_TYPO_LIKENESS)
    if nearest and _plain(typed) not in by_plain:
        raise UsageError(
            f"{option} {typed!r} names nothing here. Did you mean {by_plain[nearest[0]]}?"
        )


def _plain(name: str) -> str:
    """With no case, `npm:` or version."""
    return re.sub(r"(?<=[^/\\:])@[^/\\:]*$", "", name.casefold().removeprefix("npm:"))
