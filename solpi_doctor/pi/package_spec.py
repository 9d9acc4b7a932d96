"""What an entry of `packages` names, and where Pi installs it."""

import hashlib
import os
import re
from dataclasses import dataclass
from typing import Literal

from solpi_doctor.pi.locations import pi_path

_NPM = re.compile(r"(@?[^@]+)(?:@(.+))?", re.DOTALL)
_REMOTE = re.compile(
    r"(?:(?P<scheme>https?|ssh|git)://)?(?:[^/]{0,1000}@(?=[^/@]+[:/]))?(?P<host>[^/:@]+)"
    r"(?::\d+(?=/))?[:/]/*+(?P<path>[^@#?]+)(?P<fragment>#[^@]*)?(?:[@?].*)?",
    re.DOTALL,
)
_SHORTHANDS = {"github": "github.com", "gitlab": "gitlab.com", "bitbucket": "bitbucket.org"}
# What can follow the repository in a GitHub address.
_IN_GITHUB: tuple[list[str], ...] = ([], ["tree"])


@dataclass(frozen=True)
class PackageSpec:
    kind: Literal["npm", "git", "local"]
    # The package name, host/path or resolved path. Two entries with the same are one package.
    identity: str
    # An npm range, or a git ref.
    wanted: str | None = None

    def folder(self, base: str) -> str:
        if self.kind == "local":
            return self.identity
        store = "npm/node_modules" if self.kind == "npm" else "git"
        return pi_path(f"{store}/{self.identity}", base)

    def cache_folder(self, agent_dir: str, *, by_ref: bool) -> str:
        """Where Pi keeps what `-e` fetched."""
        if self.kind == "local":
            return self.identity
        if self.kind == "npm":
            store, key, inside = "npm", "", f"node_modules/{self.identity}"
        else:
            host, _, inside = self.identity.partition("/")
            store = f"git-{host}"
            key = f"{inside}@{self.wanted}" if by_ref and self.wanted else inside
        digest = hashlib.sha256(f"{store}-{key}".encode(errors="replace")).hexdigest()[:8]
        return pi_path(f"tmp/extensions/{store}/{digest}/{inside}", agent_dir)


def parse_source(spelled: str, base: str) -> PackageSpec:
    """Whatever is not a well-formed npm or git source is a path from `base`, as it is for Pi."""
    if spelled.startswith("npm:"):
        spec = spelled.removeprefix("npm:").strip()
        match = _NPM.fullmatch(spec)
        return PackageSpec("npm", match[1], match[2]) if match else PackageSpec("npm", spec)
    if re.match(r"\s*(git:|(https?|ssh)://)", spelled) and (identity := git_identity(spelled)):
        return PackageSpec("git", identity, _ref_of(spelled, identity))
    return PackageSpec("local", pi_path(spelled, base))


def _ref_of(url: str, identity: str) -> str | None:
    """What follows the repository's name, after `@`, or on a known host also `#` or `/tree/`."""
    known = ("github.com",) if re.search("http://|git:git://", url) else _SHORTHANDS.values()
    marks = "[@#]|/tree/" if identity.partition("/")[0] in known else "@"
    ref = re.search(rf"[^/]/[^/@#][^@#]{{0,1000}}?(?:{marks})(.+)", url.strip())
    return ref[1] if ref else None


def git_identity(url: str) -> str | None:
    """`host/owner/repository`, with no scheme, login, port or ref."""
    # Pi takes the start of `git://host` for its own prefix, which leaves it only the known hosts.
    is_cut = url.strip().startswith("git://")
    url = re.sub(r"^git:(?!//)", "", url.strip()).strip()
    if re.fullmatch(r"[\w-]+/[\w.-]+([@#].*)?", url) and not url.startswith("localhost/"):
        url = f"github:{url}"
    match = _REMOTE.fullmatch(url)
    if not match:
        return None
    parts = _on_known_host(match) or (None if is_cut else _on_any_host(match))
    if not parts or len(parts) < 3 or os.pardir in parts:
        return None
    return "/".join(parts).removesuffix(".git")


def _on_known_host(match: re.Match[str]) -> list[str] | None:
    host = match["host"].lower().removeprefix("www.")
    host = _SHORTHANDS.get(host, host)
    parts = match["path"].rstrip("/").split("/")
    if host not in _SHORTHANDS.values() or (host == "github.com" and parts[2:3] not in _IN_GITHUB):
        return None
    # Pi takes a ref with a slash for further groups, in this one spelling.
    if re.fullmatch(r"gitlab\.com/[^@]+@[^@]+/[^@]+", match.string):
        return match.string.split("/")
    return [host, *(parts if host == "gitlab.com" else parts[:2])]


def _on_any_host(match: re.Match[str]) -> list[str] | None:
    host, path, scheme = match["host"], match["path"], match["scheme"]
    if not (scheme or "." in host or host == "localhost" or match.string.startswith("git@")):
        return None
    path += "" if scheme else match["fragment"] or ""
    return [host.lower() if scheme in ("http", "https") else host, *path.rstrip("/").split("/")]
