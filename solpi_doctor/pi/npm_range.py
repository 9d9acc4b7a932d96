"""Version ranges by npm's rules, which differ from Python's on pre-releases."""


def satisfies(version: str, wanted: str) -> bool | None:
    """None when `wanted` is no range: a tag, a URL or a typo."""
    if version and version == wanted.removeprefix("^"):
        return True
    import nodesemver

    try:
        if nodesemver.valid_range(wanted, False) is None:
            return None
        return bool(nodesemver.satisfies(version, wanted, False))
    except ValueError:
        return False
