"""Deletes a stage. As a program, it does so after a doctor that was killed outright.

Usage: janitor.py FOLDER

Its input ends when the doctor and the last warden are gone. A doctor that ends in good order has
deleted the stage itself, and stops the janitor first.
"""

import os
import sys
import time

# Windows cannot delete what a process holds, and a killed one takes a moment to let go.
_PAUSES = (0.0, 0.1, 0.4, 1.5, 3.0)


def delete(root: str) -> None:
    import shutil

    for pause in _PAUSES:
        time.sleep(pause)
        _unlock(root)
        shutil.rmtree(root, ignore_errors=True)
        if not os.path.lexists(root):
            return


def _unlock(root: str) -> None:
    """An extension may leave a folder that its owner cannot list or change."""
    from contextlib import suppress

    for parent, folders, files in os.walk(root):
        # Windows refuses to delete a read-only file, too.
        locked = [*folders, *files] if sys.platform == "win32" else list(folders)
        for name in locked:
            path = os.path.join(parent, name)
            with suppress(OSError):
                # A Windows junction is no link to Python, and os.walk would enter it.
                if not (os.path.islink(path) or getattr(os.lstat(path), "st_reparse_tag", None)):
                    os.chmod(path, 0o700)
                elif name in folders:
                    folders.remove(name)


if __name__ == "__main__":
    os.read(0, 1)
    delete(sys.argv[1])
