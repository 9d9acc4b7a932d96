"""A finding about the candidate tells its author what to change."""

from tests.compat.faults_day import declared
from tests.support.install import at_start, extension, tool, write

COMMAND = 'pi.registerCommand("tidy", { handler: async () => {} });'
CLOCK = (
    'let n = 0; pi.on("before_agent_start",'
    " (event) => ({ systemPrompt: `${n++} ${event.systemPrompt}` }));"
)
FOOTER = at_start("ctx.ui.setFooter(() => ({ render: () => [], invalidate() {} }));")
LIST = declared("show", '{ type: "object", properties: { all: { type: "array" } } }')
RACE = 'pi.on("agent_end", (_, ctx) => { setTimeout(() => ctx.ui.setStatus("a", "b"), 3000); });'


def test_no_finding_tells_the_author_to_do_without_it(bare):
    bare.settings(packages=[str(bare.package("rival", COMMAND + FOOTER + tool("lint")))])
    faults = COMMAND + CLOCK + FOOTER + RACE + at_start(tool("lint")) + LIST
    report = bare.json("preflight", bare.package("kit", faults)).report
    wanted = {
        "COMMAND_CONFLICT": "choose something other than /tidy",
        "CANDIDATE_LOSES_TOOL": "choose something other than lint",
        "PROMPT_CACHE_BROKEN": "keep what was sent the same",
        "EXTENSION_OVERWRITTEN": "let users choose whether it sets the footer",
        "PI_CRASHED": "clear the timer in session_shutdown",
        "REQUEST_INVALID": "",
    }
    remedies = {found["code"]: found["remedies"] for found in report["findings"]}
    for code, mend in wanted.items():
        own, *others = remedies[code]
        assert own["text"].startswith("Correct the code of main.ts"), code
        assert mend in own["text"]
        assert all(other["loses"] == "rival no longer loads" for other in others), code


def test_the_load_order_names_a_candidate_of_several_files_once(bare):
    bare.loose("early.ts", "")
    kit = bare.package("kit", "")
    write(kit / "more.ts", extension(""))
    write(kit / "package.json", {"name": "kit", "pi": {"extensions": ["main.ts", "more.ts"]}})
    lines = bare.run("preflight", kit, "--static").stdout.splitlines()
    assert "Load order early.ts, the candidate" in [" ".join(line.split()) for line in lines]
