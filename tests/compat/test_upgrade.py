"""`compat` judges another Pi against the installed one."""

from solpi_doctor.pi.changelog import breaking_entries, entry_about
from tests.support.install import NEWEST_PI, SOUND_PI, extension, write
from tests.support.paths import CACHE
from tests.support.registry import registry

NEW = CACHE / f"pi-{NEWEST_PI}/node_modules/.bin/pi"
AZURE = "azure-openai-responses"


def throwing(install, name, when):
    imports = 'import { VERSION } from "@earendil-works/pi-coding-agent";\n'
    body = f'pi.on("agent_end", () => {{ if ({when}) throw new Error("no"); }});'
    write(install.agent / "extensions" / name, imports + extension(body))


def test_losing_the_model_fails_that_pi_and_gives_the_rename(bare):
    bare.settings(defaultProvider=AZURE, defaultModel="gpt-5")
    write(bare.agent / "auth.json", {AZURE: {"type": "api_key", "key": "k"}})
    result = bare.untouched("compat", NEW)
    (host,), found = result.report["hosts"], result.finding("MODEL_UNAVAILABLE")
    assert (result.status, found["severity"], found["id"] in host["new"]) == (1, "error", True)
    assert f'rename "{AZURE}" to "azure"' in found["fix"]
    assert [change["version"] for change in host["changes"]] == ["1.0.3"]
    assert (result.report["today"]["model"], host["fixed"]) == (f"{AZURE}/gpt-5", [])


def test_what_is_new_comes_first_and_what_was_there_is_set_apart(bare):
    throwing(bare, "new.ts", f'VERSION === "{NEWEST_PI}"')
    throwing(bare, "mended.ts", f'VERSION === "{SOUND_PI}"')
    throwing(bare, "always.ts", "VERSION")
    result = bare.run("compat", NEW)
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    titles = [f"Newly broken on Pi {NEWEST_PI}", f"Newly fixed on Pi {NEWEST_PI}"]
    places = [lines.index(title) for title in (*titles, "Already broken today")]
    assert [lines[place + 1] for place in sorted(places)] == [
        "error EXTENSION_RUNTIME_ERROR new.ts",
        "warning EXTENSION_RUNTIME_ERROR mended.ts",
        "warning EXTENSION_RUNTIME_ERROR always.ts",
    ]
    details = next(number for number, line in enumerate(lines) if "threw in agent_end" in line)
    assert max(places) < details
    assert (result.status, "new.ts ok throws" in lines) == (1, True)


def test_a_version_that_npms_own_setting_hides(bare):
    bare.env["PATH"] = bare.env["PATH"].partition(":")[2]
    with registry([NEWEST_PI], bare.root / "unused") as address:
        write(bare.home / ".npmrc", f"registry={address}\nbefore=2025-01-01\n")
        assert "`before`" in bare.json("compat", NEWEST_PI).finding("PI_FETCH_FAILED")["message"]


def test_only_a_later_entry_that_names_the_thing_is_shown(tmp_path):
    lines = ["## [2.0.0]", "### Added", "- Added `kept`.", "### Changed"]
    lines += ["- Renamed `ctx.oldName()` to `ctx.newName()`, like `other`.", "## [1.0.0]"]
    write(tmp_path / "CHANGELOG.md", "\n".join([*lines, "- Removed `ancient`."]))
    entries = list(breaking_entries(str(tmp_path), "1.0.0"))
    assert entry_about(entries, {"oldName"}).renamed_to == "ctx.newName()"
    assert entry_about(entries, {"other"}).renamed_to is None
    assert entry_about(entries, {"kept", "ancient", "old"}) is None
