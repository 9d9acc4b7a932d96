"""The user's flags on the stage, where Pi itself says whether it accepts them."""

import os
import re
from collections.abc import Callable, Container, Iterator

from solpi_doctor.install.probe import FlagRefusal
from solpi_doctor.pi.flags import MODEL_FLAGS, PiFlags
from solpi_doctor.pi.host import Host
from solpi_doctor.stage.credentials import DUMMY

_ERROR = re.compile(r"(?m)^Error: (?!Failed to load extension)(.{1,1000})$")
_FLAG = re.compile(r"(?<![\w-])--?[a-z][\w-]*")


def users_flags(host: Host, agent_dir: str, refused: Container[str]) -> list[str]:
    """Less those that Pi has `refused`, so that the rest of the install can be examined."""
    words = host.flags.about_tools()
    for flag in _judged(host.flags, agent_dir):
        words += [] if flag[0] in refused else flag
    return words


def extension_flags(host: Host) -> list[str]:
    given = [
        package.folder
        for package in host.listed
        if package.scope == "temporary"
        and (package.source.kind == "local" or os.path.exists(package.folder))
    ]
    return [word for extension in (*given, *host.builtin_flags) for word in ("-e", extension)]


def refusals(flags: PiFlags, stderr: str, safe: Callable[[str], str]) -> Iterator[FlagRefusal]:
    """Each of Pi's errors that is about a flag of the user's."""
    given = [flag[0] for flag in _judged(flags, "")]
    for said in _ERROR.findall(stderr):
        named = [flag for flag in given if flag.removesuffix("=") in _FLAG.findall(said)]
        if re.search(r"(?i)model|provider", said) and not said.startswith("Unknown option"):
            named = [flag for flag in given if flag in (*MODEL_FLAGS, "--api-key")]
        if named:
            yield FlagRefusal(flags=tuple(dict.fromkeys(named)), said=safe(said))


def _judged(flags: PiFlags, agent_dir: str) -> Iterator[tuple[str, ...]]:
    yield from flags.others
    yield from ((word,) for word in flags.asked)
    if "--api-key" in flags.not_applied and "--api-key=" not in flags.asked:
        yield "--api-key", DUMMY
    if flags.agent_dir:
        yield "--agent-dir", agent_dir
