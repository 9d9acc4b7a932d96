"""Commands for the user to paste: into a POSIX shell, or on Windows into PowerShell."""

import glob
import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import PurePath

from solpi_doctor.system.text import UNPRINTABLE


def shell_word(text: str) -> str:
    """One word of a command to paste on this system."""
    return powershell_word(text) if sys.platform == "win32" else posix_word(text)


def powershell_word(text: str) -> str:
    """One printable word. PowerShell 5.1 gives a program `~` as it is, so that becomes $HOME."""
    if re.fullmatch(r"--?[A-Za-z][\w-]*|(?!\.?\d)[\w./\\][\w./\\:@+-]*", text, re.ASCII):
        return text
    is_in_home = text.startswith(("~/", "~\\"))
    # Curly quotes end a string as straight ones do.
    if not is_in_home and not UNPRINTABLE.search(text):
        return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", text) + "'"
    escaped = re.sub('[`$"\u201c-\u201e]', r"`\g<0>", text)
    escaped = UNPRINTABLE.sub(lambda match: f"$([char]{ord(match[0])})", escaped)
    return f'"$HOME{escaped[1:]}"' if is_in_home else f'"{escaped}"'


def posix_word(text: str) -> str:
    """One printable shell word. A leading `~/` stays outside the quotes, so that it expands."""
    if text.startswith("~/"):
        return "~/" + posix_word(text[2:])
    if not UNPRINTABLE.search(text):
        return shlex.quote(text)
    return "$'" + "".join(map(_escaped_for_shell, text)) + "'"


def _escaped_for_shell(char: str) -> str:
    if char not in "'\\" and not UNPRINTABLE.match(char):
        return char
    # This range stands for the bytes of a file name that are not UTF-8.
    errors = "surrogateescape" if "\udc80" <= char <= "\udcff" else "surrogatepass"
    return "".join(f"\\x{byte:02x}" for byte in char.encode("utf-8", errors))


class PosixShell:
    def run(self, *words: str) -> str:
        return " ".join(map(posix_word, words))

    def with_variable(self, name: str, value: str, command: str) -> str:
        return f"{name}={posix_word(value)} {command}"

    def with_first_on_path(self, folder: str, command: str) -> str:
        return f'PATH={posix_word(folder)}:"$PATH" {command}'

    def in_folder(self, folder: str, command: str) -> str:
        return f"(cd {posix_word(folder)} && {command})"

    def unset(self, *names: str) -> str:
        return f"unset {' '.join(names)}"

    def make_folder(self, path: str) -> str:
        return self.run("mkdir", "-p", path)

    def create_file(self, path: str, line: str) -> str:
        return f"echo {posix_word(line)} > {posix_word(path)}"

    def copy_to_new(self, source: str, target: str) -> str:
        return self.run("cp", "-n", source, target)

    def move_to_new(self, source: str, target: str) -> str:
        return self.run("mv", "-n", source, target)

    def describe(self, path: str) -> str:
        return self.run("ls", "-ld", path)

    def explain_end(self, log: str) -> str:
        return self.run("tail", "-c", "16000000", log) + " | solpi-doctor explain -"

    def show_room(self, path: str) -> str:
        return self.run("df", "-h", path)

    def make_readable(self, path: str) -> str:
        return self.run("chmod", "u+r", path)

    def run_installer(self, address: str) -> str:
        return f"curl -fsSL {address}.sh | sh"

    def apply_patch(self, patch: str, edited: Sequence[str]) -> list[str]:
        return [self.run("sh", patch)]


class PowerShell:
    """Only what Windows PowerShell 5.1 has too: no `&&`, and no `>`, which writes UTF-16."""

    def run(self, *words: str) -> str:
        line = " ".join(map(powershell_word, words))
        return f"& {line}" if line.startswith(("'", '"')) else line

    def with_variable(self, name: str, value: str, command: str) -> str:
        """The variable stays set in that window."""
        return f"$env:{name} = {self._string(value)}; {command}"

    def with_first_on_path(self, folder: str, command: str) -> str:
        return f"$env:PATH = {self._string(folder + ';')} + $env:PATH; {command}"

    def in_folder(self, folder: str, command: str) -> str:
        enter = self.run("Push-Location", "-LiteralPath", folder)
        return f"{enter}; if ($?) {{ {command}; Pop-Location }}"

    def unset(self, *names: str) -> str:
        return "Remove-Item " + ", ".join(f"Env:{name}" for name in names)

    def make_folder(self, path: str) -> str:
        return self.run("New-Item", "-ItemType", "Directory", "-Force", path)

    def create_file(self, path: str, line: str) -> str:
        return self.run("New-Item", path, "-Value", line)

    def copy_to_new(self, source: str, target: str) -> str:
        # Copy-Item always overwrites.
        return f"[IO.File]::Copy({self._string(source)}, {self._string(target)})"

    def move_to_new(self, source: str, target: str) -> str:
        return self.run("Move-Item", "-LiteralPath", source, target)

    def describe(self, path: str) -> str:
        return self.run("Get-Item", "-Force", "-LiteralPath", path) + " | Format-List"

    def explain_end(self, log: str) -> str:
        end = self.run("Get-Content", "-Tail", "10000", "-LiteralPath", log)
        return f"{end} | solpi-doctor explain -"

    def show_room(self, path: str) -> str:
        return f"({self.run('Get-Item', '-Force', '-LiteralPath', path)}).PSDrive"

    def make_readable(self, path: str) -> str:
        return self.run("icacls", path, "/reset")

    def run_installer(self, address: str) -> str:
        return f"irm {address}.ps1 | iex"

    def apply_patch(self, patch: str, edited: Sequence[str]) -> list[str]:
        """Windows has no patch program, and a patch names no drive."""
        files = [PurePath(path) for path in edited]
        drives = dict.fromkeys(file.anchor for file in files)
        commands = []
        for drive in drives:
            words = ["git", "-C", drive, "-c", "core.autocrlf=false", "apply"]
            if len(drives) > 1:
                own = (file.relative_to(drive) for file in files if file.anchor == drive)
                words += [f"--include={glob.escape(file.as_posix())}" for file in own]
            commands.append(self.run(*words, patch))
        return commands

    def _string(self, text: str) -> str:
        """In an expression, a bare word would be run."""
        word = powershell_word(text)
        return f"'{text}'" if word == text else word


def shell_of(platform: str = sys.platform) -> PosixShell | PowerShell:
    """Give the platform of the facts where there are any: a bundle may come from another."""
    return PowerShell() if platform == "win32" else PosixShell()
