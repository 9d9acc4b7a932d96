"""What an entry of `packages` names, and where Pi installs it."""

import os
import re
from dataclasses import dataclass
from typing import Literal

from solpi_doctor.pi.locations import pi_path

_NPM = re.compile(r"(@?[^@]+)(?:@(.+))?", re.DOTALL)
_REMOTE = re.compile(
    r"(?:(?:https?|ssh|git)://)?(?:[^/]*@(?=[^/@]+[:/]))?(?P<host>[^/:@]+)(?::\d+(?=/))?[:/]/*"
    r"(?P<path>[^@#?]+)(?:[@#?].*)?",
    re.DOTALL,
)
_SHORTHANDS = {"github": "github.com", "gitlab": "gitlab.com", "bitbucket": "bitbucket.org"}


@dataclass(frozen=True)
class Source:
    kind: Literal["npm", "git", "local"]
    # The package name, host/path or resolved path. Two entries with the same are one package.
    identity: str
    wanted: str | None = None

    def folder(self, base: str) -> str:
        if self.kind == "local":
            return self.identity
        store = "npm/node_modules" if self.kind == "npm" else "git"
        return pi_path(f"{store}/{self.identity}", base)


def parse_source(spelled: str, base: str) -> Source:
    """Whatever is not a well-formed npm or git source is a path from `base`, as it is for Pi."""
    if spelled.startswith("npm:"):
        spec = spelled.removeprefix("npm:").strip()
        match = _NPM.fullmatch(spec)
        return Source("npm", match[1], match[2]) if match else Source("npm", spec)
    if re.match(r"\s*(git:|(https?|ssh)://)", spelled) and (identity := git_identity(spelled)):
        return Source("git", identity)
    return Source("local", pi_path(spelled, base))


def git_identity(url: str) -> str | None:
    """`host/owner/repository`, with no scheme, login, port or ref."""
    url = re.sub(r"^git:(?!//)", "", url.strip()).strip()
    if re.fullmatch(r"[\w-]+/[\w.-]+([@#].*)?", url):
        url = f"github:{url}"
    match = _REMOTE.fullmatch(url)
    if not match:
        return None
    host = match["host"].lower()
    host = _SHORTHANDS.get(host, host.removeprefix("www."))
    parts = match["path"].rstrip("/").removesuffix(".git").split("/")
    if host == "github.com" and parts[2:3] == ["tree"]:
        parts = parts[:2]
    is_host = "." in host or host == "localhost" or "://" in url or url.startswith("git@")
    if not is_host or len(parts) < 2 or os.pardir in (host, *parts):
        return None
    return "/".join((host, *parts))
