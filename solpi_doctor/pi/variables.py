"""The environment variables that can keep Pi from starting."""

import re
from collections.abc import Mapping
from urllib.parse import urlsplit

RISKY = re.compile(
    r"NODE_OPTIONS|BUN_OPTIONS|NODE_ICU_DATA|OPENSSL_CONF|LD_PRELOAD"
    r"|PI_PACKAGE_DIR|PI_STARTUP_BENCHMARK|HTTPS?_PROXY|https?_proxy"
)


def risky_variables(environment: Mapping[str, str]) -> dict[str, str]:
    """A proxy's address is no risk once it is well formed, which spares many users a start."""
    risky = {name: value for name, value in environment.items() if RISKY.fullmatch(name)}
    return {name: value for name, value in risky.items() if value and not _is_http_url(value)}


def _is_http_url(value: str) -> bool:
    try:
        url = urlsplit(value)
        is_bare = url.path in ("", "/") and url.port != 0 and " " not in value
    except ValueError:
        return False
    return is_bare and url.scheme in ("http", "https") and bool(url.hostname)
