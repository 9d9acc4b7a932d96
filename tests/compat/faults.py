"""Faults seeded into a sound install, each with exactly the codes that it must earn.

A function seeds the fault, and may return the flags that Pi is started with.
"""

import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass

from tests.support.install import (
    ENTRY,
    NEWEST_PI,
    PI_VERSIONS,
    SHORT_STALL,
    SOUND_CONFIG,
    SOUND_PI,
    at_start,
    extension,
    release_of,
    tool,
    write,
)

UNVERIFIED = "TOOL_SURFACE_UNVERIFIED"
SHADOWED = "FUSION_TOOL_SHADOWED"


@dataclass(frozen=True)
class Fault:
    seed: Callable
    errors: frozenset
    warnings: frozenset
    names: str
    since: tuple
    # The Pis to try it on, where one is enough.
    only: tuple

    @property
    def pis(self):
        return [one for one in self.only or PI_VERSIONS if release_of(one) >= self.since]

    @property
    def own_pi(self):
        """The cheapest that shows it."""
        pis = self.only or (SOUND_PI, NEWEST_PI)
        return next(one for one in pis if release_of(one) >= self.since)

    def assert_earned(self, result, anyway):
        """Each of `anyway` is observed where a trial could run, and else inferred."""
        assert result.codes("error") - (anyway - self.errors) == self.errors
        assert result.codes("warning") - (anyway - self.warnings) == self.warnings
        assert result.status == bool(result.codes("error"))
        assert self.names in json.dumps(result.report["findings"])
        if not self.errors and not self.warnings:
            assert result.report["mechanisms"]["actionFusion"]["reachable"] is True


FAULTS = {}


def fault(errors="", warnings="", names="", since=(0,), only=()):
    """`names` is text that the finding must hold, so that it leads to the culprit."""

    def register(seed):
        codes = (frozenset(errors.split()), frozenset(warnings.split()))
        FAULTS[seed.__name__] = Fault(seed, *codes, names, since, only)
        return seed

    return register


@fault(SHADOWED, names="extensions/rival.ts")
def rival_as_a_loose_file(install):
    install.loose("rival.ts", tool("edit"))


@fault(SHADOWED, names="rival/main.ts")
def rival_as_an_earlier_package(install):
    install.settings(packages=[str(install.package("rival", tool("edit"))), str(install.solpi)])


@fault(warnings="TOOL_TAKEN_BY_SOLPI", names="rival/main.ts")
def rival_as_a_later_package(install):
    install.settings(packages=[str(install.solpi), str(install.package("rival", tool("edit")))])


@fault(SHADOWED, names="../../src/rival")
def rival_by_a_relative_path(install):
    install.package("rival", tool("edit"))
    install.settings(packages=["../../src/rival", str(install.solpi)])


@fault(SHADOWED, names="project/.pi/extensions/rival.ts")
def rival_in_a_trusted_project(install):
    write(install.project / "lib" / "name.ts", 'export const name = "edit";')
    source = 'import { name } from "../../lib/name.ts";\n' + extension(tool("edit"))
    write(install.project / ".pi/extensions/rival.ts", source.replace('name: "edit"', "name"))
    install.trust_project()


@fault(SHADOWED, names="given.ts")
def rival_given_with_a_flag(install):
    write(install.project / "given.ts", extension(tool("write")))
    return ["-e", "given.ts"]


@fault(SHADOWED, names="node_modules/rival/index.ts")
def rival_from_npm_that_reads_its_own_settings(install):
    folder = install.agent / "npm/node_modules/rival"
    write(folder / "package.json", {"version": "1.2.0", "pi": {"extensions": ["index.ts"]}})
    write(install.agent / "extensions/rival/config.json", {"override": True})
    path = "process.env.HOME + '/.pi/agent/extensions/rival/config.json'"
    claim = f"if ((await import('node:fs')).existsSync({path})) {tool('edit')}"
    write(folder / "index.ts", extension(claim))
    install.settings(packages=["npm:rival@^1.0.0", str(install.solpi)])


# Without its flag, its bash starts a local shell as Pi's own does.
@fault(SHADOWED, names="ssh.ts")
def pis_ssh_example(install):
    install.example("ssh.ts")


@fault("EXECUTION_BACKEND_UNSUPPORTED", names="bash-spawn-hook.ts")
def foreign_bash(install):
    install.example("bash-spawn-hook.ts")


@fault("RECALL_UNAVAILABLE OCC_TOOL_UNAVAILABLE", names="rival.ts")
def foreign_recall_and_plan(install):
    install.loose("rival.ts", tool("obs_recall") + tool("update_plan"))


@fault("FUSION_TOOL_INACTIVE", names="hider.ts removes edit and write")
def tools_hidden_at_request_time(install):
    hide = "pi.setActiveTools(pi.getActiveTools().filter((name) => !/edit|write/.test(name)))"
    install.loose("bystander.ts", 'pi.on("before_agent_start", () => {});')
    install.loose("hider.ts", f'pi.on("before_agent_start", () => {{ {hide} }});')


@fault("FUSION_TOOL_INACTIVE", names="picker.ts removes edit")
def tool_hidden_from_the_users_model_alone(install):
    install.env["ANTHROPIC_API_KEY"] = "a-key-for-this-test"
    keep = "(name) => name != 'edit' || ctx.model.provider != 'anthropic'"
    hide = f"pi.setActiveTools(pi.getActiveTools().filter({keep}))"
    install.loose("picker.ts", f'pi.on("before_agent_start", (_, ctx) => {{ {hide} }});')


@fault("REDUCER_DID_NOT_RUN", "REDUCER_ROUTE_UNAVAILABLE", names="wrapper")
def wrapper_that_never_starts_solpi(install):
    install.settings(packages=[])
    write(install.agent / "sol-pi.json", {"version": 1, "evidencePreservingReducer": True})
    install.loose("idle.ts", f"await import({json.dumps(str(install.solpi / ENTRY))});")


@fault("RECALL_UNAVAILABLE", names="filter.ts removes obs_recall")
def tool_dropped_from_the_payload(install):
    tools = "payload.tools.filter((tool) => (tool.function ?? tool).name != 'obs_recall')"
    hook = f"({{ payload }}) => ({{ ...payload, tools: {tools} }})"
    install.loose("filter.ts", f'pi.on("before_provider_request", {hook});')


@fault("THEN_RUN_ARGUMENT_LOST", names="stripper.ts removes then_run")
def then_run_stripped_from_the_payload(install):
    strip = "JSON.parse(JSON.stringify(payload), (k, v) => k == 'then_run' ? undefined : v)"
    install.loose("stripper.ts", f'pi.on("before_provider_request", ({{ payload }}) => {strip});')


@fault("RECALL_UNAVAILABLE OCC_TOOL_UNAVAILABLE", names="read,bash,edit,write,obs_recall")
def tools_flag(install):
    return ["--tools", "read,bash,edit,write"]


@fault("FUSION_TOOL_INACTIVE", names="defaultTools")
def default_tools_without_edit(install):
    install.settings(defaultTools=["read", "bash", "write"])


@fault(warnings="NO_SESSION", names="--no-session")
def no_session(install):
    return ["--no-session"]


@fault(names="TOOL_VIA_CODEMODE", since=(0, 99))
def codemode_only(install):
    install.settings(defaultTools=["+codemode"], codemode={"mode": "only"})


@fault("TOOL_CONFLICT", UNVERIFIED, names="one.ts and")
def two_claims_at_load_time(install):
    install.loose("one.ts", tool("edit"))
    install.loose("two.ts", tool("edit"))


@fault("EXTENSION_LOAD_FAILED", UNVERIFIED, names='"line": 2')
def syntax_error(install):
    install.loose("broken.ts", "const = ;")


@fault("PI_START_FAILED", UNVERIFIED, names="quitter.ts")
def extension_that_ends_pi(install):
    install.loose("quitter.ts", "process.exit(7);")


@fault("PI_START_TIMEOUT", UNVERIFIED, names="session_start handler of")
def extension_that_waits_for_ever(install):
    install.limits |= SHORT_STALL
    install.loose("waiter.ts", at_start("await new Promise(() => {});"))


@fault(warnings="EXTENSION_RUNTIME_ERROR", names="out of space")
def extension_that_throws(install):
    install.loose("thrower.ts", at_start('throw new Error("out of space");'))


@fault(warnings="SOLPI_DUPLICATE_INSTALL", names="pi remove")
def two_copies(install):
    install.settings(packages=[str(install.solpi), str(install.copy_solpi("other"))])


@fault("SOLPI_NOT_INSTALLED", names="filter")
def filtered_package(install):
    install.settings(packages=[{"source": str(install.solpi), "extensions": []}])


@fault("SOLPI_NOT_INSTALLED", "PACKAGE_MISSING", names="pi install git:")
def package_not_on_disk(install):
    install.settings(packages=["git:github.com/NVlabs/SoL-Pi"])


@fault("SOLPI_NOT_INSTALLED", names="pi install git:")
def impostor_with_the_name_and_the_tools(install):
    install.settings(packages=[str(install.package("sol-pi", tool("obs_recall")))])


@fault("SOLPI_NOT_INSTALLED", names="only in this project")
def only_in_an_untrusted_project(install):
    install.settings(packages=[])
    write(install.project / ".pi/settings.json", {"packages": [str(install.solpi)]})


@fault()
def loaded_by_a_wrapper(install):
    install.settings(packages=[{"source": str(install.solpi), "extensions": []}])
    source = (
        f"export {{ default }} from {json.dumps(str(install.solpi / ENTRY), ensure_ascii=False)};"
    )
    write(install.agent / "extensions/wrapper.ts", source)


@fault()
def loaded_by_a_wrapper_that_computes_the_path(install):
    install.settings(packages=[])
    parts = json.dumps((install.solpi / ENTRY).parts[1:])
    install.loose("bridge.ts", f"(await import(['', ...{parts}].join('/'))).default(pi);")


@fault()
def linked_agent_folder(install):
    dotfiles = install.home / "dotfiles" / "deep" / "pi"
    dotfiles.parent.mkdir(parents=True)
    shutil.move(install.agent, dotfiles)
    install.agent.symlink_to(dotfiles)
    install.settings(packages=[f"../../src/{install.solpi.name}"])


@fault()
def dialog_at_start(install):
    install.loose("asker.ts", at_start('await ctx.ui.confirm("Go on?", "");'))


@fault("PI_SETTINGS_INVALID", names="comment")
def comment_in_settings(install):
    path = install.agent / "settings.json"
    write(path, path.read_text().replace("{", "{ // mine", 1))


@fault(warnings="CONFIG_GLOBAL_OVERRIDDEN", names="observationPack")
def partial_project_config(install):
    write(install.project / ".pi/sol-pi.json", {"version": 1, "actionFusion": True})


@fault("CONFIG_UNKNOWN_KEY", names="actionFusion")
def mistyped_project_config(install):
    write(install.project / ".pi/sol-pi.json", {"version": 1, "actionFuson": True})


@fault(warnings="CONFIG_PROJECT_IGNORED", names="interactive")
def untrusted_project_config(install):
    write(install.project / ".pi/sol-pi.json", {"version": 1})
    (install.root / ".agents/skills").mkdir(parents=True)
    install.temp = install.root.with_name(install.root.name + "-temp")
    install.temp.mkdir()
    install.env["TMPDIR"] = str(install.temp)


@fault(warnings="CONFIG_TRUSTED_IMPLICITLY", names="openai")
def project_config_that_turns_the_reducer_on(install):
    route = {"evidencePreservingReducerProvider": "openai", "evidencePreservingReducer": True}
    write(install.project / ".pi/sol-pi.json", SOUND_CONFIG | route)
    install.env["OPENAI_API_KEY"] = "a-key-for-this-test"


@fault(warnings="CONFIG_NOT_FOUND", names="echo")
def no_config(install):
    (install.agent / "sol-pi.json").unlink()


@fault(warnings="REDUCER_ROUTE_UNAVAILABLE", names="no credentials for openai-codex")
def reducer_with_no_login(install):
    install.config(evidencePreservingReducer=True)


@fault(warnings="REDUCER_ROUTE_UNAVAILABLE", names="no model openai-codex/gpt-0")
def reducer_with_an_unknown_model(install):
    install.config(evidencePreservingReducer=True, evidencePreservingReducerModel="gpt-0")


@fault(names="REDUCER_SENDS_LOGS")
def reducer_with_a_login(install):
    install.config(evidencePreservingReducer=True)
    login = {"type": "oauth", "access": "a-token", "refresh": "another", "expires": 1}
    write(install.agent / "auth.json", {"openai-codex": login})


@fault(names="REDUCER_ROUTE_UNVERIFIED")
def reducer_on_a_provider_that_lists_its_models_online(install):
    install.config(evidencePreservingReducer=True, evidencePreservingReducerProvider="llama.cpp")


@fault(warnings="THEN_RUN_SHELL_MISMATCH", names="shellCommandPrefix")
def shell_prefix(install):
    install.settings(shellCommandPrefix="source ~/.profile")


@fault("CONTEXT_MANAGER_CONFLICT", names="canceller.ts did that, in its session_before_compact")
def rival_compaction(install):
    install.loose("canceller.ts", 'pi.on("session_before_compact", () => ({ cancel: true }));')


@fault(names="THEN_RUN_BYPASSES_GUARD")
def guard_on_tool_calls(install):
    install.example("permission-gate.ts")


@fault("NODE_TOO_OLD", UNVERIFIED, names="Node 20")
def node_20(install):
    install.use_node("node20")
