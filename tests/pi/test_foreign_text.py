import json
import random
import string
import subprocess
import sys

import pytest

from solpi_doctor.pi.foreign_text.allow_list import AllowList
from solpi_doctor.solpi.known_bugs import HARMLESS_ERROR, NO_SESSION_ERROR
from tests.support.install import write
from tests.support.paths import REPOSITORY

quote = AllowList().quote

READABLE = [
    "TypeError: Cannot read properties of undefined (reading 'create')",
    "This ctx is stale after a reload. Do not use it after ctx.newSession() or ctx.fork().",
    "Cannot find module '@team/left-pad/lib/x9.js' Require stack:",
    "Cannot find package 'better-sqlite9' imported from /",
    "The requested module 'zod4' does not provide an export named 'frobnicate'",
    "Error [ERR_PACKAGE_PATH_NOT_EXPORTED]: Package subpath './v9' is not defined by \"exports\"",
    "ResolveMessage: No such built-in module: node:sqlite",
    "was compiled against a different Node.js version using NODE_MODULE_VERSION 115. This version",
    "Could not locate the bindings file. Tried: \u2192",
    "Extension does not export a valid factory function",
    'ParseError: Unexpected token, expected "," (3:14)',
    "SqliteError: database is locked (SQLITE_BUSY)",
    "spawn notify-send ENOENT",
    "EACCES: permission denied, mkdir",
    "connect ECONNREFUSED 127.0.0.1:11434",
    "getaddrinfo ENOTFOUND api.example.fr",
    "RangeError: Maximum call stack size exceeded",
    "at Timeout._onTimeout (node:internal/timers:585:17)",
    "Expected a value in JSON at position 1234 (line 2 column 7)",
    "The request timed out after 30000ms. It needs Node >=22.19.0, and this is v20.1.0",
    "No API key found for openai. Set OPENAI_API_KEY, or run /login.",
    "Use --force to overwrite it, or start with pi -ne.",
    "Password authentication failed. The password is required.",
    'No models match pattern "no-such-model-4"',
    "Unknown SoL-Pi config key: version",
    'Extension package "builtin:mcp": it registers the command `/mcp`',
    '400 {"type":"invalid_request_error","message":"messages.12: `tool_use` has no `tool_result`"}',
    "429 You've exceeded your quota, so please check the billing details.",
    "The prompt is too long: 213456 tokens > 200000 maximum",
    "No version is set for command pi",
    HARMLESS_ERROR,
    NO_SESSION_ERROR,
]
PASSWORDS = [
    "Winter2026!db", "hunter2", "hunter2hunter2", "dragon", "admin", "Welcome1", "letmein", "4821",
    "482193", "4821-9930", "P@ssw0rd", "pAsSwOrD", "open_file_now", "openFileNow", "open-file-now",
    "123e4567-e89b-42d3-a456-426614174000", "9e" * 20, "\u043f\u0430\u0440\u043e\u043b\u044c",
    "!@#$%", "test123",
]  # fmt: skip
AS_PROSE = ["{}", "refused {} twice", "bad value '{}'.", "open '/absent/{}'", '{{"a":"{}"}}']
AS_A_VALUE = [
    "Command failed: db connect {}", "Command failed: A=1 db '{}' \\\n  {}", "db -p{}", "db -p {}",
    "cli --login {}", "cli --login={}", "['-p', '{}']", "curl -u me:{}", "me:{}", "A={}", "a = {}",
    "password: it {}", "with password {} and", "the password is {}.", "PIN {}", "user: {}",
    '{{"apiKey": "a {}"}}', '{{\\"token\\":\\"{}\\"}}', "for user '{}'", "Authorization: Bearer {}",
    "https://me:{}@example.invalid", "https://me:a/{}@example.invalid/a", "redis://:{}@cache",
    "https://example.invalid/{}?a={}", "Unexpected token 'x', \"{{a: {}\"... is not valid JSON",
]  # fmt: skip


@pytest.mark.parametrize("text", READABLE)
def test_an_ordinary_error_is_shown_whole(text):
    assert quote(text) == text


def test_no_password_is_shown_wherever_it_stands():
    texts = {form.format(word, word): word for form in AS_PROSE + AS_A_VALUE for word in PASSWORDS}
    assert [text for text, word in texts.items() if word in quote(text)] == []


@pytest.mark.parametrize("form", AS_A_VALUE)
def test_a_value_is_not_shown_though_it_is_a_plain_word(form):
    assert quote("default 731") == "default 731"
    for word in ("default", "731"):
        assert word not in quote(form.format(word, word))


def test_random_passwords_leave_no_piece():
    chance = random.Random(1)
    for _ in range(500):
        word = "".join(chance.choices(string.ascii_letters + string.digits + "!#$%&*+-._/", k=10))
        shown = quote(f"refused {word} twice").removeprefix("refused").removesuffix("twice")
        assert not any(word[start : start + 5] in shown for start in range(6)), word


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (
            "Command failed: pgcli -pWinter2026!db\nfatal: access denied",
            "Command failed: pgcli [redacted] fatal: access denied",
        ),
        (
            "POST https://me:pw@x7k2.hooks.example.invalid:8443/T1/B2 failed",
            "POST https://[redacted]@[redacted].hooks.example.invalid:8443/[redacted] failed",
        ),
        ('{"token":"abc","type":"error"}', '{"token":[redacted],"type":"error"}'),
        ("\x1b[31mError\x1b[0m: qwzx\n  zxqw here", "Error: [redacted] here"),
        ("no /absent/build/node_x9.node", "no /absent/build/[redacted].node"),
        ("john.doe:4821 failed", "[redacted] failed"),
    ],
)
def test_what_is_left_out_is_marked(text, shown):
    assert quote(text) == shown


def test_a_path_is_shown_as_far_as_it_exists(tmp_path):
    file = write(tmp_path / "my qwzx (2)" / "x9k.ts", "")
    assert quote(f"at ({file}:1204:7), see {file}.") == f"at ({file}:1204:7), see {file}."
    missing = file.with_name("hunter2.json")
    assert quote(f"open '{missing}'") == f"open '{file.with_name('[redacted].json')}'"


def test_identifiers_of_the_code_are_shown_and_its_strings_and_comments_are_not(tmp_path):
    write(tmp_path / "package.json", json.dumps({"name": "pi-qwzx", "dependencies": {"zx9": "1"}}))
    source = """
        import { readStoredThing } from "zx9"; // inComment
        const dbLogin = "inString", other = `inTemplate ${process.env.TEAM_QWZX}`, r = /inRegex/;
    """
    write(tmp_path / "src/a.ts", source)
    write(tmp_path / "src/broken.ts", 'const a = "inBroken ; b = "c";')
    write(tmp_path / "data.json", "{inData: 1}")
    quote = AllowList(names=["my_tool9"], code=[str(tmp_path)]).quote
    shown = "(0 , _zx9.readStoredThing) dbLogin $TEAM_QWZX pi-qwzx zx9@1.2.0 my_tool9"
    assert quote(shown) == shown
    assert quote("inComment inString inTemplate inRegex inBroken inData") == "[redacted]"


@pytest.mark.faults
@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("delete the old files first", "[redacted]"),
        ("user wants to stop", "[redacted]"),
        ("user", "user"),
        ("cannot restore the state of delete the files", "cannot restore the state of [redacted]"),
        ("cannot restore my files", "[redacted]"),
        ("Warning: delete the files", "[redacted]"),
        ("ENOENT: no such file or directory, open '/tmp'", "ENOENT: [redacted]"),
        ("TypeError: entry.details is not iterable", "TypeError: entry.details is not iterable"),
        ("the new server is not defined", "[redacted] is not defined"),
        (
            "Cannot read properties of null (reading 'delete')",
            "Cannot read properties of null (reading '[redacted]')",
        ),
    ],
)
def test_of_private_prose_only_the_programs_own_wording_is_shown(tmp_path, text, shown):
    code = "if (entry.role == 'user') throw Error(`cannot restore the state of ${entry.details}`);"
    (tmp_path / "index.ts").write_text(code)
    assert AllowList(code=[str(tmp_path)]).quote_wording(text) == shown


def test_repetitive_text_does_not_hang():
    # A regular expression cannot be interrupted in process.
    units = ["-", "a.", "/a ", "://a:", '"', "key '", "a=", "1,", "Command failed: a=", "\\", " "]
    code = (
        "from solpi_doctor.pi.foreign_text.allow_list import AllowList\n"
        f"for unit in {units!r}: AllowList().quote(unit * 400_000)"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=REPOSITORY, timeout=60).returncode == 0
