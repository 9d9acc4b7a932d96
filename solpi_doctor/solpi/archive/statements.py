"""What one witness says about an object, and holding that against what was measured."""

from collections.abc import Iterator, Mapping

from msgspec import Struct

from solpi_doctor.solpi.archive.facts import Difference, Witness
from solpi_doctor.solpi.storage import OBJECT_ID


class Statement(Struct, frozen=True):
    """`claims` has any of `sha256`, `id`, `bytes`, `chars` and `lines`. None claims nothing."""

    witness: Witness
    claims: Mapping[str, object]
    path: str
    line: int | None = None

    def differences(self, truth: Mapping[str, object]) -> Iterator[Difference]:
        for field, claimed in self.claims.items():
            # To Python, true equals 1.
            if claimed is not None and (claimed != truth[field] or isinstance(claimed, bool)):
                yield Difference(self.witness, field, _showable(claimed), self.path, self.line)


def _showable(claimed: object) -> str | int | None:
    """A damaged record can hold any text, and a report must not."""
    if isinstance(claimed, str):
        return claimed if OBJECT_ID.fullmatch(claimed) else None
    return claimed if type(claimed) is int else None
