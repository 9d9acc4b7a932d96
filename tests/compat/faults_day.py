"""Faults that only a whole session shows. test_day.py has real Pi confirm each."""

from tests.compat.faults import fault
from tests.support.install import NEWEST_PI, SOUND_PI, at_start, extension, write

CRASHED, INVALID, CACHE = "PI_CRASHED", "REQUEST_INVALID", "PROMPT_CACHE_BROKEN"
OVERWRITTEN, UNUSED = "EXTENSION_OVERWRITTEN", "RESOURCE_NOT_LOADED"


def declared(name, parameters):
    schema = f"parameters: {parameters}," if parameters else ""
    return (
        f'pi.registerTool({{ name: "{name}", label: "x", description: "Shows.", {schema}'
        " execute: async () => ({ content: [] }) });"
    )


def editor(install, name, earlier="undefined"):
    """One that writes its name below the prompt, and below what `earlier` draws."""
    source = at_start(
        f"""const earlier = {earlier};
        ctx.ui.setEditorComponent((...given) => {{
          const plain = (...all) => new CustomEditor(...all);
          const made = (earlier ?? plain)(...given);
          const render = made.render.bind(made);
          return Object.assign(made, {{ render: (width) => [...render(width), "by {name}"] }});
        }});"""
    )
    folder = install.package(name, "")
    imports = 'import { CustomEditor } from "@earendil-works/pi-coding-agent";\n'
    write(folder / "main.ts", imports + extension(source))
    return str(folder)


def skill(folder, name):
    return write(
        folder / name / "SKILL.md", f"---\nname: {name}\ndescription: Draws.\n---\nDraw.\n"
    )


@fault(CRASHED, names="after /new, because of the session_start handler of")
def timer_keeps_the_first_sessions_ctx(install):
    """MasuRii/pi-permission-system#46"""
    install.loose("poll.ts", at_start('setInterval(() => ctx.ui.setStatus("p", "on"), 1500);'))


@fault(CRASHED, names="banner.ts", only=(SOUND_PI,))
def widget_ignores_its_width(install):
    """ifiokjr/monopi#17"""
    widget = '() => ({ render: () => ["=".repeat(100)], invalidate() {} })'
    install.loose("banner.ts", f'pi.on("agent_end", (_, ctx) => ctx.ui.setWidget("b", {widget}));')


@fault(CRASHED, names="the agent_end handler of")
def missing_program_after_each_answer(install):
    """nicknisi/pi-extensions#65"""
    spawn = '(await import("node:child_process")).spawn("no-such-notifier");'
    install.loose("bell.ts", f'pi.on("agent_end", async () => {{ {spawn} }});')


@fault(warnings=OVERWRITTEN, names="second sets the editor after first")
def two_packages_set_the_editor(install):
    """majorgilles/pi-grill-me#15"""
    editors = [editor(install, name) for name in ("first", "second")]
    install.settings(packages=[*editors, str(install.solpi)])


@fault(warnings=OVERWRITTEN, names="so Pi discards the summary of")
def empty_result_discards_a_summary(install):
    """DraconDev/pi-goal-list-loop-audit#56"""
    install.config(onlineContextCompact=False)
    install.loose(
        "a-summary.ts",
        'pi.on("session_before_compact", ({ preparation: { firstKeptEntryId, tokensBefore } }) =>'
        ' ({ compaction: { summary: "OUR OWN SUMMARY", firstKeptEntryId, tokensBefore } }));',
    )
    install.loose("b-audit.ts", 'pi.on("session_before_compact", () => ({}));')


@fault(warnings=CACHE, names="The before_agent_start handler of")
def clock_in_the_system_prompt(install):
    """zosmaai/pi-llm-wiki#93"""
    prompt = "`${event.systemPrompt}\\nIt is ${new Date().toISOString().slice(0, 16)}.`"
    install.loose(
        "now.ts", f'pi.on("before_agent_start", (event) => ({{ systemPrompt: {prompt} }}));'
    )


@fault(INVALID, names="has no parameters", only=("0.84.2",))
def tool_without_parameters(install):
    """DeusData/codebase-memory-mcp#1806"""
    install.loose("bare.ts", declared("bare", None))


@fault(warnings=INVALID, names="Anthropic is reported to refuse")
def space_in_a_tools_name(install):
    install.loose("diff.ts", declared("show diff", '{ type: "object", properties: {} }'))


@fault(warnings=UNUSED, names="has the same name")
def one_skill_in_both_global_folders(install):
    """tldraw/tldraw-offline#89"""
    skill(install.agent / "skills", "draw")
    skill(install.home / ".agents" / "skills", "draw")


@fault(warnings="MCP_SERVER_FAILED", names='Rename \\"comand\\"', only=(NEWEST_PI,))
def misspelt_key_in_an_mcp_entry(install):
    write(install.agent / "mcp.json", {"mcpServers": {"docs": {"comand": "no-such-server"}}})


@fault(warnings="PI_API_MISSING", names="listen for session_start in place of session_switch")
def handler_for_a_removed_event(install):
    """dbachelder/pi-btw#7"""
    install.loose("btw.ts", 'pi.on("session_switch", (_, ctx) => ctx.ui.notify("SWITCHED"));')
