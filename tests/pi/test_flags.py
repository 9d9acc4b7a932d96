"""Pi's flags, held against Pi's own parser."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solpi_doctor.pi.flags import parse_flags
from solpi_doctor.system.errors import UsageError
from tests.support.install import NEWEST_PI
from tests.support.javascript import oracle
from tests.support.programs import pis_own

FORWARDED = "-a -na --approve --no-approve -ne -nt -nbt --no-session --no-mcp --no-tools"
WITH_VALUE = (
    "-t --tools -xt -e --extension --session --session-id --session-dir --fork --model --models "
    "--provider --api-key --system-prompt --append-system-prompt -n --name --thinking --export "
    "--skill --theme --prompt-template --use-theme --mode --tui-mode -p --print --list-models"
)
OTHERS = "-c --continue -r -ns --offline --plan --Plan -- --tools=read --api-key=HIDDEN"
VALUES = ["HIDDEN", "@HIDDEN", "--fix HIDDEN", "---HIDDEN", "-HIDDEN", "read, bash", ""]
flags = st.sampled_from(f"{FORWARDED} {WITH_VALUE} {OTHERS}".split())
command_lines = st.lists(flags | st.sampled_from(VALUES), max_size=8)
ABOUT_TOOLS = {"tools", "excludeTools", "noTools", "noBuiltinTools", "noExtensions", "noMcp"}
ABOUT_THE_MODEL = {"model", "models", "provider", "thinking"}
ABOUT_RESOURCES = {"skills", "noSkills", "themes", "promptTemplates"}
APPLIED = ABOUT_TOOLS | ABOUT_THE_MODEL | ABOUT_RESOURCES | {"noSession", "projectTrustOverride"}


@pytest.fixture(scope="module")
def pis_parser():
    module = json.dumps(str(pis_own(NEWEST_PI, "dist/cli/args.js")))
    with oracle(f"(words) => require({module}).parseArgs(JSON.parse(words))") as ask:
        yield lambda words: ask(json.dumps(words).encode())


@pytest.mark.faults
@given(st.lists(command_lines, min_size=10, max_size=10))
def test_the_stage_gets_no_flag_about_a_session_a_prompt_or_a_key(pis_parser, lines):
    for words in lines:
        real = pis_parser(words)
        try:
            ours, extensions = parse_flags(words)
        except UsageError:
            assert real["diagnostics"] or words[-1].startswith("--")
            continue
        assert "HIDDEN" not in " ".join((*ours.not_applied, *ours.asked))
        staged = pis_parser(ours.forwarded())
        assert staged["messages"] == staged["fileArgs"] == []
        assert staged.keys() - pis_parser([]).keys() <= APPLIED
        if not real["diagnostics"]:
            assert all(staged.get(key) == real.get(key) for key in APPLIED), words
            assert extensions == real.get("extensions", [])
            assert ours.session_dir == real.get("sessionDir")
