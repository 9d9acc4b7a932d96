"""Version ranges by npm's rules, which differ from Python's on pre-releases."""

import re

_RELEASE = r"(?:0|[1-9]\d{0,8})(?:\.(?:0|[1-9]\d{0,8})){2}"


def satisfies(version: str, wanted: str) -> bool | None:
    """None when `wanted` is no range: a tag, a URL or a typo."""
    if version and version == wanted.removeprefix("^"):
        return True
    # Every start asks this of Node's version, and the library takes long to import.
    if re.fullmatch(_RELEASE, version) and re.fullmatch(f">={_RELEASE}", wanted):
        return _numbers(version) >= _numbers(wanted[2:])
    import nodesemver

    try:
        if nodesemver.valid_range(wanted, False) is None:
            return None
        return bool(nodesemver.satisfies(version, wanted, False))
    except ValueError:
        return False


def _numbers(release: str) -> list[int]:
    return [int(number) for number in release.split(".")]
