"""Opening files below a trusted folder without following a link at any level."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, Self

from solpi_doctor.system.files import NON_BLOCKING

# Windows has no descriptors for folders. There a name is tested first and opened afterwards.
BY_DESCRIPTOR = os.open in os.supports_dir_fd

_READ = os.O_RDONLY | NON_BLOCKING | getattr(os, "O_BINARY", 0) | getattr(os, "O_NOCTTY", 0)
_FOLDER = _READ | getattr(os, "O_DIRECTORY", 0)
_NO_FOLLOW: int = getattr(os, "O_NOFOLLOW", 0)
_NAME_SURROGATE = 0x20000000  # The bit of a Windows reparse tag that links and junctions set.


class LinkError(OSError):
    """`filename` is a symbolic link."""


class ChangedError(OSError):
    """`filename` was written to, replaced or removed while it was read."""


class Folder:
    """An open folder. Every OSError that it raises has the whole path of the part at fault."""

    def __init__(self, path: str, descriptor: int | None) -> None:
        self.path = path
        self._descriptor = descriptor

    @classmethod
    def trusted(cls, path: str) -> Self:
        """Open a folder whose own path may hold links."""
        return cls(path, os.open(path, _FOLDER) if BY_DESCRIPTOR else None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)

    def path_of(self, name: str) -> str:
        return os.path.join(self.path, name)

    def folder(self, name: str) -> "Folder":
        if self._descriptor is not None:
            return Folder(self.path_of(name), self._open(name, _FOLDER))
        self._refuse_link(name)
        return Folder(self._relative(name), None)

    def entries(self) -> list[os.DirEntry[str]]:
        with os.scandir(self.path if self._descriptor is None else self._descriptor) as found:
            return list(found)

    def open(self, name: str) -> BinaryIO:
        """A regular file that may grow while it is read, such as a ledger."""
        return open(self._open_regular(name)[0], "rb")

    @contextmanager
    def reading(self, name: str) -> Iterator[tuple[int, int]]:
        """A regular file's descriptor and size. Raises ChangedError unless it stays as it was."""
        descriptor, before = self._open_regular(name)
        try:
            yield descriptor, before.st_size
            if not self._is_unchanged(name, descriptor, before):
                raise ChangedError(errno.EBUSY, "Changed while it was read", self.path_of(name))
        finally:
            os.close(descriptor)

    def status(self, name: str) -> os.stat_result:
        return os.stat(self._relative(name), dir_fd=self._descriptor, follow_symlinks=False)

    def _is_unchanged(self, name: str, descriptor: int, before: os.stat_result) -> bool:
        after = os.fstat(descriptor)
        try:
            named = self.status(name)
        except FileNotFoundError:
            return False
        return (
            os.path.samestat(before, named)
            and before.st_size == after.st_size
            and before.st_mtime_ns == after.st_mtime_ns
            and before.st_ctime_ns == after.st_ctime_ns
        )

    def _open_regular(self, name: str) -> tuple[int, os.stat_result]:
        if self._descriptor is None:
            self._refuse_link(name)
        descriptor = self._open(name, _READ)
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise OSError(errno.EINVAL, "Not a regular file", self.path_of(name))
        except BaseException:
            os.close(descriptor)
            raise
        return descriptor, status

    def _open(self, name: str, flags: int) -> int:
        try:
            return os.open(self._relative(name), flags | _NO_FOLLOW, dir_fd=self._descriptor)
        except OSError as error:
            # The open has refused already; this look only finds the words for it.
            self._refuse_link(name)
            error.filename = self.path_of(name)
            raise

    def _refuse_link(self, name: str) -> None:
        try:
            status = self.status(name)
        except OSError:
            return
        if stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) & _NAME_SURROGATE:
            raise LinkError(errno.ELOOP, "Is a symbolic link", self.path_of(name))

    def _relative(self, name: str) -> str:
        if name in ("", ".", "..") or "/" in name or os.sep in name or "\0" in name:
            raise OSError(errno.EINVAL, "Not a file name", self.path_of(name))
        return self.path_of(name) if self._descriptor is None else name


def open_folder(trusted: str, *names: str) -> Folder:
    """The folder at `names` below `trusted`."""
    folder = Folder.trusted(trusted)
    for name in names:
        with folder as parent:
            folder = parent.folder(name)
    return folder


def open_below(trusted: str, *names: str) -> BinaryIO:
    """The regular file at `names` below `trusted`. Raises LinkError, or another OSError."""
    with open_folder(trusted, *names[:-1]) as folder:
        return folder.open(names[-1])
