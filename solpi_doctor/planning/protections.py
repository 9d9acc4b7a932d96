"""The extensions that a user may rely on for safety, which no plan turns off unasked."""

import re
from collections.abc import Iterable, Iterator

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.catalogue.reasons.tools import FUSION_TOOL_INACTIVE
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.pi.source.resolution import resolve_path
from solpi_doctor.pi.source.tool_claims import suspected_tools
from solpi_doctor.system.files import text_or_empty

_GUARD = "its check of each tool call"
_OWN_BASH = "its bash, which may be a sandbox or another machine"
_HOOKS_CALLS = re.compile(r"""\bon\(\s*["'`]tool_call["'`]""")
_RELATIVE_IMPORT = re.compile(r"""\b(?:from|import|require)\s*\(?\s*["'](\.\.?/[^"'\n]*)["']""")
_MOST_FILES = 500


def protections_in(facts: InstallFacts, findings: Iterable[Finding]) -> dict[str, str]:
    """By path, what would go with each extension. Empty for one that was seen to protect nothing.

    The source speaks only for an extension that the stage did not see at work.
    """
    has_started = facts.probe.has_started
    seen = {loaded.path: loaded for loaded in facts.probe.extensions or () if has_started}
    hiding = {tool.hidden_by.path for tool in facts.probe.tools or () if tool.hidden_by}
    for finding in findings:
        if finding.code == FUSION_TOOL_INACTIVE.code:
            hiding.update(culprit.path for culprit in finding.culprits)
    failed = {error.handler.path for error in facts.probe.errors}
    protections = {}
    for path in (extension.path for extension in facts.inventory.loading):
        if facts.is_solpi(path):
            continue
        loaded = seen.get(path)
        guesses = _guesses(path) if not loaded or path in failed else ()
        if _GUARD in guesses or (loaded and "tool_call" in loaded.hooks):
            protections[path] = _GUARD
        elif path in hiding:
            protections[path] = "its limit on the model's tools"
        elif _OWN_BASH in guesses or (loaded and "bash" in loaded.tools):
            protections[path] = "" if _wraps_bash_plainly(facts, path) else _OWN_BASH
        elif provider := _provider_from(facts, path):
            protections[path] = f"the provider {provider}, so that requests go elsewhere"
    return protections


def _wraps_bash_plainly(facts: InstallFacts, path: str) -> bool:
    bash = facts.probe.tool("bash")
    is_plain = facts.probe.shells.get("bash") in ("same", "drops-settings")
    return is_plain and bash is not None and bash.owner == path


def _provider_from(facts: InstallFacts, path: str) -> str | None:
    """The provider in use, if this extension seems to register it."""
    choice = facts.machine.model_choice
    provider = (choice and choice.provider) or facts.machine.default_provider
    code = "\n".join(_code_of(path).values()) if provider else ""
    is_named = provider and re.search(f"[\"'`]{re.escape(provider)}[\"'`]", code)
    return provider if is_named and "registerProvider" in code else None


def _guesses(path: str) -> list[str]:
    return [guess for file, code in _code_of(path).items() for guess in _guesses_in(file, code)]


def _guesses_in(file: str, code: str) -> Iterator[str]:
    if _HOOKS_CALLS.search(code):
        yield _GUARD
    if "bash" in suspected_tools(file):
        yield _OWN_BASH


def _code_of(entry: str) -> dict[str, str]:
    """The entry point and the package's own files that it imports. They need not parse."""
    code: dict[str, str] = {}
    waiting = [entry]
    while waiting and len(code) < _MOST_FILES:
        if (file := waiting.pop()) not in code:
            code[file] = text_or_empty(file)
            imported = (resolve_path(name, file) for name in _RELATIVE_IMPORT.findall(code[file]))
            waiting += filter(None, imported)
    return code
