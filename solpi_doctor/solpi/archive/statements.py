"""What one witness says about an object, and holding that against what was measured."""

from collections.abc import Iterator, Mapping

from msgspec import Struct

from solpi_doctor.solpi.archive.facts import Difference, Witness
from solpi_doctor.solpi.storage import OBJECT_ID

_CLAIMS = ("sha256", "id", "bytes", "chars", "lines")


class Statement(Struct, gc=False):
    """A damaged record can claim any value. None claims nothing."""

    witness: Witness
    path: str
    line: int | None = None
    sha256: object = None
    id: object = None
    bytes: object = None
    chars: object = None
    lines: object = None

    def adds_to(self, earlier: "Statement") -> bool:
        """Whether it claims anything that `earlier`, of the same witness, did not."""
        if self.witness != earlier.witness:
            return True
        for field in _CLAIMS:
            claimed, known = getattr(self, field), getattr(earlier, field)
            if claimed is not None and (claimed != known or type(claimed) is not type(known)):
                return True
        return False

    def differences(self, truth: Mapping[str, object]) -> Iterator[Difference]:
        for field in _CLAIMS:
            claimed = getattr(self, field)
            # To Python, true equals 1.
            if claimed is not None and (claimed != truth[field] or isinstance(claimed, bool)):
                yield Difference(self.witness, field, _showable(claimed), self.path, self.line)


def _showable(claimed: object) -> str | int | None:
    """A damaged record can hold any text, and a report must not."""
    if isinstance(claimed, str):
        return claimed if OBJECT_ID.fullmatch(claimed) else None
    return claimed if type(claimed) is int else None
