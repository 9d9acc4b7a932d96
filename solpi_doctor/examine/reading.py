"""From the caller's question to a setup that changes can be applied to."""

import os
from collections.abc import Iterable
from dataclasses import replace

from solpi_doctor.install.changes import Change, FileEdit
from solpi_doctor.install.setup import Setup
from solpi_doctor.pi.locations import locate, require_project
from solpi_doctor.pi.target import Target
from solpi_doctor.pi.trust import store_path
from solpi_doctor.solpi.config.choice import config_path
from solpi_doctor.system.files import read_small
from solpi_doctor.system.limits import TooLargeError


def read(target: Target, *, also: Iterable[str] = (), needs_project: bool = True) -> Setup:
    """`also` names files, besides Pi's and SoL-Pi's own, that a change will edit or copy."""
    locations = locate(target)
    if needs_project:
        require_project(locations)
    paths = [store_path(locations), *also]
    for scope in ("user", "project"):
        paths += [locations.settings_path(scope), config_path(locations, scope)]
    return Setup(target, locations, {path: _original(path) for path in paths})


def with_originals(setup: Setup, changes: Iterable[Change]) -> Setup:
    """Ready for these changes, whichever files they edit. A file is read only once."""
    paths = {change.file for change in changes if isinstance(change, FileEdit)}
    unread = {path: _original(path) for path in paths - setup.originals.keys()}
    return replace(setup, originals={**setup.originals, **unread})


def _original(path: str) -> bytes | None:
    try:
        return read_small(path) if os.path.exists(path) else b""
    except (OSError, TooLargeError):
        return None
