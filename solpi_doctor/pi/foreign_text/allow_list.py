"""The one way in which another program's words get into a report.

AllowList().quote(providers_error)
AllowList(names=tool_names, code=[package_folder]).quote(extensions_error)
"""

import errno
import os
import re
from collections.abc import Iterable, Iterator
from functools import cache

from solpi_doctor.pi.foreign_text.code_names import CodeNames
from solpi_doctor.pi.foreign_text.paths import end_of_existing
from solpi_doctor.pi.foreign_text.values import without_values
from solpi_doctor.pi.foreign_text.vocabulary import is_class_or_code, is_plain
from solpi_doctor.system.secrets import REDACTED, scrub
from solpi_doctor.system.text import shortened

LONGEST_QUOTE = 400
_MOST_READ = 4000

_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_MARK = re.escape(REDACTED)
_MARKS = re.compile(rf"{_MARK}(?:[ ,.]*{_MARK})+")
_IN_A_WORD = r"""[^\s"'`()\[\]{}<>,;]"""
_WORD = rf"(?:{_MARK}|(?!\\[\"n]){_IN_A_WORD}|(?<=\w)'(?=\w))+"
_LABELS = r"(?:[a-z\d-]{1,63}\.){1,8}"
_NUMBERED_HOST = r"\d{1,3}(?:\.\d{1,3}){3}|localhost|\[::1?\]|::1"
_DOMAIN = rf"{_LABELS}[a-z]{{2,20}}|{_NUMBERED_HOST}"
_PORT = r":\d{1,5}(?!\w)"
_MODULE = r"(?!data:)(?:[A-Za-z]:|node:|bun:|file://)?[\w@#~./\\ +-]+(?=['\"])"
_UNIT = r"(?:ms|s|[KMG]i?B|(?:milli)?seconds|tokens|bytes|characters|chars|lines|maximum)\b"


def _after(*leads: str) -> str:
    return "(?:" + "|".join(f"(?<={re.escape(lead)})" for lead in leads) + ")"


# Where Node's or Pi's own sentence says that a name follows. Checks tell errors apart by these.
_NAMES = (
    _after("find module '", "find package '", "requested module '", "subpath '") + _MODULE,
    _after("export named '") + r"[\w$]+(?=')",
    _after('match pattern "', 'Model "', 'for provider "') + r'[^\s"]+(?=")',
    _after("spawn ", "spawnSync ") + r"[\w.-]+(?= E[A-Z]+\b)",
    _after("Command failed: ") + r"[a-z][\w.-]*(?!\S)",
    _after("at ", "at new ", "at async ", "at get ") + r"[\w$.]+(?= \((?:file:|node:|/|\w:\\))",
    r"node:internal/[\w/]+(?::\d+){0,2}",
)
# A longer number could be a PIN, unless the text says what it counts.
_NUMBERS = (
    _after("line ", "column ", "position ", "port ", "errno: -", "exit code ") + r"\d{1,7}\b",
    rf"\d[\d,]{{0,10}}(?:\.\d+)? ?{_UNIT}(?!{_IN_A_WORD}*\w)",
)
_HOSTS = (
    rf"(?:{_LABELS}(?:com|org|net|io|ai|dev|invalid|internal)|{_NUMBERED_HOST})(?:{_PORT})?",
    _after("ENOTFOUND ", "EAI_AGAIN ", "resolve host: ") + rf"(?:{_DOMAIN})",
)
_PIECE = re.compile(
    rf"(?P<name>{'|'.join(_NAMES)})|(?P<number>{'|'.join(_NUMBERS)})"
    r"|(?P<gap>file://(?:/(?=[A-Za-z]:))?|\\[\"n])"
    r"""|(?P<url>[a-z][a-z+]{1,15}://\S*[^\s"'`.,:;)>}])"""
    rf"|(?P<host>(?:{'|'.join(_HOSTS)})(?![\w@-]|\.\w))"
    rf"|(?P<word>{_WORD})|(?s:.)"
)
_REST_OF_PATH = re.compile(f"(?:{_WORD})?")
_LOGIN = re.compile(r"(?:[^/]*:(?!\d+/).*|[^/]*)@")
_ADDRESS = re.compile(rf"(?:{_DOMAIN})(?:{_PORT})?(?![^/?#])")
_FILE_TYPE = re.compile(r"\.(?:[cm]?[jt]sx?|jsonl?|node|wasm|md|ya?ml|toml|log|lock|db|sock)$")
_PLACE = re.compile(r"(.*?(?:\.[cm]?[jt]sx?|\.json))((?::\d{1,7}){1,2})")
_SMALL_NUMBER = re.compile(
    r"[-+#$]?\d{1,3}(?:\.\d)?[%k]?|\d{1,3}:\d{1,3}"
    r"|[v^~>=]{0,2}\d{1,3}(?:\.(?:\d{1,3}|x)){1,3}(?:-(?:alpha|beta|rc)(?:\.\d{1,2})?)?\+?"
)
_SIGNS = frozenset(
    ("", "-", "--", "=", "==", "===", "|", "||", "&", "&&", "*", "+", "^", "/", "#", "$", "@")
) | frozenset("\u2192\u2013\u2014\u2022\u2026")
_SIGIL = re.compile(r"(?:--?|[$@#*.]|node:|npm:|bun:|builtin:)(?=\w)")
_HEAD = re.compile(r"(\w+): ")
# JavaScript's commonest errors. The one group of each is a name, which may have been computed.
_ENGINES_SENTENCE = re.compile(
    r"Cannot (?:read|set) properties of (?:undefined|null) \((?:reading|setting) '(.*)'\)"
    r"|(.*) is not (?:a function|a constructor|iterable|defined|valid JSON)",
    re.DOTALL,
)


def _names_a_failure(word: str) -> bool:
    is_errors_class = word.endswith("Error") and is_class_or_code(word)
    return is_errors_class or word == "Error" or word in errno.errorcode.values()


class AllowList:
    def __init__(self, names: Iterable[str] = (), code: Iterable[str] = ()) -> None:
        """`names` are shown by the report anyway. `code` is the files or folders of the program."""
        self._names = {*names, *os.environ}
        self._code = CodeNames(code)
        self._is_known = cache(self._look_up)

    def quote(self, text: str, limit: int = LONGEST_QUOTE) -> str:
        """One line, with a mark in the place of all that is not known to be harmless."""
        if len(text) > _MOST_READ:
            text = f"{text[:_MOST_READ]}{REDACTED}"
        text = without_values(_COLOUR.sub("", text))
        line = " ".join("".join(self._pieces(text)).split())
        return shortened(_MARKS.sub(REDACTED, line), limit)

    def quote_wording(self, text: str) -> str:
        """For a text that may hold private prose: only the wording that a program gave it."""
        head = _HEAD.match(text)
        lead = head[0] if head and _names_a_failure(head[1]) else ""
        rest = text[len(lead) : _MOST_READ]
        if sentence := _ENGINES_SENTENCE.fullmatch(rest):
            name = sentence.lastindex or 0
            if all(part in self._code for part in re.split(r"\??\.", sentence[name])):
                return self.quote(text)
            return f"{lead}{rest[: sentence.start(name)]}{REDACTED}{rest[sentence.end(name) :]}"
        opening = self._code.string_that_opens(rest)
        return self.quote(f"{lead}{opening}" + f" {REDACTED}" * (opening != rest))

    def _pieces(self, text: str) -> Iterator[str]:
        position = 0
        while piece := _PIECE.match(text, position):
            start, position = piece.span()
            if piece["word"] and (end := end_of_existing(text, start)) > start:
                rest = _REST_OF_PATH.match(text, end)
                position = rest.end() if rest else end
                yield text[start:end] + self._after_existing(text[end:position])
            elif piece["word"]:
                yield self._word(piece[0])
            elif piece["url"]:
                yield self._url(piece[0])
            elif piece["host"]:
                yield self._host(piece[0])
            else:
                yield scrub(piece[0]) if piece["name"] else piece[0]

    def _after_existing(self, rest: str) -> str:
        return rest if re.fullmatch(r"(?::\d{1,7}){0,2}[.:]?", rest) else self._word(rest)

    def _word(self, spelled: str) -> str:
        """All of it or nothing, since a part of a password tells too much."""
        word = spelled.rstrip(".:?!")
        ending = spelled[len(word) :]
        if place := _PLACE.fullmatch(word):
            word, ending = place[1], place[2] + ending
        if self._is_harmless(word):
            return word + ending
        if root := re.match(r"(?:~|\.\.?|[A-Za-z]:)?[/\\]", word):
            names = re.sub(r"[^/\\]+", lambda name: self._file(name[0]), word[root.end() :])
            return root[0] + names + ending
        label = re.match(rf"([^:=]*?)(?:[:=]|(?={_MARK}))", word)
        lead = label[0] if label and self._is_harmless(label[1]) else ""
        return lead + REDACTED + ending.strip("?!")

    def _is_harmless(self, word: str) -> bool:
        if word in _SIGNS or _SMALL_NUMBER.fullmatch(word) or self._is_known(word):
            return True
        if sigil := _SIGIL.match(word):
            word = word[sigil.end() :]
            if sigil[0] == "--" and all(map(is_plain, word.split("-"))):
                return True
            if self._is_known(word) or (sigil[0] == "-" and len(word) == 2 and word.isalpha()):
                return True
        name, at, version = word.rpartition("@")
        if at and _SMALL_NUMBER.fullmatch(version) and "." in version:
            return self._is_known(name)
        # Pi's loader gives each imported module a name such as `_piCodingAgent`.
        parts = re.split(r"\??\.|/", re.sub(r"^_[a-z][A-Za-z]*\d?\.(?=\w)", "a.", word))
        return not parts[0].isdigit() and all(
            self._is_known(part) or re.fullmatch(r"\d{1,3}", part) for part in parts
        )

    def _look_up(self, word: str) -> bool:
        return is_plain(word) or word in self._names or is_class_or_code(word) or word in self._code

    def _file(self, name: str) -> str:
        """The name of a file or folder that does not exist."""
        if name in (".", "..") or self._is_harmless(name):
            return name
        suffix = _FILE_TYPE.search(name)
        return REDACTED + (suffix[0] if suffix else "")

    def _url(self, url: str) -> str:
        """Its scheme and host. A webhook's path is its key."""
        scheme, _, rest = url.partition("://")
        login = _LOGIN.match(rest)
        address = _ADDRESS.match(rest, login.end() if login else 0)
        lead = f"{scheme if is_plain(scheme) else REDACTED}://"
        if not address:
            return lead + REDACTED
        path = rest[address.end() :]
        shown = f"{REDACTED}@" * bool(login) + self._host(address[0])
        return lead + shown + (path if path in ("", "/") else f"/{REDACTED}")

    def _host(self, address: str) -> str:
        """A registered domain is public. A label before it can be a key."""
        labels = address.split(".")
        private = (label if self._is_harmless(label) else REDACTED for label in labels[:-2])
        return ".".join((*private, *labels[-2:]))
