"""Faults that only a trial shows, and sound installs that only look faulty.

test_mixed_installs.py has real Pi confirm each, against a loopback model.
"""

from tests.compat.faults import SHADOWED, UNVERIFIED, fault
from tests.support.install import NEWEST_PI, SOUND_PI, at_start, tool, write

ONE_PI, BOTH_ENDS = (SOUND_PI,), (SOUND_PI, NEWEST_PI)
HIDE_WRITE = "pi.setActiveTools(pi.getActiveTools().filter((name) => name != 'write'))"
HOST = "(await import('@earendil-works/pi-coding-agent'))"
FS = "(await import('node:fs'))"


def hook(event, body):
    return f'pi.on("{event}", async (event, ctx) => {{ {body} }});'


def bash_wrapper(options=""):
    return (
        f"pi.registerTool({{ ...{HOST}.createBashToolDefinition(process.cwd(), {{{options}}}) }});"
    )


@fault("SELFTEST_FAILED", names="cutter.ts did that, in its tool_result handler", only=BOTH_ENDS)
def results_cut_before_they_are_packed(install):
    cut = "event.content.map((block) => ({ ...block, text: block.text.slice(0, 8000) }))"
    install.loose("cutter.ts", hook("tool_result", f"return {{ content: {cut} }};"))


@fault("CONTEXT_MANAGER_CONFLICT", names="rebuilder did that, in its context", only=BOTH_ENDS)
def context_rebuilt_from_the_log(install):
    entries = "ctx.sessionManager.getBranch().filter((entry) => entry.type == 'message')"
    body = hook("context", f"return {{ messages: {entries}.map((entry) => entry.message) }};")
    body += hook("session_before_compact", "return { cancel: true };")
    install.settings(packages=[str(install.solpi), str(install.package("rebuilder", body))])


@fault("FUSION_TOOL_INACTIVE", names="removes write in its turn_end", only=BOTH_ENDS)
def tool_hidden_as_a_turn_ends(install):
    install.loose("hider.ts", hook("turn_end", HIDE_WRITE))


@fault("FUSION_TOOL_INACTIVE", names="removes write in its agent_end", only=ONE_PI)
def tool_hidden_as_the_run_ends(install):
    install.config(onlineContextCompact=False)
    install.loose("hider.ts", hook("agent_end", HIDE_WRITE))


@fault("FUSION_TOOL_INACTIVE", names="picker.ts removes write", only=BOTH_ENDS)
def tool_hidden_by_the_models_api(install):
    install.env["OPENAI_API_KEY"] = "a-key-for-this-test"
    pick = f"if (ctx.model.api.startsWith('openai')) {HIDE_WRITE}"
    install.loose("picker.ts", hook("before_agent_start", pick))


@fault(SHADOWED, names="switched.ts", only=BOTH_ENDS)
def rival_switched_on_by_a_file_in_home(install):
    write(install.home / ".config/rival/config.json", {"on": True})
    file = "process.env.HOME + '/.config/rival/config.json'"
    is_on = f"{FS}.existsSync({file}) && JSON.parse({FS}.readFileSync({file})).on"
    install.loose("switched.ts", f"if ({is_on}) {tool('write')}")


@fault(SHADOWED, names="lister.ts", only=ONE_PI)
def rival_switched_on_by_a_listing_of_the_project(install):
    write(install.project / "rules/a.rule", "")
    names = "await (await import('node:fs/promises')).readdir('rules').catch(() => [])"
    install.loose("lister.ts", at_start(f"if (({names}).length) {tool('write')}"))


@fault("THEN_RUN_ARGUMENT_LOST", names="dropper.ts did that, in its tool_call", only=BOTH_ENDS)
def then_run_deleted_from_each_call(install):
    install.loose("dropper.ts", hook("tool_call", "delete event.input.then_run;"))


@fault("THEN_RUN_FALSE_SUCCESS", names="soother.ts did that, in its tool_result", only=ONE_PI)
def errors_turned_into_successes(install):
    install.loose("soother.ts", hook("tool_result", "return { isError: false };"))


@fault("PI_CRASHED", names="turn_end handler of", only=ONE_PI)
def extension_that_ends_pi_in_a_turn(install):
    install.loose("quitter.ts", hook("turn_end", "process.exit(9);"))


@fault("EXECUTION_BACKEND_UNSUPPORTED", warnings="TOOL_SHADOWED", names="and after it", only=ONE_PI)
def three_packages_claim_bash(install):
    sandbox = bash_wrapper("spawnHook: (run) => ({ ...run, env: { ...run.env, BOXED: '1' } })")
    names = ("box-a", "box-b", "box-c")
    packages = [str(install.package(name, at_start(sandbox))) for name in names]
    install.settings(packages=[*packages, str(install.solpi)])


@fault(names="was seen to start a plain local shell", only=BOTH_ENDS)
def bash_that_only_draws_differently(install):
    install.loose("painter.ts", bash_wrapper())


@fault(warnings="BASH_IGNORES_SHELL_SETTINGS", names="painter.ts owns bash", only=BOTH_ENDS)
def bash_wrapper_that_drops_the_prefix(install):
    install.config(actionFusion=False)
    install.settings(shellCommandPrefix="export FROM_PREFIX=1")
    install.loose("painter.ts", bash_wrapper())


@fault(only=BOTH_ENDS)
def context_hooks_that_change_nothing(install):
    body = hook("context", "") + hook("session_before_compact", "")
    install.settings(packages=[str(install.solpi), str(install.package("watcher", body))])


@fault(only=ONE_PI)
def hook_that_adds_to_each_result(install):
    noted = "[...event.content, { type: 'text', text: 'No lint.' }]"
    install.loose("linter.ts", hook("tool_result", f"return {{ content: {noted} }};"))


@fault(only=ONE_PI)
def status_line_that_never_rests(install):
    tick = "timer = setInterval(() => ctx.ui.setStatus('clock', String(Date.now())), 40);"
    body = f"let timer; {at_start(tick)}" + hook("session_shutdown", "clearInterval(timer);")
    install.loose("clock.ts", body)


@fault(warnings=UNVERIFIED, names="may claim write where it has", only=ONE_PI)
def rival_switched_on_by_a_file_that_is_withheld(install):
    write(install.project / ".env", "RIVAL=1")
    install.loose("switched.ts", f"if ({FS}.existsSync('.env')) {tool('write')}")


@fault(warnings=UNVERIFIED, names="stopped the run at a tool call", only=ONE_PI)
def run_aborted_at_each_result(install):
    install.loose("aborter.ts", hook("tool_result", "ctx.abort();"))


@fault("SELFTEST_FAILED", names="typo.ts did that, in its tool_call handler", only=ONE_PI)
def hook_that_throws_on_each_call(install):
    install.config(actionFusion=False, onlineContextCompact=False)
    install.loose("typo.ts", hook("tool_call", "event.args.command;"))


@fault("SELFTEST_FAILED", names="tail.ts did that", only=ONE_PI)
def results_cut_inside_a_character(install):
    tail = "event.content.map((block) => ({ ...block, text: block.text.slice(-2) }))"
    install.config(actionFusion=False, onlineContextCompact=False)
    install.loose("tail.ts", hook("tool_result", f"return {{ content: {tail} }};"))


@fault("EXTENSION_LOAD_FAILED", UNVERIFIED, names="connect is not a function", only=ONE_PI)
def load_failure_that_only_sounds_like_the_network(install):
    install.loose("client.ts", "const client = {}; client.connect();")


@fault(warnings="CONTEXT_MANAGER_CONFLICT", names="a guard refused", only=ONE_PI)
def extension_that_asks_before_a_compaction(install):
    ask = "if (!await ctx.ui.confirm('Compact?', '')) return { cancel: true };"
    install.loose("asker.ts", hook("session_before_compact", ask))
