"""The cause of failing requests, as far as this machine shows it."""

import json
from itertools import chain
from typing import NamedTuple

from solpi_doctor.catalogue.finding import Remedy, run_this, write_this
from solpi_doctor.checks.common.naming import name_of, spelled
from solpi_doctor.checks.common.remedies import turn_off
from solpi_doctor.checks.history import logins
from solpi_doctor.checks.history.telling import (
    entry_owner,
    entry_place,
    entry_words,
    go_back,
    has_changed,
    history_of,
    of,
    remedies_for_culprit,
    sentences,
    tool_owner,
)
from solpi_doctor.history.facts import Changed, FailingRequests
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.pi.actions import RunPi
from solpi_doctor.pi.providers import RULE_BY_ID
from solpi_doctor.pi.versions import BUILTIN_TOOLS
from solpi_doctor.system.phrases import listed
from solpi_doctor.system.text import printable

# For these the request itself may be at fault, and so may whatever made it.
_OF_THE_REQUEST = ("rejected", "code", "other", "server", "empty")
_OF_THE_TOOL_LIST = ("extension", "settings.json", "mcp.json")
MOST_NAMED = 4


class Cause(NamedTuple):
    words: str
    remedies: list[Remedy]
    owner: str | None = None
    # Besides the owner: what cures it if it changes. See `has_changed`.
    cured_by: tuple[str, ...] = ()
    # It lies in one session's entries, which no change to the install mends.
    is_in_the_log: bool = False
    is_sure: bool = True


def cause_of(facts: InstallFacts, failing: FailingRequests) -> Cause:
    if failing.fault == "billing":
        fix = f"Add credit to the account at {failing.provider}, or pick another with /model."
        return Cause("", [Remedy(text=fix)], cured_by=("auth.json",))
    if failing.fault == "login":
        return _of_login(facts, failing)
    if failing.asks_too_much:
        fix = 'Lower the model\'s "maxTokens" in models.json, or under "modelOverrides" there.'
        words = "Pi asks for a longer reply than this model gives"
        return Cause(words, [Remedy(text=fix)], cured_by=("models.json",))
    if failing.fault == "context_full":
        return _of_context(facts, failing)
    if failing.fault not in _OF_THE_REQUEST:
        return _of_provider(facts, failing)
    for find in (
        _of_compat,
        _of_tool,
        _of_entry,
        _of_stage,
        _of_schemas,
        _of_extension,
        _of_session,
    ):
        if cause := find(facts, failing):
            return cause
    return _of_provider(facts, failing)


def _of_login(facts: InstallFacts, failing: FailingRequests) -> Cause:
    here = failing.here
    if here is None:
        return Cause("", [Remedy(text=f"Run /login in Pi, or correct {failing.provider}'s key.")])
    if here.owner and here.key.kind == "unknown":
        fix = f"Run /login in Pi, or give the key as {name_of(facts, here.owner)} asks for it."
        words = f"{name_of(facts, here.owner)} registers that provider, and supplies its key"
        return Cause(words, [Remedy(text=fix)], here.owner, ("auth.json",))
    words, cure = logins.cause_and_cure(failing.provider, here.key)
    if logins.is_plainly_wrong(here.key):
        return Cause(words, [cure])
    # A key that is now in a file was not the one refused, if that file has changed since.
    files = (place.path for place in (here.key.place, here.place) if place)
    return Cause(words, [cure], cured_by=tuple(files))


def _of_context(facts: InstallFacts, failing: FailingRequests) -> Cause:
    here, limit = failing.here, failing.token_limit
    window = here and here.context_window
    if here and here.place and window and (not limit or limit < window):
        served = f"only {limit:,}" if limit else "fewer"
        words = f"Pi takes the model to hold {window:,} tokens, and the server takes {served}"
        lead = f"Give the model its real size at {spelled(here.place)}, or enlarge the server's"
        size = write_this(f"{lead}:", f'"contextWindow": {limit}')
        fix = size if limit else Remedy(text=f'{lead}. The key is "contextWindow".')
        return Cause(words, [fix], cured_by=("models.json",))
    words = _came_between(facts, failing) or "A compaction did not make it fit"
    larger = Remedy(text="Or pick a model with a larger context with /model, and run /compact.")
    back = go_back(failing.streak.log, failing.way_back)
    return Cause(words, [back, larger], cured_by=("models.json",))


def _of_compat(_: InstallFacts, failing: FailingRequests) -> Cause | None:
    here = failing.here
    if not failing.compat or (here and not here.place):
        return None
    where = f"at {spelled(here.place)}" if here and here.place else "in models.json"
    setting = f'"compat": {json.dumps(dict([failing.compat]))}'
    fix = write_this(f"Add this to the provider {failing.provider} {where}:", setting)
    words = "This server does not take all that Pi sends by default"
    return Cause(words, [fix], cured_by=("models.json",))


def _of_tool(facts: InstallFacts, failing: FailingRequests) -> Cause | None:
    sent = [tool.name for tool in facts.probe.tools or () if tool.sent]
    name, index = failing.tool, failing.tool_index
    is_as_then = failing.here and not has_changed(facts, failing.streak.as_of, *_OF_THE_TOOL_LIST)
    if name is None and index is not None and index < len(sent) and is_as_then:
        name = sent[index]
    if name is None:
        return None
    owner = tool_owner(facts, name, failing.owner)
    words = f'That points at the tool "{name}"{of(facts, owner)}'
    if owner:
        return Cause(words, remedies_for_culprit(facts, owner), owner)
    if name in BUILTIN_TOOLS:
        return None
    words += " of an MCP server" if name.startswith("mcp_") else ""
    fix = run_this("Update what supplies it. To do without it:", RunPi(("--exclude-tools", name)))
    return Cause(words, [fix], cured_by=("pi", "mcp.json", "settings.json"))


def _of_entry(facts: InstallFacts, failing: FailingRequests) -> Cause | None:
    if (entry := failing.entry) is None:
        return None
    words = f"That points at {entry_words(facts, entry)} ({entry_place(entry)})"
    words += ", which every request of this session repeats"
    back = go_back(failing.streak.log, failing.way_back)
    return Cause(words, [back], entry_owner(facts, entry), is_in_the_log=True)


def _of_stage(facts: InstallFacts, failing: FailingRequests) -> Cause | None:
    """The stage's own finding, with which this one is joined, has the words."""
    used = facts.probe.day.model if facts.probe.day else None
    if not failing.here or not used or used.provider != failing.provider:
        return None
    requests = facts.requests
    sent = [one for one in requests.breaches or () if one.provider and one.scene != "resume"]
    owners = [
        one.handler.path if one.handler else tool_owner(facts, one.tool or "", None) for one in sent
    ]
    if failing.fault == "code":
        owners = [tool_owner(facts, (requests.unbuilt and requests.unbuilt.tool) or "", None)]
    owner = next(filter(None, owners), None)
    return Cause("", remedies_for_culprit(facts, owner), owner) if owner else None


def _of_schemas(facts: InstallFacts, failing: FailingRequests) -> Cause | None:
    """A gateway or a local server may have any provider's rules."""
    if not (failing.here and failing.may_be_about_tools) or failing.fault == "code":
        return None
    flaws = {
        owner: f'the tool "{printable(one.tool)}"{of(facts, owner)} {RULE_BY_ID[one.rule].flaw}'
        for one in facts.requests.breaches or ()
        if one.tool and one.rule in RULE_BY_ID and (owner := tool_owner(facts, one.tool, None))
    }
    if not flaws:
        return None
    suspects = list(flaws)[:MOST_NAMED]
    words = f"Some providers refuse this: {'; '.join(flaws[path] for path in suspects)}"
    fixes = [fix for path in suspects for fix in remedies_for_culprit(facts, path, is_sure=False)]
    if len(flaws) > 1:
        return Cause(words, fixes, cured_by=_OF_THE_TOOL_LIST)
    return Cause(words, fixes, suspects[0], is_sure=False)


def _of_extension(facts: InstallFacts, failing: FailingRequests) -> Cause | None:
    provider_by = failing.here.owner if failing.here else None
    if failing.owner:
        words = f"Only the source of {name_of(facts, failing.owner)} holds what the error names"
        owner = failing.owner
    elif provider_by and (failing.status is None or not failing.last_good):
        words, owner = f"{name_of(facts, provider_by)} registers that provider", provider_by
    else:
        return None
    return Cause(
        words, remedies_for_culprit(facts, owner, is_sure=False), owner, ("pi",), is_sure=False
    )


def _of_session(facts: InstallFacts, failing: FailingRequests) -> Cause | None:
    """One session that went well, until its messages were refused."""
    if failing.sessions > 1 or not failing.way_back or not failing.is_about_messages:
        return None
    words = _came_between(facts, failing) or "That is about this session's messages"
    back = go_back(failing.streak.log, failing.way_back)
    return Cause(words, [back, *_try_without(facts, failing)], is_in_the_log=True)


def _of_provider(facts: InstallFacts, failing: FailingRequests) -> Cause:
    here, fault = failing.here, failing.fault
    place = spelled(here.place) if here and here.place else None
    words = f"Pi sends them to {here.address} ({place})" if here and here.address else ""
    cured_by: tuple[str, ...] = ("models.json",) if place else ()
    if here and here.owner and not place:
        words = f"{name_of(facts, here.owner)} registers that provider"
        cured_by = (here.owner,)
    if fault == "network":
        proxy = here.proxy if here else None
        words = sentences(words, proxy and f"{proxy} sets a proxy")
        what = 'the server runs, and that "baseUrl" is right' if place else "you are online"
        fix = f"See that {what}{', and that the proxy works' if proxy else ''}."
        return Cause(words, [Remedy(text=fix)], cured_by=cured_by)
    if fault == "no_model":
        fix = 'Correct the model\'s "id" there, or "baseUrl" and "api"' if place else "Update Pi"
        models = run_this(f"{fix}, or pick another model from:", RunPi(("--list-models",)))
        return Cause(words, [models], cured_by=(*cured_by, "pi"))
    remedies = _try_without(facts, failing) if fault != "server" else []
    if place:
        fix = 'Check that "baseUrl" there is the model\'s server, and then "api" and "compat".'
        fix += " That server's own log may say more."
        remedies.append(Remedy(text=fix))
    elif fault == "server":
        remedies.append(Remedy(text="Wait for the provider, or pick another with /model."))
    else:
        remedies.append(run_this("If the provider has changed, update Pi:", RunPi(("update",))))
    if failing.sessions == 1 and failing.way_back:
        words = sentences(words, _came_between(facts, failing))
        remedies.append(go_back(failing.streak.log, failing.way_back))
    suspects = (change.path for change in changes_before(facts, failing))
    if failing.tool_index is not None:
        cured_by += _OF_THE_TOOL_LIST
    return Cause(words, remedies, cured_by=(*cured_by, "pi", *suspects))


def _try_without(facts: InstallFacts, failing: FailingRequests) -> list[Remedy]:
    changed = [one.path for one in changes_before(facts, failing) if one.kind == "extension"]
    hooks = [*map(facts.others_with_hook, ("context", "before_provider_request"))]
    rewriters = list(dict.fromkeys(chain(*hooks))) if failing.here else []
    for suspects, why in ((changed, "changed just before"), (rewriters, "rewrites each request")):
        if len(suspects) == 1:
            lead = f"{name_of(facts, suspects[0])} {why}, so try without it. To turn it off"
            return [turn_off(facts, suspects[0], lead).but(needs_consent=True)]
    if not facts.inventory.loading:
        return []
    lead = "To see whether an extension is the cause, send a prompt without any:"
    if names := [name_of(facts, path) for path in rewriters[:MOST_NAMED]]:
        lead = f"{listed(names)} rewrite each request. {lead}"
    return [run_this(lead, RunPi(("--no-extensions",)))]


def _came_between(facts: InstallFacts, failing: FailingRequests) -> str:
    added = list(dict.fromkeys(entry_words(facts, entry) for entry in failing.added))
    return f"Just before the first of them, the session got {listed(added)}" if added else ""


def changes_before(facts: InstallFacts, failing: FailingRequests) -> list[Changed]:
    good, bad = failing.last_good, failing.streak.first
    return [one for one in history_of(facts).changes if good and good < one.at <= bad]
