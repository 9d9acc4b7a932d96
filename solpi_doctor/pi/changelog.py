"""What Pi's own changelog says was renamed, removed or changed between two releases."""

import os
import re
from collections.abc import Collection, Iterator, Sequence

from solpi_doctor.pi.versions import at_least
from solpi_doctor.system.files import read_small
from solpi_doctor.system.limits import MIB, TooLargeError
from solpi_doctor.system.model import Frozen
from solpi_doctor.system.text import printable, shortened

_LARGEST = 8 * MIB
_LONGEST_ENTRY = 500
_RELEASE = re.compile(r"## \[?(\d+\.\d+\.\d+)")
_BREAKS = re.compile(r"(?i)(?:#+|-) (?:breaking|renamed|removed|replaced|moved|deprecated)")
_RENAME = re.compile(r"(?i)\brenamed\b[^`.]*`([^`]+)`[^`.]* to `([^`]+)`")


class ChangelogEntry(Frozen):
    version: str
    text: str
    renamed_from: str | None = None
    renamed_to: str | None = None

    def names(self, words: Collection[str]) -> bool:
        quoted = (span.partition("(")[0] for span in re.findall(r"`([^`]+)`", self.text))
        return any(name in words or name.rpartition(".")[2] in words for name in quoted)


def breaking_entries(package_dir: str, since: str) -> Iterator[ChangelogEntry]:
    """Of the releases after `since`, the newest first."""
    try:
        text = read_small(os.path.join(package_dir, "CHANGELOG.md"), _LARGEST)
    except (OSError, TooLargeError):
        return
    version, is_breaking = "", False
    for line in text.decode(errors="replace").splitlines():
        if release := _RELEASE.match(line):
            version = release[1]
            if at_least(since, version):
                return
        if line.startswith("#"):
            is_breaking = bool(_BREAKS.match(line))
        elif version and line.startswith("- ") and (is_breaking or _BREAKS.match(line)):
            yield _entry(version, line[2:])


def entry_about(entries: Sequence[ChangelogEntry], words: Collection[str]) -> ChangelogEntry | None:
    """A rename of one of these comes first. A rename of something else is not offered as one."""
    naming = [entry for entry in entries if entry.names(words)]
    for entry in naming:
        if (entry.renamed_from or "").removesuffix("()").rpartition(".")[2] in words:
            return entry
    return naming[0].but(renamed_from=None, renamed_to=None) if naming else None


def _entry(version: str, line: str) -> ChangelogEntry:
    text = printable(shortened(line.partition(" ([#")[0], _LONGEST_ENTRY))
    old, new = rename.groups() if (rename := _RENAME.search(text)) else (None, None)
    return ChangelogEntry(version=version, text=text, renamed_from=old, renamed_to=new)
