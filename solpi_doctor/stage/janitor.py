"""Deletes a stage. As a program, it does so after a doctor that was killed outright.

Usage: janitor.py FOLDER

Its input ends when the doctor and the last warden are gone. A doctor that ends in good order has
deleted the stage itself, and stops the janitor first.
"""

import os
import sys


def delete(root: str) -> None:
    import shutil
    from contextlib import suppress

    # An extension may leave a folder that its owner cannot list or change.
    for parent, folders, _ in os.walk(root):
        for folder in (os.path.join(parent, name) for name in folders):
            with suppress(OSError):
                if not os.path.islink(folder):
                    os.chmod(folder, 0o700)
    shutil.rmtree(root, ignore_errors=True)


if __name__ == "__main__":
    os.read(0, 1)
    delete(sys.argv[1])
