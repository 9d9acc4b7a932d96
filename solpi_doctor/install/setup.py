"""An install that can be examined, whether or not it exists."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from solpi_doctor.install.changes import Change, CopyFile, FileEdit
from solpi_doctor.pi.locations import Locations
from solpi_doctor.pi.target import Target
from solpi_doctor.system.drafts import AS_ON_DISK, Draft, Drafts
from solpi_doctor.system.json.mistakes import BOM
from solpi_doctor.system.limits import TooLargeError


class ChangeError(Exception):
    """The install cannot take this change, such as a key to set in a file that is not JSON."""


@dataclass(frozen=True)
class Setup:
    target: Target
    locations: Locations
    # Each file that a change may edit, as it is on disk: empty if absent, None if unreadable.
    originals: Mapping[str, bytes | None]
    drafts: Drafts = AS_ON_DISK
    changes: tuple[Change, ...] = ()

    def draft_of(self, path: str) -> Draft:
        return self.drafts.by_path.get(path) or Draft(path, self.originals[path])


def apply(setup: Setup, changes: Iterable[Change]) -> Setup:
    """Touches no file. Raises ChangeError."""
    for change in changes:
        if isinstance(change, FileEdit):
            setup = _with_draft(setup, change.file, _edited(setup.draft_of(change.file), change))
        elif isinstance(change, CopyFile):
            source = setup.draft_of(change.source)
            setup = _with_draft(setup, change.file, Draft(source.origin, source.data or None))
        else:
            setup = replace(setup, target=change.retargeted(setup.target))
        setup = replace(setup, changes=(*setup.changes, change))
    return setup


def _with_draft(setup: Setup, path: str, draft: Draft) -> Setup:
    return replace(setup, drafts=Drafts({**setup.drafts.by_path, path: draft}))


def _edited(draft: Draft, change: FileEdit) -> Draft:
    if draft.data is None and change.needs_old_text:
        raise ChangeError(f"Cannot {change.words()}: {draft.origin} cannot be read.")
    text = (draft.data or b"").decode(errors="surrogateescape")
    bom = BOM if text.startswith(BOM) and change.keeps_bom else ""
    try:
        text = bom + change.edited(text.removeprefix(BOM))
    except (LookupError, ValueError, TooLargeError):
        raise ChangeError(f"Cannot {change.words()} in {draft.origin} as it is.") from None
    return Draft(draft.origin, text.encode(errors="surrogateescape"))
