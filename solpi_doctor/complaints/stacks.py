"""The packages whose files stand in a pasted stack, or in one of Pi's errors."""

import re
from itertools import islice

_MOST_PACKAGES = 3
_MOST_PATHS = 2000
_SIGN_OF_PI = re.compile(
    r"[/\\]\.pi[/\\]|pi-coding-agent|\bpi exiting|[Ee]xtension (?:\"|error \()"
    r"|node_modules[/\\]+(?:@[\w.-]+[/\\]+)?pi-"
)
_PATH = re.compile(
    r"""\bat (?:[^\n(]{0,200}\()?([^\n"')]{1,600}?\.[cm]?[jt]sx?)(?=:\d|\))"""
    r"""|Require stack:\s+- ([^\n"')]{1,600}?\.[cm]?[jt]sx?)\b"""
    r"""|[Ee]xtension (?:/?"|error \()([^\n")]{1,600}?)(?=/?"|\))"""
)
_PI_ITSELF = re.compile(
    r"/(?:pi-)?coding-agent/(?:dist|src|node_modules)/|/core/extensions/|/jiti/|\$bunfs"
    r"|/@(?:earendil-works|mariozechner)/pi-(?:ai|tui|agent-core)/"
)
_NAME = r"\w[\w.-]{0,79}"
# The first that fits. The outermost package is the one that was installed, except in pnpm's store.
_PLACES = tuple(
    re.compile(place, re.ASCII)
    for place in (
        rf"/(?:agent|\.pi)/git/[^/]+/({_NAME}/{_NAME})/",
        rf"/(?:agent|\.pi)/extensions/({_NAME})(?:/|$)",
        rf"/node_modules/((?:@{_NAME}/)?{_NAME})(?:/|$)",
        rf"/({_NAME})/extensions/",
        rf"/((?i:pi-{_NAME}|{_NAME}-pi(?:-{_NAME})?))/",
    )
)


def packages_in(text: str) -> tuple[str, ...]:
    """From the top of the stack down. Pi's own files and Node's belong to no package."""
    if not _SIGN_OF_PI.search(text):
        return ()
    found = islice(_PATH.finditer(re.sub(r"\\+", "/", text)), _MOST_PATHS)
    names = dict.fromkeys(_package_of(path[1] or path[2] or path[3]) for path in found)
    return tuple(filter(None, names))[:_MOST_PACKAGES]


def _package_of(path: str) -> str | None:
    if _PI_ITSELF.search(path):
        return None
    return next((found[1] for place in _PLACES if (found := place.search(path))), None)
